import { type Assertion, checkAssertion, NO_CALLS, toolsNamedBy } from "../../grade/assertions/index.ts";
import { bareOperators } from "../../match/bare-operators.ts";
import { type Path, showPath, showValue } from "../../match/difference.ts";
import { describePattern, isOperation } from "../../match/index.ts";
import { allAssertions, type Scenario } from "../../play/plan.ts";
import type { Span } from "../../types/diagnostic.ts";
import type { ToolDefinition } from "../../types/messages.ts";
import { asList, isObject, type Json, type JsonObject } from "../../util/json.ts";
import { nearest, normalizeUnicode } from "../../util/text.ts";
import type { Problems } from "../problems.ts";
import { assertionEntriesIn } from "../scenario/entries.ts";
import type { Located } from "../yaml/located.ts";
import { argumentSchemas, TYPE_NAMES, typesAllowedBy, typesOf } from "./schemas.ts";

/**
 * Reports each part of an assertion's `with` that no call fitting the tool's schema could match. Where the schema
 * leaves doubt, the pattern is accepted.
 */
export function checkToolArguments(
  scenario: Scenario,
  source: Located,
  tools: ToolDefinition[] | undefined,
  problems: Problems,
): void {
  for (const assertion of allAssertions(scenario)) {
    for (const { name, with: args, path = [] } of toolsNamedBy(assertion)) {
      const toolSchema = tools?.find((tool) => tool.name === name)?.parameters;
      if (!toolSchema || args === undefined) continue;
      const passesWithoutMatch = () => passesWithoutCalls(assertion, path);
      for (const { patternPath, message, hint } of argumentErrors(args, {
        toolSchema,
        passesWithoutMatch,
        path: [],
        patternPath: [],
      })) {
        problems.add({
          ...(findAssertionSource(source, assertion.name, assertion.at)?.at(...path, "with", ...patternPath).span ??
            assertion.at),
          message: `the tool "${name}" ${message}`,
          ...(hint && { hint }),
        });
      }
    }
  }
}

/** Whether the assertion passes when no call matches. Of a list of calls, only the one at `path` counts. */
export function passesWithoutCalls(assertion: Assertion, [index]: Path): boolean {
  const value = typeof index === "number" ? (asList(assertion.value)[index] ?? null) : assertion.value;
  return checkAssertion({ ...assertion, value }, NO_CALLS)?.status === "passed";
}

/** Finds where an assertion's value is written, so that a message can point inside it. */
export function findAssertionSource(source: Located, name: string, at: Span): Located | undefined {
  return assertionEntriesIn(source)
    .map((entry) => entry.at(name))
    .find(({ isSet, span }) => isSet && span.file === at.file && span.line === at.line && span.column === at.column);
}

/** Where in a `with` pattern the check is. */
interface PatternContext {
  toolSchema: JsonObject;
  /** Whether the assertion passes when no call matches, in which case a typo in it would never be noticed. */
  passesWithoutMatch(): boolean;
  /** The path in the tool's arguments. */
  path: Path;
  /** The path in the pattern, which includes operators. */
  patternPath: Path;
  /** Inside `$equals`, where nothing is an operator. */
  isExact?: boolean;
}

interface ArgumentError {
  patternPath: Path;
  message: string;
  hint?: string;
}

function argumentErrors(pattern: Json, context: PatternContext): ArgumentError[] {
  if (!context.isExact && isObject(pattern) && isOperation(pattern))
    return Object.entries(pattern).flatMap(([key, operand]) => operatorErrors(key, operand, context));
  const parts = Array.isArray(pattern) ? [...pattern.entries()] : Object.entries(isObject(pattern) ? pattern : {});
  return [
    ...wrongType(typesOf(pattern), pattern, context),
    ...misspeltEnumValue(pattern, context),
    ...parts.flatMap(([key, part]) => childErrors(key, part, context)),
  ];
}

function childErrors(key: string | number, part: Json, parent: PatternContext): ArgumentError[] {
  const context = { ...parent, path: [...parent.path, key], patternPath: [...parent.patternPath, key] };
  return [...misspeltName(part, context), ...argumentErrors(part, context)];
}

function operatorErrors(key: string, operand: Json, parent: PatternContext): ArgumentError[] {
  if (!key.startsWith("$")) return childErrors(key, operand, parent);
  const context = { ...parent, patternPath: [...parent.patternPath, key] };
  if (key === "$equals") return argumentErrors(operand, { ...context, isExact: true });
  if (key === "$one_of") {
    const each = asList(operand).map((choice, index) =>
      argumentErrors(choice, { ...context, patternPath: [...context.patternPath, index] }),
    );
    // One choice that fits is enough.
    return each.every((errors) => errors.length > 0) ? each.flat() : [];
  }
  const types = typesMatchedBy(key, operand);
  return types ? wrongType(types, { [key]: operand }, context) : [];
}

function typesMatchedBy(operator: string, operand: Json): string[] | undefined {
  if (/^\$(gte?|lte?|between)$/.test(operator))
    return typeof asList(operand)[0] === "string" ? ["string"] : ["integer", "number"];
  return { $matches: ["string"], $contains: ["string", "array"], $length: ["string", "array"], $unordered: ["array"] }[
    operator
  ];
}

function wrongType(
  types: string[],
  pattern: Json,
  { toolSchema, path, patternPath, isExact }: PatternContext,
): ArgumentError[] {
  const allowed = path.length > 0 ? argumentSchemas(toolSchema, path).flatMap(typesAllowedBy) : [];
  if (allowed.length === 0 || types.some((type) => allowed.includes(type))) return [];
  const takes = [...new Set(allowed)].map((type) => TYPE_NAMES.get(type)).join(" or ");
  const shown = !isExact && isOperation(pattern) ? describePattern(pattern) : showValue(pattern);
  const needsQuotes = allowed.includes("string") && (types.includes("number") || types.includes("boolean"));
  const meant = isExact ? undefined : bareOperators(pattern)?.meant;
  const hint = needsQuotes ? "put the value in quotes" : meant && `for an operator, write ${meant}`;
  return [{ patternPath, message: `takes ${takes} as "${showPath(path)}", not ${shown}`, hint }];
}

// Models sometimes ignore a schema, so an assertion may forbid an undeclared name or value on purpose. The next two
// functions therefore reject only a near miss of a declared one.

function misspeltName(
  pattern: Json,
  { toolSchema, passesWithoutMatch, path, patternPath }: PatternContext,
): ArgumentError[] {
  const name = path.at(-1);
  if (typeof name !== "string" || (isObject(pattern) && "$exists" in pattern)) return [];
  const owners = argumentSchemas(toolSchema, path.slice(0, -1));
  if (owners.some((owner) => owner.additionalProperties || owner.patternProperties)) return [];
  const names = owners.flatMap(({ properties }) => (isObject(properties) ? Object.keys(properties) : []));
  const meant = !names.includes(name) && nearest(name, names);
  // Another part of the schema, such as a branch of an `allOf`, may declare it.
  if (!meant || JSON.stringify(toolSchema).includes(`${JSON.stringify(name)}:{`) || !passesWithoutMatch()) return [];
  const hint = `did you mean "${meant}"? To forbid an undeclared argument, use $exists: true`;
  return [{ patternPath, message: `has no argument "${showPath(path)}"`, hint }];
}

function misspeltEnumValue(
  value: Json,
  { toolSchema, passesWithoutMatch, path, patternPath, isExact }: PatternContext,
): ArgumentError[] {
  if (typeof value !== "string" || isExact) return [];
  const ofText = argumentSchemas(toolSchema, path).filter((schema) => typesAllowedBy(schema).includes("string"));
  if (!ofText.every((schema) => Array.isArray(schema.enum))) return [];
  const choices = ofText.flatMap((schema) => asList(schema.enum)).filter((choice) => typeof choice === "string");
  const meant = !choices.map(normalizeUnicode).includes(normalizeUnicode(value)) && nearest(value, choices);
  if (!meant || !passesWithoutMatch()) return [];
  const hint = `did you mean "${meant}"? To forbid a value outside the schema, use $equals`;
  return [{ patternPath, message: `does not take ${showValue(value)} as "${showPath(path)}"`, hint }];
}
