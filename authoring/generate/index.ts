import * as z from "zod";
import type { ProjectLocation, Selection } from "../../client/types.ts";
import { ClientError } from "../../client/types.ts";
import { strictSchema } from "../../core/llm/ask-json.ts";
import { askModel } from "../shared/ask-model.ts";
import { type Draft, toYaml } from "../shared/draft.ts";
import { ProjectConfig } from "../shared/project-config.ts";
import { buildContext } from "./context.ts";
import { draftRequest, FOCUSES, type Focus, generateSystem, repairRequest } from "./prompts.ts";
import { reviewDraft } from "./review.ts";

export interface GenerateOptions {
  /** By default `prompt`. */
  focus?: Focus;
  /** By default 5. */
  count?: number;
  /** Paths of text documents, relative to `cwd`. */
  from?: string[];
}

const MAX_DRAFTS = 20;

const answerSchema = z.object({ scenarios: z.array(z.string().describe("One scenario, as YAML.")) });

/** Has a model draft scenarios, and keeps the valid ones. Nothing is written. */
export async function generateScenarios(
  target: ProjectLocation & Pick<Selection, "suite" | "agent" | "version">,
  { focus = "prompt", count = 5, from = [] }: GenerateOptions = {},
  signal?: AbortSignal,
): Promise<Draft> {
  if (!Object.hasOwn(FOCUSES, focus))
    throw new ClientError(`The focus must be one of ${Object.keys(FOCUSES).join(", ")}, not "${focus}".`);
  if (!Number.isInteger(count) || count < 1 || count > MAX_DRAFTS)
    throw new ClientError(`The count must be from 1 to ${MAX_DRAFTS}, not ${count}.`);
  const config = new ProjectConfig(target);
  const { context, notes } = buildContext(config, focus, target.cwd, from);
  const system = generateSystem(focus, config.compilation.config.at("models", "judge").isSet);
  const taken = config.scenarioNames();

  async function ask(user: string, limit: number) {
    const drafts = await askModel<string[]>(
      target,
      {
        system,
        user,
        schema: strictSchema(answerSchema),
        read(answer) {
          const scenarios = answerSchema.safeParse(answer).data?.scenarios;
          return scenarios?.length
            ? { value: scenarios }
            : { problem: '"scenarios" must be a list of YAML texts, with at least one.' };
        },
      },
      signal,
    );
    return drafts.slice(0, limit).map((yaml) => reviewDraft(yaml, target, config, taken));
  }

  const first = await ask(draftRequest(count, context), count);
  if (first.length < count) notes.push(`The model wrote ${first.length} of ${count} drafts.`);
  const rejected = first.filter((draft) => "problems" in draft);
  const repaired =
    rejected.length === 0
      ? []
      : await ask(repairRequest(rejected, context), rejected.length).catch((error: unknown) => {
          // The valid drafts are paid for, and worth keeping.
          if (!(error instanceof ClientError)) throw error;
          notes.push(`The invalid drafts could not be asked for again. ${error.message}`);
          return [];
        });
  const drafts = [...first.filter((draft) => "scenario" in draft), ...repaired, ...rejected.slice(repaired.length)];
  for (const draft of drafts)
    if ("problems" in draft) notes.push(`The draft "${draft.name}" was dropped: ${draft.problems.join("; ")}.`);
  const valid = drafts.filter((draft) => "scenario" in draft);
  if (valid.length === 0) throw new ClientError(["The model wrote no valid scenario.", ...notes].join("\n"));
  const yaml = toYaml(valid.map(({ scenario }) => scenario));
  return { suite: config.suite().name, yaml, names: valid.map(({ name }) => name), notes };
}
