import { asList, type Json, type JsonObject } from "../json.ts";
import type { Located } from "../language/located.ts";
import { parseAt } from "../language/parse.ts";
import { anyText, Spelled, toValue } from "../language/primitives.ts";
import { isoMoment, type ScenarioKeys, scenarioSchema } from "../language/scenario-schema.ts";
import { fillText, lookUp, type Scope, soleName } from "../language/templates.ts";
import { holdsReference } from "../language/variables.ts";
import type { Compilation } from "./config.ts";
import { type PlacedAssertion, type Scenario, type Step, scopeOf } from "./plan.ts";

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
    history: [],
    mocks: keys.fixtures?.tools ?? {},
    script: (keys.script ?? []).map((step, index) => buildStep(step, filled.at("script", index))),
    assertions: placeAssertions(keys.assertions, filled.at("assertions")),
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
      variables.flatMap(([name, { value }]) => (value instanceof Spelled ? [[name, value.spelling]] : [])),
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

/** Mocks are filled later, with the call's arguments, so that nothing is filled twice. */
function fillTemplates(source: Located, scope: Scope): Located {
  const fill = (text: string) => {
    const name = soleName(text);
    const value = name === undefined ? undefined : lookUp(scope, name);
    const filled = fillText(text, scope);
    return typeof value === "number" || typeof value === "boolean" ? new Spelled(value, filled) : filled;
  };
  const fillAt = (parent: Located, [key, ...rest]: string[]): Located =>
    key === undefined ? parent.mapStrings(fill) : parent.with(key, fillAt(parent.at(key), rest));
  return TEMPLATED.filter((path) => JSON.stringify(source.at(...path).value)?.includes("{{")).reduce(fillAt, source);
}

function buildStep(step: NonNullable<ScenarioKeys["script"]>[number], where: Located): Step {
  if (typeof step === "string") return { at: where.span, caller: step, expect: [] };
  return { at: where.span, caller: step.caller, expect: placeAssertions(step.expect, where.at("expect")) };
}

function placeAssertions(entries: object | object[] | undefined, where: Located): PlacedAssertion[] {
  return asList(entries).flatMap((entry, index) =>
    Object.entries(entry).map(([name, value]: [string, Json]) => {
      const written = (where.isList ? where.at(index) : where).at(name);
      return {
        name,
        value,
        at: written.span,
        ...(written.isList && { items: written.items().map((item) => item.span) }),
      };
    }),
  );
}
