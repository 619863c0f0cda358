import { type Scenario, scopeOf } from "../../play/plan.ts";
import type { HistoryMessage } from "../../types/messages.ts";
import { anyText, toValue, YamlScalar } from "../../util/field-schemas.ts";
import { asList, type JsonObject } from "../../util/json.ts";
import { fillText, lookUp, type Scope, soleName } from "../../util/templates.ts";
import type { Compilation } from "../config.ts";
import { type EarlierMessage, isoMoment, scenarioSchema } from "../schema/scenario.ts";
import { holdsReference } from "../secrets/variables.ts";
import { Located } from "../yaml/located.ts";
import { parseAt } from "../yaml/parse.ts";
import { buildScript, placeAssertions } from "./script.ts";

/** Builds a scenario from its document, over which defaults have already been laid. */
export function buildScenario(
  source: Located,
  agent: string,
  startedAt: string,
  compilation: Compilation,
): Scenario | undefined {
  const world = worldOf(source, startedAt);
  const filled = fillTemplates(source, scopeOf(world));
  const keys = parseAt(
    scenarioSchema,
    filled,
    compilation.problems,
    compilation.willRun ? undefined : (value) => isFromConfig(value, compilation),
  );
  if (!keys) return undefined;
  return {
    ...world,
    name: keys.scenario,
    at: source.at("scenario").span,
    description: keys.description,
    tags: [...new Set(asList(keys.tags))],
    skip: keys.skip === true ? "" : keys.skip || undefined,
    agent,
    persona: keys.persona ?? {},
    history: keys.fixtures?.history?.flatMap(messagesOf) ?? [],
    mocks: {},
    ...buildScript(keys, filled, compilation),
    ...(keys.assertions === "none"
      ? { assertions: [], onlyAnswers: true }
      : { assertions: placeAssertions(keys.assertions, filled.at("assertions")) }),
    maxTurns: keys.max_turns,
    maxToolSteps: keys.max_tool_steps,
    trials: keys.trials,
    minPassRate: keys.min_pass_rate,
    critical: keys.critical,
  };
}

/** A default whose variable is unset, which is no fault while files are only being checked. */
function isFromConfig(value: unknown, { config }: Compilation): boolean {
  return holdsReference(value) && config.position.file.text.includes(String(value));
}

/** What templates read. It is taken before the scenario is parsed, so that what they fill is checked too. */
function worldOf(source: Located, startedAt: string) {
  const textAt = (...path: string[]) => anyText.safeParse(source.at(...path).value).data;
  const variables = source.at("fixtures", "variables").entries();
  return {
    now: isoMoment(textAt("fixtures", "now") ?? startedAt),
    channel: textAt("channel") === "voice" ? ("voice" as const) : ("text" as const),
    persona: { caller_id: textAt("persona", "caller_id") },
    variables: Object.fromEntries(variables.map(([name, { value }]) => [name, toValue(value)])) as JsonObject,
    spellings: Object.fromEntries(
      variables.flatMap(([name, { value }]) => (value instanceof YamlScalar ? [[name, value.spelling]] : [])),
    ),
  };
}

const TEMPLATED = [
  ["description"],
  ["persona"],
  ["script"],
  ["assertions"],
  ["ideal_outcome"],
  ["fixtures", "history"],
];
/** Where data is expected, so that a placeholder alone stands for a list, a map or null as well. */
const TAKES_DATA = new Set(["assertions", "expect", "input"]);

/** Mocks are filled later, with the call's arguments, so that nothing is filled twice. */
function fillTemplates(source: Located, scope: Scope): Located {
  // As they were read, their parts keep their spelling and their lines.
  const written = { values: (source.at("fixtures", "variables").value ?? {}) as JsonObject };
  const fill = (text: string, takesData: boolean) => {
    const name = soleName(text);
    const value = name === undefined ? undefined : lookUp(scope, name);
    if (name && takesData && typeof value === "object") return lookUp(written, name) ?? value;
    const filled = fillText(text, scope);
    return typeof value === "number" || typeof value === "boolean" ? new YamlScalar(value, filled) : filled;
  };
  const fillKey = (key: string, data: Located): Located =>
    key === "script" && data.isList
      ? Located.list(data.items().map(fillStep), data.position)
      : data.mapStrings((text) => fill(text, TAKES_DATA.has(key)));
  const fillStep = (step: Located) =>
    step.isMap
      ? Located.map(
          step.entries().map(([key, data]) => [key, fillKey(key, data)]),
          step.position,
        )
      : fillKey("caller", step);
  const fillAt = (parent: Located, [key = "", ...rest]: string[]): Located =>
    parent.with(key, rest.length > 0 ? fillAt(parent.at(key), rest) : fillKey(key, parent.at(key)));
  return TEMPLATED.filter((path) => JSON.stringify(source.at(...path).value)?.includes("{{")).reduce(fillAt, source);
}

function messagesOf({ caller, agent, role, content }: EarlierMessage): HistoryMessage[] {
  const byCaller = role === "user" || role === "caller";
  const said = [
    { role: "caller" as const, text: byCaller ? content : caller },
    { role: "agent" as const, text: role && !byCaller ? content : agent },
  ];
  return said.flatMap(({ role, text }) => (text === undefined ? [] : { role, text }));
}
