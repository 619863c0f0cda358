import { existsSync } from "node:fs";
import { extname, resolve } from "node:path";
import { ClientError } from "../client/client-error.ts";
import type { Connection, Place, Selection } from "../client/options.ts";
import { asList, type JsonObject, tryParseJson } from "../core/json.ts";
import { withoutEmpty } from "./from-transcript.ts";
import { importChatLog } from "./import/chat-log.ts";
import { importCsv } from "./import/csv.ts";
import type { Imported, ImportedScenario } from "./import/imported.ts";
import { importMessageList } from "./import/message-list.ts";
import { importStoredTrial, type TrialChoice } from "./import/stored-trial.ts";
import { ProjectConfig } from "./project-config.ts";
import { checkScenarios, type Drafted, toYaml } from "./scenario-files.ts";
import { claimName } from "./scenario-names.ts";
import { readTextFile, type TextFile } from "./text-file.ts";

export interface ImportOptions extends TrialChoice {
  /** A list of messages is one conversation, and not a scenario for each. */
  conversation?: boolean;
  /** For `fixtures.variables`, which a file does not hold. */
  variables?: JsonObject;
}

type ImportPlace = Place & Connection & Pick<Selection, "suite" | "agent">;

/** `source` is a file or a run's id, by default the latest. Nothing is written. */
export async function importScenarios(
  place: ImportPlace,
  source?: string,
  options: ImportOptions = {},
): Promise<Drafted> {
  const config = new ProjectConfig(place);
  const isRun = source === undefined || (/^[0-9a-f]+$/.test(source) && !existsSync(resolve(place.cwd, source)));
  if (!isRun && (options.name ?? options.trial) !== undefined)
    throw new ClientError("--name and --trial choose from a stored run, not from a file.");
  const { scenarios, notes } = isRun
    ? await importStoredTrial({ ...place, name: options.name, trial: options.trial }, source, config)
    : importFile(unfenced(readTextFile(place.cwd, source)), config, options);

  const taken = config.scenarioNames();
  const suiteTags = asList(config.suite().tags);
  const fitted = config.redact(scenarios).map(
    ({ scenario, tags = [], fixtures, script, assertions, ...rest }): ImportedScenario => ({
      scenario: claimName(scenario, taken),
      ...rest,
      ...withoutEmpty({
        agent: place.agent,
        // Without one of its tags, the suite would find the file and still not play it.
        tags: suiteTags.some((tag) => tags.includes(tag)) ? tags : [...tags, ...suiteTags.slice(0, 1)],
        fixtures: { ...fixtures, ...withoutEmpty({ variables: { ...fixtures?.variables, ...options.variables } }) },
      }),
      script,
      assertions,
    }),
  );
  const yaml = toYaml(fitted);
  return { yaml, names: checkScenarios(place, yaml), notes: config.redact(notes) };
}

/** Without the code fence that copying from a chat leaves around it. Lines keep their numbers. */
function unfenced({ path, text }: TextFile): TextFile {
  return { path, text: text.replace(/^(\s*)```\w*(\n.*\n)```\s*$/s, "$1$2") };
}

function importFile(file: TextFile, config: ProjectConfig, { conversation }: ImportOptions): Imported {
  const extension = extname(file.path).toLowerCase();
  if ([".csv", ".tsv"].includes(extension)) return importCsv(file);
  if ([".yaml", ".yml"].includes(extension))
    throw new ClientError(`${file.path} is YAML. Import reads a JSON transcript, a CSV or a list of messages.`);
  const isJson =
    [".json", ".jsonl", ".ndjson"].includes(extension) ||
    [file.text, file.text.split("\n", 1)[0] ?? ""].some((text) => tryParseJson(text) instanceof Object);
  if (!isJson) return importMessageList(file, conversation);
  return importChatLog(
    file,
    config.agent().tools?.map(({ name }) => name),
  );
}
