import { type Scenario, scopeOf } from "../../play/plan.ts";
import type { HistoryMessage } from "../../types/messages.ts";
import { toValue, YamlScalar } from "../../util/field-schemas.ts";
import { asList, type JsonObject } from "../../util/json.ts";
import { fillText, lookUp, type Scope, solePlaceholder } from "../../util/templates.ts";
import { type Compilation, isUnresolved } from "../compilation.ts";
import { readsIn } from "../dataset/columns.ts";
import type { LoadedRow } from "../dataset/index.ts";
import { quoteJudgedCells } from "../dataset/judged-text.ts";
import { type HistoryEntry, scenarioSchema, toIsoTime } from "../schema/scenario.ts";
import { Located } from "../yaml/located.ts";
import { parseAt } from "../yaml/parse.ts";
import { stateTemplatesIn } from "./entries.ts";
import { setAt } from "./matrix.ts";
import { buildScript, placeAssertions } from "./script.ts";
import { defaultMaxTurns } from "./turns.ts";

/**
 * Compiles one scenario from its document, which is already merged with the defaults, and from its `row` if it has a
 * dataset. Undefined if it is invalid.
 */
export function buildScenario(
  written: Located,
  agent: string,
  startedAt: string,
  compilation: Compilation,
  row?: LoadedRow,
): Scenario | undefined {
  const source = row ? withCells(written, row.cells) : written;
  const inputs = templateInputsOf(source, startedAt);
  const filled = fillTemplates(row ? quoteJudgedCells(source, variablesIn(row.cells)) : source, scopeOf(inputs));
  const isExpectedAnswer = (step: Located) => row !== undefined && readsIn(step.at("reference")).length > 0;
  const keys = parseAt(scenarioSchema, filled, compilation.problems, (value) => isUnresolved(value, compilation));
  if (!keys) return undefined;
  const scenario: Scenario = {
    ...inputs,
    name: keys.scenario,
    at: source.at("scenario").span,
    ...(row && {
      row: {
        dataset: keys.scenario,
        label: row.label,
        file: row.file,
        line: row.line,
        copy: row.copy,
        size: row.size,
        withheld: row.withheld,
        minPassRate: keys.min_dataset_pass_rate,
      },
    }),
    description: keys.description,
    tags: [...new Set(asList(keys.tags))],
    skip: keys.skip === true ? "" : keys.skip || undefined,
    agent,
    persona: keys.persona ?? {},
    history: keys.fixtures?.history?.flatMap(messagesOf) ?? [],
    mocks: {},
    ...(keys.setup && { setup: asList(keys.setup) }),
    ...(keys.teardown && { teardown: asList(keys.teardown) }),
    ...buildScript(keys, filled, compilation, source.at("script").items().map(isExpectedAnswer)),
    ...(keys.assertions === "none"
      ? { assertions: [], onlyAnswers: true }
      : { assertions: placeAssertions(keys.assertions, filled.at("assertions"), compilation) }),
    maxTurns: keys.max_turns,
    maxToolSteps: keys.max_tool_steps,
    trials: keys.trials,
    minPassRate: keys.min_pass_rate,
    critical: keys.critical,
  };
  return source.at("max_turns").isSet ? scenario : { ...scenario, maxTurns: defaultMaxTurns(scenario) };
}

/** Reads the values that templates use. This comes before validation, so that the filled-in text is validated too. */
function templateInputsOf(source: Located, startedAt: string) {
  const textAt = (...path: string[]) => source.at(...path).text;
  const { values, spellings } = variablesIn(source.at("fixtures", "variables"));
  return {
    now: toIsoTime(textAt("fixtures", "now") ?? startedAt),
    channel: textAt("channel") === "voice" ? ("voice" as const) : ("text" as const),
    persona: { caller_id: textAt("persona", "caller_id") },
    variables: values,
    spellings,
  };
}

function variablesIn(map: Located): Required<Scope> {
  const variables = map.entries();
  return {
    values: Object.fromEntries(variables.map(([name, { value }]) => [name, toValue(value)])) as JsonObject,
    spellings: Object.fromEntries(
      variables.flatMap(([name, { value }]) => (value instanceof YamlScalar ? [[name, value.spelling]] : [])),
    ),
  };
}

function withCells(source: Located, cells: Located): Located {
  const defaults = source.at("fixtures", "variables");
  // Variables that are not a map are left for the schema to report.
  if (defaults.isSet && !defaults.isMap) return source;
  const variables = Located.map(new Map([...defaults.entries(), ...cells.entries()]), defaults.position);
  return setAt(source, ["fixtures", "variables"], variables);
}

const TEMPLATED_PATHS = [
  ["description"],
  ["persona"],
  ["script"],
  ["assertions"],
  ["ideal_outcome"],
  ["fixtures", "history"],
];
/** The keys that hold data. Under them, a placeholder by itself may also become a list, a map or null. */
const DATA_KEYS = new Set(["assertions", "expect", "input"]);

/** Fills in `{{name}}` placeholders. Mocks are filled later, with the call's arguments, so nothing is filled twice. */
function fillTemplates(source: Located, scope: Scope): Located {
  // Lists and maps are inserted as they were parsed, so that their parts keep their spelling and their lines.
  const written = { values: (source.at("fixtures", "variables").value ?? {}) as JsonObject };
  const fill = (text: string, takesData: boolean) => {
    const name = solePlaceholder(text);
    const value = name === undefined ? undefined : lookUp(scope, name);
    if (name && takesData && typeof value === "object") return lookUp(written, name) ?? value;
    const filled = fillText(text, scope);
    return typeof value === "number" || typeof value === "boolean" ? new YamlScalar(value, filled) : filled;
  };
  // A request is filled when it is sent, with the conversation's values too, and with each value escaped.
  const fillLater = new Set(stateTemplatesIn(source).map(({ position }) => position));
  const fillKey = (key: string, data: Located): Located =>
    key === "script" && data.isList
      ? Located.list(data.items().map(fillStep), data.position)
      : data.mapStrings((text, { position }) => (fillLater.has(position) ? text : fill(text, DATA_KEYS.has(key))));
  const fillStep = (step: Located) =>
    step.isMap
      ? Located.map(
          step.entries().map(([key, data]) => [key, fillKey(key, data)]),
          step.position,
        )
      : fillKey("caller", step);
  const fillAt = (parent: Located, [key = "", ...rest]: string[]): Located =>
    parent.with(key, rest.length > 0 ? fillAt(parent.at(key), rest) : fillKey(key, parent.at(key)));
  return TEMPLATED_PATHS.filter((path) => JSON.stringify(source.at(...path).value)?.includes("{{")).reduce(
    fillAt,
    source,
  );
}

function messagesOf({ caller, agent, role, content }: HistoryEntry): HistoryMessage[] {
  const byCaller = role === "user" || role === "caller";
  const said = [
    { role: "caller" as const, text: byCaller ? content : caller },
    { role: "agent" as const, text: role && !byCaller ? content : agent },
  ];
  return said.flatMap(({ role, text }) => (text === undefined ? [] : { role, text }));
}
