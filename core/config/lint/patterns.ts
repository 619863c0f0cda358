// Finds the parts of a pattern that match everything or nothing, or that are read as data though meant as operators.
import { bareOperators, operatorNamed } from "../../match/bare-operators.ts";
import type { Path } from "../../match/difference.ts";
import { describePattern, isOperation, matches } from "../../match/index.ts";
import { asList, isObject, type Json, type JsonObject } from "../../util/json.ts";
import { argumentSchemas, typesAllowedBy } from "../tool-arguments/schemas.ts";
import { plainTextFinding, regexFinding } from "./expressions.ts";
import { type Finding, within } from "./finding.ts";

/** What a pattern is matched against, and what a match means. */
export interface PatternUse {
  /** A match fails the check, so a pattern that never matches would pass for ever. */
  isForbidden: boolean;
  /** What the value is known to be. `names` is a map with keys that the agent chose, such as a call's arguments. */
  subject?: "text" | "count" | "names";
  /** The schema of the tool whose arguments are matched, and the path in them. */
  argument?: { schema: JsonObject; path: Path };
  /** It is a mock's `when`. Unlike an assertion's arguments, its types are not checked against the schema. */
  isCondition?: boolean;
}

const COMPARISONS = ["$gt", "$gte", "$lt", "$lte", "$between"];

export function patternFindings(pattern: Json, use: PatternUse): Finding[] {
  if (use.subject === "count") return within([], countFinding(pattern, use));
  if (typeof pattern === "string") return use.isForbidden || use.isCondition ? within([], textFinding(pattern)) : [];
  const finding = bareOperatorFinding(pattern, use) ?? (use.isForbidden ? neverFinding(pattern, use) : undefined);
  if (finding) return [finding];
  const parts = Array.isArray(pattern) ? [...pattern.entries()] : Object.entries(isObject(pattern) ? pattern : {});
  return parts.flatMap(([key, part]) => within([key], partFindings(key, part, use)));
}

function partFindings(key: string | number, part: Json, use: PatternUse): Finding[] {
  const inside = (step: string | number): PatternUse => ({
    ...use,
    subject: undefined,
    argument: use.argument && { ...use.argument, path: [...use.argument.path, step] },
  });
  const each = (itemUse: PatternUse) =>
    asList(part).flatMap((item, index) => within(Array.isArray(part) ? [index] : [], patternFindings(item, itemUse)));
  if (typeof key === "number" || !key.startsWith("$")) return patternFindings(part, inside(key));
  if (key === "$not") return patternFindings(part, { ...use, isForbidden: !use.isForbidden });
  if (key === "$one_of") return each(use);
  if (key === "$contains" || key === "$unordered") return each(inside(0));
  if (key === "$length") return patternFindings(part, { ...use, subject: "count" });
  return key === "$matches" && typeof part === "string" ? within([], regexFinding(part)) : [];
}

function textFinding(text: string): Finding | undefined {
  const [, sign, bound] = /^([<>]=?|!=)\s*(-?\d+(?:\.\d+)?)$/.exec(text) ?? [];
  if (!sign) return plainTextFinding(text);
  return {
    message: `${JSON.stringify(text)} is matched as plain text, not as a comparison`,
    hint: `write { ${operatorNamed(sign)}: ${bound} }; if you mean the text itself, put it under $equals`,
  };
}

/**
 * An agent may really send `{ gt: 100 }`, and a check that asks for it then passes for a good reason. So it is refused
 * only where a match is forbidden, or where the tool's schema rules out a map.
 */
function bareOperatorFinding(pattern: Json, use: PatternUse): Finding | undefined {
  const bare = use.subject === "names" ? undefined : bareOperators(pattern);
  if (!bare) return undefined;
  const { key, meant, isUsualData } = bare;
  const schemas = use.argument ? argumentSchemas(use.argument.schema, use.argument.path) : [];
  const maps = schemas.filter((schema) => typesAllowedBy(schema).includes("object"));
  const isRuledOut = schemas.length > 0 && maps.length === 0;
  if (isRuledOut ? !use.isCondition : maps.some((schema) => mayHaveKey(schema, key))) return undefined;
  if (isUsualData && !use.isForbidden && !isRuledOut) return undefined;
  return {
    message: `"${key}" has no "$", so it is read as a key of the data, not as an operator`,
    hint: `write ${meant}; if the data does have this key, write { ${key}: { $equals: … } }`,
    isCertain: isRuledOut || (use.isForbidden && !isUsualData),
    path: [key],
  };
}

function mayHaveKey({ properties, additionalProperties, patternProperties }: JsonObject, key: string): boolean {
  return !isObject(properties) || Object.hasOwn(properties, key) || Boolean(additionalProperties || patternProperties);
}

/** Finds a forbidden pattern that no value can match, by its type or by its bounds. */
function neverFinding(pattern: Json, { subject }: PatternUse): Finding | undefined {
  const never = (what: string, hint: string) => ({
    message: `no ${what} can be ${describePattern(pattern)}, so this forbids nothing`,
    hint,
  });
  if (subject === "text" && Array.isArray(pattern))
    return never("text", `for any of several values, write { $one_of: ${JSON.stringify(pattern)} }`);
  if (subject === "text" && !isOperation(pattern)) return never("text", "write text, in quotes, or an operator");
  const comparisons = Object.entries(isObject(pattern) ? pattern : {}).filter(([key]) => COMPARISONS.includes(key));
  const bounds = comparisons.flatMap(([, operand]) => operand).filter((bound) => typeof bound === "number");
  const samples = bounds.flatMap((bound) => [bound - 1, bound + 1, ...bounds.map((other) => (bound + other) / 2)]);
  if (bounds.length < 2 || samples.some((sample) => matches(Object.fromEntries(comparisons), sample))) return undefined;
  return never("number", "all the operators of a map must hold; for either of two, list them under $one_of");
}

/** A pattern gives the same answer for all the counts between its numbers, so trying those around each is enough. */
function countFinding(pattern: Json, { isForbidden }: PatternUse): Finding | undefined {
  const written = JSON.stringify(pattern);
  if (written.includes("$schema")) return undefined;
  const numbers = (written.match(/\d+/g) ?? []).map(Number);
  const counts = [0, 1, ...numbers.flatMap((number) => [number, number + 1])];
  if (counts.some((count) => matches(pattern, count) === isForbidden)) return undefined;
  return {
    message: `${isForbidden ? "no" : "every"} count is ${describePattern(pattern)}, so this checks nothing`,
    hint: "give a bound that some counts do not meet, such as { $gte: 1 }",
  };
}
