// What a replay takes over from the scenario that was played: its mocks, its gate settings and its variables.
import { nameFromRoot } from "../../../core/config/code-files.ts";
import { DEFAULT_FUNCTION_SECONDS } from "../../../core/net/code-protocol.ts";
import { allAssertions, functionsOf, type Scenario } from "../../../core/play/plan.ts";
import { fieldOf, recordsOf } from "../../../core/tools/evaluate.ts";
import { EVERY_TOOL, innerMocks, type Mock, type MockStore } from "../../../core/tools/mock.ts";
import type { MockKeys } from "../../../core/tools/schema.ts";
import { toValue } from "../../../core/util/field-schemas.ts";
import { isObject, type JsonObject, mapStrings } from "../../../core/util/json.ts";
import { escapePlaceholders, placeholdersIn } from "../../../core/util/templates.ts";
import { type ProjectConfig, scenariosIn } from "../../shared/project-config.ts";

/**
 * Combines mocks made from the recorded results with the scenario's own. A corrected agent may call other tools, or
 * use other arguments, so the scenario's mocks stay wherever the recorded results could not answer that.
 * Files are written out in place, and live mocks are left out.
 */
export function withOriginalMocks(
  recorded: Record<string, MockKeys>,
  originals: Record<string, Mock>,
  store: MockStore | undefined,
) {
  const kept = Object.entries(originals).filter(
    ([tool, mock]) =>
      tool !== EVERY_TOOL && !hasLiveMock(mock) && (!Object.hasOwn(recorded, tool) || dependsOnCall(mock)),
  );
  return {
    ...recorded,
    ...Object.fromEntries(kept.map(([tool, mock]) => [tool, toMockKeys(mock, store?.files ?? {})])),
  };
}

function hasLiveMock(mock: Mock): boolean {
  return mock.live !== undefined || innerMocks(mock).some(hasLiveMock);
}

function dependsOnCall({ cases, sequence, lookup, run, delayMs, returns, error }: Mock): boolean {
  return (
    Boolean(cases || sequence || lookup || run || delayMs) || /\{\{\s*args\b/.test(JSON.stringify([returns, error]))
  );
}

/** Turns a compiled mock back into the keys that a scenario file holds. */
function toMockKeys(mock: Mock, files: MockStore["files"]): MockKeys {
  if (mock.shared) return { use: mock.shared };
  return { ...answerKeysOf(mock, files), ...(mock.delayMs && { delay_ms: mock.delayMs }) };
}

function answerKeysOf(
  { auto, sequence, cases, lookup, run, file, error, returns = null }: Mock,
  files: MockStore["files"],
): MockKeys {
  if (auto) return { use: "auto" };
  if (run)
    return {
      run: nameFromRoot(run.function),
      ...(run.timeoutSeconds !== DEFAULT_FUNCTION_SECONDS && { timeout_seconds: run.timeoutSeconds }),
    };
  if (sequence) return { sequence: sequence.map((inner) => toMockKeys(inner, files)) };
  if (cases)
    return { cases: cases.map((inner) => ({ when: inner.when, after: inner.after, ...toMockKeys(inner, files) })) };
  if (lookup) {
    const records = recordsOf(files[lookup.file] ?? []).filter(isObject);
    const keyOf = (record: JsonObject) =>
      Object.fromEntries(lookup.by.map((name) => [name, fieldOf(record, name) ?? null]));
    const found = records.map((record) => escapePlaceholders({ when: keyOf(record), returns: record }));
    return { cases: [...found, ...(lookup.otherwise ? [toMockKeys(lookup.otherwise, files)] : [])] };
  }
  if (file !== undefined) return { returns: escapePlaceholders(files[file] ?? null) };
  return error === undefined ? { returns } : { error };
}

const GATE_KEYS = ["critical", "trials", "min_pass_rate"];

/** The gate settings that the scenario itself sets. Those that it inherits, a replay inherits too. */
export function gateKeysOf({ at }: Scenario, { compilation }: ProjectConfig) {
  const written = scenariosIn(compilation.files.documents(at.file)).find((document) => {
    const { line, column } = document.at("scenario").span;
    return line === at.line && column === at.column;
  });
  const keys = written?.entries().filter(([key]) => GATE_KEYS.includes(key)) ?? [];
  return Object.fromEntries(keys.map(([key, { value }]) => [key, toValue(value)]));
}

/** A replay sends the agent all of its variables, so a column that a row withheld stays only if the replay may read it. */
function variablesToKeep(original: Scenario) {
  const { variables, row, mocks, setup, teardown } = original;
  const runsCode = functionsOf([original]).length > 0;
  const read = placeholdersIn(
    JSON.stringify([mocks, setup, teardown, allAssertions(original).map(({ value }) => value)]),
  ).flatMap(({ name }) => name.split("."));
  return Object.entries(variables).filter(([name]) => runsCode || read.includes(name) || !row?.withheld.includes(name));
}

/** Keeps secrets out of a replay without changing what it says and checks, wherever that can be done. */
export function secretsOf(original: Scenario | undefined, config: ProjectConfig) {
  // A value that the scenario's own file holds is in the repository already.
  const published = original && config.compilation.files.text(original.at.file);
  const redact = <T>(data: T) => config.redact(data, published);
  const isSecret = (data: unknown) => redact(data) !== data;
  const variables = original ? variablesToKeep(original) : [];
  // A variable that holds a secret came from the config's defaults, and still will.
  const inherited = variables.filter(([, value]) => typeof value === "string" && isSecret(value));
  const withPlaceholders = (text: string) =>
    inherited.reduce((filled, [name, value]) => filled.replaceAll(String(value), () => `{{${name}}}`), text);
  return {
    isSecret,
    variables: Object.fromEntries(variables.filter(([, value]) => !isSecret(value))),
    removeSecrets: <T>(data: T): T => redact(mapStrings(data, withPlaceholders)),
  };
}
