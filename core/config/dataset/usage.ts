// What a scenario and its agent do with a dataset's columns, and the mistakes that would let its rows pass untested.
import { TURN_FIELDS } from "../../agents/http/request.ts";
import { operators } from "../../match/operators.ts";
import { isObject } from "../../util/json.ts";
import type { Compilation } from "../compilation.ts";
import { suggest } from "../problems.ts";
import type { Located } from "../yaml/located.ts";
import { type Columns, columnKey, namesIn, type Read, readsIn, withHead } from "./columns.ts";

/** The names that a placeholder can read without a variable. */
const BUILT_IN = /^(now|channel|caller_id|args|session|conversation_id|variables)(\.|$)/;
/** The keys that name the user's own code, which is given every column. */
const CODE_KEYS = ["check", "run"];
/** The keys that hold a pattern for data, and the operators in one that take text whatever it looks like. */
const PATTERN_KEYS = ["with", "when", "result", "matches", "output", "variable_equals"];
const TEXT_OPERATORS = ["$contains", "$matches"];

/** The names that a scenario with a dataset reads, before the dataset is known. */
export interface Usage {
  /** Every `{{name}}` of the scenario, but for its description's. */
  reads: Read[];
  /** Those that make up what the caller says and knows. */
  inputs: Read[];
  /** Those that give the judge an expected answer. */
  references: Read[];
  /** The names that stand by themselves for a value in a pattern. */
  matched: string[];
  /** The variables that `fixtures.variables` sets. */
  defaults: string[];
  /** The variables that the agent declares, if it does. */
  declared?: string[];
  /** The names that the agent's prompt and requests read. */
  agentReads: string[];
  /** The names that the config reads anywhere, as its shared mocks do. */
  configReads: string[];
}

export function usageOf(source: Located, agent: Located, { config, files }: Compilation): Usage {
  const steps = source.at("script").items();
  const said = steps.flatMap((step) => readsIn(step.without("expect", "reference")));
  const parts = [source.without("description", "fixtures"), source.at("fixtures").without("variables")];
  const promptFile = agent.at("prompt_file");
  const promptPath = promptFile.text?.includes("${")
    ? undefined
    : promptFile.text && files.resolve(promptFile.text, promptFile);
  const prompt = (promptPath && files.text(promptPath, promptFile)) || (agent.at("prompt").text ?? "");
  const requestReads = readsIn(agent.without("defaults", "versions", "prompt")).map(({ name }) => name);
  const declared = agent.at("variables");
  return {
    reads: parts.flatMap(readsIn).map(({ name, where }) => ({ name: withoutPrefix(name), where })),
    matched: parts.flatMap((part) => matchedNamesIn(part, false)),
    inputs: [...said, ...readsIn(source.at("persona")), ...readsIn(source.at("fixtures", "history"))],
    references: steps.flatMap((step) => readsIn(step.at("reference"))),
    defaults: source
      .at("fixtures", "variables")
      .entries()
      .map(([name]) => name),
    declared: declared.isList ? declared.items().flatMap(({ text }) => text ?? []) : undefined,
    agentReads: [...requestReads.filter((name) => !TURN_FIELDS.includes(name)), ...namesIn(prompt)].map(withoutPrefix),
    configReads: namesIn(config.position.file.text),
  };
}

/** A request may also read a variable as `{{variables.name}}`. */
const withoutPrefix = (name: string) => name.replace(/^variables\./, "");

function matchedNamesIn(data: Located, isInPattern: boolean): string[] {
  if (typeof data.value === "string")
    return isInPattern && /^\{\{[^{}]+\}\}$/.test(data.value) ? namesIn(data.value) : [];
  return [
    ...data.items().flatMap((item) => matchedNamesIn(item, isInPattern)),
    ...data
      .entries()
      .flatMap(([key, item]) =>
        TEXT_OPERATORS.includes(key) ? [] : matchedNamesIn(item, isInPattern || PATTERN_KEYS.includes(key)),
      ),
  ];
}

/** Every name that may stand for a column. Those that others rely on come first, since a scenario's can be respelled. */
export function spellingsOf({ declared = [], agentReads, defaults, configReads, reads }: Usage): string[] {
  return [...declared, ...agentReads, ...defaults, ...configReads, ...reads.map(({ name }) => name)].flatMap(withHead);
}

/** Reports a name that is neither a column nor a variable, and a dataset of which nothing is read. */
export function checkUsage(
  source: Located,
  usage: Usage,
  { columns, path }: { columns: Columns; path: string },
  { problems }: Compilation,
): void {
  const matrix = source.at("matrix").entries();
  const others = [...usage.defaults, ...matrix.map(([name]) => name)];
  const missing = usage.reads.filter(
    ({ name }) =>
      !columns.variableOf(name) && !BUILT_IN.test(name) && !withHead(name).some((one) => others.includes(one)),
  );
  for (const { name, where } of missing)
    problems.at(where, `${path} has no column "${name}"`, suggest(name, columns.variables));
  for (const [name, values] of matrix) {
    if (columns.variableOf(name))
      problems.at(values, `"${name}" is both in the matrix and a column of ${path}`, "remove it from one of them");
  }
  const { reads, agentReads, defaults, declared = [] } = usage;
  const names = [...reads.map(({ name }) => name), ...agentReads, ...defaults, ...declared];
  if (missing.length > 0 || names.some((name) => columns.variableOf(name)) || hasKey(source.value, CODE_KEYS)) return;
  const hint = `read one, as in {{${columns.variables[0] ?? "name"}}}, or list it in the agent's "variables"`;
  problems.at(source.at("dataset"), `nothing reads a column of ${path}, so every row would test the same`, hint);
}

/** The columns that the agent is not sent: those that it does not declare, or else those that hold expected answers. */
export function withheldColumns({ declared, agentReads, references }: Usage, columns: Columns): string[] {
  const variablesOf = (names: string[]) => names.map((name) => columns.variableOf(name));
  const asked = variablesOf([...(declared ?? []), ...agentReads]);
  const compared = variablesOf(references.map(({ name }) => name));
  const isExpected = (name: string) => columnKey(name).startsWith("expect") || compared.includes(name);
  return columns.variables.filter((name) => !asked.includes(name) && (declared !== undefined || isExpected(name)));
}

/** Whether a cell is a map or a list that a check would read as a pattern with an operator. */
export const holdsOperator = (cell: unknown) => hasKey(cell, Object.keys(operators));

function hasKey(value: unknown, keys: string[]): boolean {
  if (!isObject(value) && !Array.isArray(value)) return false;
  return Object.entries(value).some(([key, item]) => keys.includes(key) || hasKey(item, keys));
}
