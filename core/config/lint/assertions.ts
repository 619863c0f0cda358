// Says where each assertion holds phrases and patterns, and finds the assertions that cannot fail as a whole.
import { wantedCall } from "../../grade/assertions/call-matching.ts";
import { type Assertion, canonicalName, toolsNamedBy } from "../../grade/assertions/index.ts";
import { withExpressions } from "../../grade/assertions/variables.ts";
import type { Path } from "../../match/difference.ts";
import { matches } from "../../match/index.ts";
import type { ToolDefinition } from "../../types/messages.ts";
import { gradedEndings } from "../../types/trial.ts";
import { asList, isObject, type Json, type JsonObject, own } from "../../util/json.ts";
import { passesWithoutCalls } from "../tool-arguments/validate.ts";
import { plainTextFinding, regexFinding } from "./expressions.ts";
import { type Finding, within } from "./finding.ts";
import { type PatternUse, patternFindings } from "./patterns.ts";
import { toolNameFinding } from "./tool-names.ts";

export interface AssertionContext {
  assertion: Assertion;
  tools: ToolDefinition[] | undefined;
  maxTurns: number;
}

/** The assertions that pass when they find nothing, in every spelling. */
export const FORBIDDING_NAMES = ["transcript_excludes", "excludes", "tool_not_called"];

type Search = (value: Json, context: AssertionContext) => Finding[];

const asPattern =
  (subject?: PatternUse["subject"]): Search =>
  (value) =>
    patternFindings(value, { isForbidden: false, subject });

/** An assertion that is not listed holds no phrase and no pattern. */
const SEARCHES: Record<string, Search> = {
  transcript_contains: phraseFindings,
  transcript_excludes: phraseFindings,
  reply: asPattern("text"),
  tool_called: (value, context) => eachOf(value, (call, path) => callFindings(call, path, false, context)),
  tool_not_called: (value, context) => eachOf(value, (call, path) => callFindings(call, path, true, context)),
  tool_calls: (value, context) =>
    within(
      ["calls"],
      eachOf((value as JsonObject).calls ?? [], (call) => callFindings(call, [], false, context)),
    ),
  outcome_is: asPattern("text"),
  ended_by: endingFindings,
  variable_equals: asPattern("names"),
  variable_matches: (value, context) => asPattern("names")(withExpressions(value as JsonObject), context),
  handoff_to: asPattern("text"),
  output: asPattern(),
  guardrail: asPattern("names"),
  score: asPattern("names"),
  sources: asPattern(),
  state: (value) => within(["matches"], stateFindings((value as JsonObject).matches ?? null)),
  turns_under: turnFindings,
};

/** Lists what keeps an assertion from checking what it seems to. Paths start at its value. */
export function assertionFindings(context: AssertionContext): Finding[] {
  const { assertion, tools } = context;
  // A name is compared with the agent's own tools if it declares them.
  const names = tools
    ? []
    : toolsNamedBy(assertion).flatMap(({ name, path }) => within(path ?? [], toolNameFinding(name)));
  return [...names, ...(own(SEARCHES, canonicalName(assertion))?.(assertion.value, context) ?? [])];
}

/** Searches a value, or each item if it is a list. */
function eachOf(value: Json, search: (item: Json, path: Path) => Finding | Finding[] | undefined): Finding[] {
  return asList(value).flatMap((item, index) => {
    const path = Array.isArray(value) ? [index] : [];
    return within(path, search(item, path));
  });
}

function phraseFindings(value: Json): Finding[] {
  return eachOf(value, (phrase) => {
    if (typeof phrase === "string") return plainTextFinding(phrase);
    return isObject(phrase) && typeof phrase.$matches === "string" ? regexFinding(phrase.$matches) : undefined;
  });
}

function callFindings(selector: Json, path: Path, isNegated: boolean, context: AssertionContext): Finding[] {
  if (!isObject(selector)) return [];
  const { name, with: args, result, times } = wantedCall(selector as ReturnType<typeof wantedCall>);
  const isForbidden = passesWithoutCalls(context.assertion, path);
  const schema = context.tools?.find((tool) => tool.name === name)?.parameters;
  const search = (key: string, pattern: Json | undefined, use: PatternUse) =>
    pattern === undefined ? [] : within([key], patternFindings(pattern, use));
  return [
    ...search("with", args, { isForbidden, subject: "names", argument: schema && { schema, path: [] } }),
    ...search("result", result, { isForbidden }),
    ...search("times", times, { isForbidden: isNegated, subject: "count" }),
  ];
}

function endingFindings(value: Json): Finding[] {
  if (!gradedEndings.every((ending) => asList(value).some((wanted) => matches(wanted, ending)))) return [];
  const hint = `rule out one of ${gradedEndings.join(", ")}; any other ending fails by itself`;
  return [{ message: "this accepts every ending that is graded, so it checks nothing", hint }];
}

function stateFindings(pattern: Json): Finding[] {
  if (!isObject(pattern) || Object.keys(pattern).join() !== "$exists")
    return [...emptyMapFindings(pattern), ...patternFindings(pattern, { isForbidden: false })];
  const hint = "to check whether a record exists, write status: 200 or status: 404";
  return [{ message: "this says nothing of what the service holds", hint, isCertain: true }];
}

/** `refunds: {}` reads as "no refunds", but a map matches whatever else the data holds. */
function emptyMapFindings(pattern: Json, path: Path = []): Finding[] {
  if (!isObject(pattern)) return [];
  const fields = Object.entries(pattern);
  if (fields.length > 0)
    return fields.flatMap(([key, part]) => (key.startsWith("$") ? [] : emptyMapFindings(part, [...path, key])));
  const hint = "name the fields that matter or, for an empty map, write { $equals: {} }";
  return [{ message: "{} matches every map, whatever it holds", hint, path, isCertain: path.length === 0 }];
}

function turnFindings(limit: Json, { maxTurns }: AssertionContext): Finding[] {
  if (Number(limit) <= maxTurns) return [];
  const message = `this cannot fail, because the conversation is stopped at max_turns (${maxTurns})`;
  return [{ message, hint: `lower it, or set max_turns to ${limit}` }];
}
