import { existsSync } from "node:fs";
import { extname, resolve } from "node:path";
import { ClientError } from "../../client/client-error.ts";
import { loadRun } from "../../client/history.ts";
import type { Connection, Place, Selection } from "../../client/options.ts";
import { type JsonObject, tryParseJson } from "../../core/util/json.ts";
import { withoutEmpty } from "../from-transcript.ts";
import { secretNotes } from "../hidden-secrets.ts";
import { ProjectConfig } from "../project-config.ts";
import { checkScenarios, type Drafted, tagsFor, toYaml } from "../scenario-files.ts";
import { claimName, nameFrom } from "../scenario-names.ts";
import { readTextFile, type TextFile } from "../text-file.ts";
import { importChatLog } from "./chat-log.ts";
import { importCsv, isSheet } from "./csv.ts";
import type { Imported, ImportedScenario } from "./imported.ts";
import { importMessageList } from "./message-list.ts";
import { importStoredTrial, type TrialChoice } from "./stored-trial.ts";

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
  if (source === undefined || (/^[0-9a-f]+$/.test(source) && !existsSync(resolve(place.cwd, source)))) {
    const suites = new ProjectConfig(place).suites().map(({ name }) => name);
    const run = await loadRun(place, source);
    const beside = { ...place, suite: place.suite ?? suites.find((name) => name === run.suite) };
    const choice = { ...place, name: options.name, trial: options.trial };
    return draftOf(beside, importStoredTrial(run, choice, new ProjectConfig(beside)), options);
  }
  const config = new ProjectConfig(place);
  if ((options.name ?? options.trial) !== undefined)
    throw new ClientError("--name and --trial choose from a stored run, not from a file.");
  const { scenarios, notes } = importFile(unfenced(readTextFile(place.cwd, source)), config, options);
  // In this order, since a secret is no longer recognized once it is spelled as a name.
  const named = config.redact(scenarios).map((each) => ({ ...each, scenario: nameFrom(each.scenario) }));
  return draftOf(place, { scenarios: named, notes }, options);
}

/** Gives scenarios what they need in this project: unused names, the suite's tag, the agent and its variables. */
function draftOf(place: ImportPlace, { scenarios, notes }: Imported, options: ImportOptions): Drafted {
  const config = new ProjectConfig(place);
  const [taken, suite, variables] = [config.scenarioNames(), config.suite(), config.redact(options.variables)];
  const fitted = scenarios.map(
    ({ scenario, tags, fixtures, script, assertions, ...rest }): ImportedScenario => ({
      scenario: claimName(scenario, taken),
      ...rest,
      ...withoutEmpty({
        agent: place.agent,
        tags: tagsFor(suite, tags),
        fixtures: { ...fixtures, ...withoutEmpty({ variables: { ...fixtures?.variables, ...variables } }) },
      }),
      script,
      assertions,
    }),
  );
  const yaml = toYaml(fitted);
  const names = checkScenarios(place, yaml);
  return { suite: suite.name, yaml, names, notes: [...config.redact(notes), ...secretNotes(fitted)] };
}

/** Without the code fence that copying from a chat leaves around it. Lines keep their numbers. */
function unfenced({ path, text }: TextFile): TextFile {
  return { path, text: text.replace(/^(\s*)```\w*(\n.*\n)```\s*$/s, "$1$2") };
}

/** Each scenario is still called by the text that its name will be made from. */
function importFile(file: TextFile, config: ProjectConfig, { conversation }: ImportOptions): Imported {
  const extension = extname(file.path).toLowerCase();
  if ([".csv", ".tsv"].includes(extension)) return importCsv(file);
  if ([".yaml", ".yml"].includes(extension))
    throw new ClientError(`${file.path} is YAML. Import reads a JSON transcript, a CSV or a list of messages.`);
  const isJson =
    [".json", ".jsonl", ".ndjson"].includes(extension) ||
    [file.text, file.text.split("\n", 1)[0] ?? ""].some((text) => tryParseJson(text) instanceof Object);
  if (isJson) return importChatLog(file, config);
  return isSheet(file) ? importCsv(file) : importMessageList(file, conversation);
}
