import { checkAssertion, type Evidence, toolsNamedBy } from "../../grade/assertions/index.ts";
import { type Path, showPath, showValue } from "../../match/difference.ts";
import { describePattern, isOperation } from "../../match/index.ts";
import { allAssertions, type Scenario } from "../../play/plan.ts";
import type { Span } from "../../types/diagnostic.ts";
import type { ToolDefinition } from "../../types/messages.ts";
import { asList, isObject, type Json, type JsonObject } from "../../util/json.ts";
import { composed, nearest } from "../../util/text.ts";
import type { Located } from "../yaml/located.ts";
import type { Problems } from "../yaml/problems.ts";
import { argumentSchemas, TYPES, typesAllowedBy, typesOf } from "./argument-schemas.ts";

const NO_CALLS: Evidence = {
  transcript: [],
  turns: [],
  capabilities: ["tool_calls"],
  endedBy: "script",
  onPhone: false,
};

/** Reports each part of a `with` that no valid call could match. Whatever the schema leaves in doubt is let through. */
export function checkToolArguments(
  scenario: Scenario,
  source: Located,
  tools: ToolDefinition[] | undefined,
  problems: Problems,
): void {
  for (const assertion of allAssertions(scenario)) {
    for (const { name, with: args, path = [] } of toolsNamedBy(assertion)) {
      const root = tools?.find((tool) => tool.name === name)?.parameters;
      if (!root || args === undefined) continue;
      const forbids = () => checkAssertion(assertion, NO_CALLS)?.status === "passed";
      for (const { written, message, hint } of faultsIn(args, { root, forbids, path: [], written: [] })) {
        problems.add({
          ...(writtenAt(source, assertion.name, assertion.at)?.at(...path, "with", ...written).span ?? assertion.at),
          message: `the tool "${name}" ${message}`,
          ...(hint && { hint }),
        });
      }
    }
  }
}

function writtenAt(source: Located, name: string, at: Span): Located | undefined {
  const steps = source.at("script").items();
  return [source.at("assertions"), ...steps.map((step) => step.at("expect"))]
    .flatMap((list) => (list.isList ? list.items() : [list]))
    .map((entry) => entry.at(name))
    .find(({ isSet, span }) => isSet && span.file === at.file && span.line === at.line && span.column === at.column);
}

interface Place {
  root: JsonObject;
  /** Whether the assertion holds when no call matches, so that a slip in it would never show. */
  forbids(): boolean;
  /** In the arguments. */
  path: Path;
  /** In the pattern, operators included. */
  written: Path;
  /** Inside `$equals`, where nothing is an operator. */
  isExact?: boolean;
}

interface Fault {
  written: Path;
  message: string;
  hint?: string;
}

function faultsIn(pattern: Json, place: Place): Fault[] {
  if (!place.isExact && isObject(pattern) && isOperation(pattern))
    return Object.entries(pattern).flatMap(([key, operand]) => operatorFaults(key, operand, place));
  const parts = Array.isArray(pattern) ? [...pattern.entries()] : Object.entries(isObject(pattern) ? pattern : {});
  return [
    ...wrongType(typesOf(pattern), pattern, place),
    ...misspeltChoice(pattern, place),
    ...parts.flatMap(([key, part]) => partFaults(key, part, place)),
  ];
}

function partFaults(key: string | number, part: Json, parent: Place): Fault[] {
  const place = { ...parent, path: [...parent.path, key], written: [...parent.written, key] };
  return [...misspeltName(part, place), ...faultsIn(part, place)];
}

function operatorFaults(key: string, operand: Json, parent: Place): Fault[] {
  if (!key.startsWith("$")) return partFaults(key, operand, parent);
  const place = { ...parent, written: [...parent.written, key] };
  if (key === "$equals") return faultsIn(operand, { ...place, isExact: true });
  if (key === "$one_of") {
    const each = asList(operand).map((choice, index) =>
      faultsIn(choice, { ...place, written: [...place.written, index] }),
    );
    // One choice that fits is enough.
    return each.every((faults) => faults.length > 0) ? each.flat() : [];
  }
  const types = typesMatchedBy(key, operand);
  return types ? wrongType(types, { [key]: operand }, place) : [];
}

function typesMatchedBy(operator: string, operand: Json): string[] | undefined {
  if (/^\$(gte?|lte?|between)$/.test(operator))
    return typeof asList(operand)[0] === "string" ? ["string"] : ["integer", "number"];
  return { $matches: ["string"], $contains: ["string", "array"], $length: ["string", "array"], $unordered: ["array"] }[
    operator
  ];
}

function wrongType(types: string[], pattern: Json, { root, path, written, isExact }: Place): Fault[] {
  const allowed = path.length > 0 ? argumentSchemas(root, path).flatMap(typesAllowedBy) : [];
  if (allowed.length === 0 || types.some((type) => allowed.includes(type))) return [];
  const takes = [...new Set(allowed)].map((type) => TYPES.get(type)).join(" or ");
  const shown = !isExact && isOperation(pattern) ? describePattern(pattern) : showValue(pattern);
  const needsQuotes = allowed.includes("string") && (types.includes("number") || types.includes("boolean"));
  const hint = needsQuotes ? "put the value in quotes" : undefined;
  return [{ written, message: `takes ${takes} as "${showPath(path)}", not ${shown}`, hint }];
}

// Models do break schemas, so a name or a value outside one may be forbidden on purpose. Only a near miss is refused.

function misspeltName(pattern: Json, { root, forbids, path, written }: Place): Fault[] {
  const name = path.at(-1);
  if (typeof name !== "string" || (isObject(pattern) && "$exists" in pattern)) return [];
  const owners = argumentSchemas(root, path.slice(0, -1));
  if (owners.some((owner) => owner.additionalProperties || owner.patternProperties)) return [];
  const names = owners.flatMap(({ properties }) => (isObject(properties) ? Object.keys(properties) : []));
  const meant = !names.includes(name) && nearest(name, names);
  // Another part of the schema, such as a branch of an `allOf`, may declare it.
  if (!meant || JSON.stringify(root).includes(`${JSON.stringify(name)}:{`) || !forbids()) return [];
  const hint = `did you mean "${meant}"? To forbid an undeclared argument, use $exists: true`;
  return [{ written, message: `has no argument "${showPath(path)}"`, hint }];
}

function misspeltChoice(value: Json, { root, forbids, path, written, isExact }: Place): Fault[] {
  if (typeof value !== "string" || isExact) return [];
  const ofText = argumentSchemas(root, path).filter((schema) => typesAllowedBy(schema).includes("string"));
  if (!ofText.every((schema) => Array.isArray(schema.enum))) return [];
  const choices = ofText.flatMap((schema) => asList(schema.enum)).filter((choice) => typeof choice === "string");
  const meant = !choices.map(composed).includes(composed(value)) && nearest(value, choices);
  if (!meant || !forbids()) return [];
  const hint = `did you mean "${meant}"? To forbid a value outside the schema, use $equals`;
  return [{ written, message: `does not take ${showValue(value)} as "${showPath(path)}"`, hint }];
}
