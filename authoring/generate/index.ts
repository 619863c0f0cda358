import * as z from "zod";
import { ClientError } from "../../client/client-error.ts";
import type { Place, Selection } from "../../client/options.ts";
import { strictSchema } from "../../core/llm/ask-json.ts";
import { askModel } from "../ask-model.ts";
import { ProjectConfig } from "../project-config.ts";
import { type Drafted, toYaml } from "../scenario-files.ts";
import { reviewDraft } from "./draft.ts";
import { materialFor } from "./material.ts";
import { draftRequest, FOCUSES, type Focus, generateSystem, repairRequest } from "./prompts.ts";

export interface GenerateOptions {
  /** By default `prompt`. */
  focus?: Focus;
  /** By default 5. */
  count?: number;
  /** Text documents, from `cwd`. */
  from?: string[];
}

const MOST_DRAFTS = 20;

const answerShape = z.object({ scenarios: z.array(z.string().describe("One scenario, as YAML.")) });

/** Has a model draft scenarios, and keeps the valid ones. Nothing is written. */
export async function generateScenarios(
  place: Place & Pick<Selection, "suite" | "agent" | "version">,
  { focus = "prompt", count = 5, from = [] }: GenerateOptions = {},
  signal?: AbortSignal,
): Promise<Drafted> {
  if (!Object.hasOwn(FOCUSES, focus))
    throw new ClientError(`The focus must be one of ${Object.keys(FOCUSES).join(", ")}, not "${focus}".`);
  if (!Number.isInteger(count) || count < 1 || count > MOST_DRAFTS)
    throw new ClientError(`The count must be from 1 to ${MOST_DRAFTS}, not ${count}.`);
  const config = new ProjectConfig(place);
  const { material, notes } = materialFor(config, focus, place.cwd, from);
  const system = generateSystem(focus, config.compilation.config.at("models", "judge").isSet);
  const taken = config.scenarioNames();

  async function ask(user: string, most: number) {
    const drafts = await askModel<string[]>(
      place,
      {
        system,
        user,
        schema: strictSchema(answerShape),
        read(answer) {
          const scenarios = answerShape.safeParse(answer).data?.scenarios;
          return scenarios?.length
            ? { value: scenarios }
            : { complaint: '"scenarios" must be a list of YAML texts, with at least one.' };
        },
      },
      signal,
    );
    return drafts.slice(0, most).map((yaml) => reviewDraft(yaml, place, config, taken));
  }

  const first = await ask(draftRequest(count, material), count);
  if (first.length < count) notes.push(`The model wrote ${first.length} of ${count} drafts.`);
  const rejected = first.filter((draft) => "problems" in draft);
  const second =
    rejected.length === 0
      ? []
      : await ask(repairRequest(rejected, material), rejected.length).catch((error: unknown) => {
          // The valid drafts are paid for, and worth keeping.
          if (!(error instanceof ClientError)) throw error;
          notes.push(`The invalid drafts could not be asked for again. ${error.message}`);
          return [];
        });
  const drafts = [...first.filter((draft) => "scenario" in draft), ...second, ...rejected.slice(second.length)];
  for (const draft of drafts)
    if ("problems" in draft) notes.push(`The draft "${draft.name}" was dropped: ${draft.problems.join("; ")}.`);
  const valid = drafts.filter((draft) => "scenario" in draft);
  if (valid.length === 0) throw new ClientError(["The model wrote no valid scenario.", ...notes].join("\n"));
  const yaml = toYaml(valid.map(({ scenario }) => scenario));
  return { suite: config.suite().name, yaml, names: valid.map(({ name }) => name), notes };
}
