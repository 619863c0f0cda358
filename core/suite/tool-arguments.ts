import type { ToolDefinition } from "../agents/agent-type.ts";
import { toolsNamedBy } from "../assertions/index.ts";
import { asList, isObject, type Json, type JsonObject, own } from "../json.ts";
import type { Located } from "../language/located.ts";
import type { Problems } from "../language/problems.ts";
import { type Path, showPath, showValue } from "../matching/difference.ts";
import { isOperation } from "../matching/index.ts";
import type { Span } from "../result/diagnostic.ts";
import { allAssertions, type Scenario } from "./plan.ts";

const TYPES = new Map([
  ["string", "text"],
  ["integer", "a whole number"],
  ["number", "a number"],
  ["boolean", "true or false"],
  ["array", "a list"],
  ["object", "a map"],
  ["null", "null"],
]);

/** Reports each `with` value whose type no valid call could have. Whatever the schema leaves in doubt is let through. */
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
      for (const literal of literalsIn(args, [], [])) {
        const allowed = typesAt(root, literal.path, root, []);
        if (!allowed?.length || typesOf(literal.value).some((type) => allowed.includes(type))) continue;
        const takes = [...new Set(allowed)].map((type) => TYPES.get(type)).join(" or ");
        const needsQuotes = allowed.includes("string") && typeof literal.value !== "object";
        problems.add({
          ...(writtenAt(source, assertion.name, assertion.at)?.at(...path, "with", ...literal.written).span ??
            assertion.at),
          message: `the tool "${name}" takes ${takes} as "${showPath(literal.path)}", not ${showValue(literal.value)}`,
          ...(needsQuotes && { hint: "put the value in quotes" }),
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

interface Literal {
  value: Json;
  /** Its place in the arguments. */
  path: Path;
  /** Its place in the pattern, operators included. */
  written: Path;
}

/** The parts of a pattern that ask for a value of their own type. */
function literalsIn(value: Json, path: Path, written: Path, isExact = false): Literal[] {
  if (!isExact && isObject(value) && isOperation(value)) {
    const choices = Array.isArray(value.$one_of) ? value.$one_of : [];
    return [
      ...(value.$equals === undefined ? [] : literalsIn(value.$equals, path, [...written, "$equals"], true)),
      // One choice that fits is enough, so only a single choice is certain to be wrong.
      ...(choices.length === 1 ? literalsIn(choices[0] as Json, path, [...written, "$one_of", 0]) : []),
    ];
  }
  const parts: [string | number, Json][] = Array.isArray(value)
    ? [...value.entries()]
    : Object.entries(isObject(value) ? value : {});
  return [
    ...(path.length > 0 ? [{ value, path, written }] : []),
    ...parts.flatMap(([key, part]) => literalsIn(part, [...path, key], [...written, key], isExact)),
  ];
}

function typesOf(value: Json): string[] {
  if (value === null) return ["null"];
  if (Array.isArray(value)) return ["array"];
  return Number.isInteger(value) ? ["integer", "number"] : [typeof value];
}

/** Every type that the schema may allow at `path`, or undefined if any may be. `refs` were followed to get here. */
function typesAt(schema: Json | undefined, path: Path, root: JsonObject, refs: string[]): string[] | undefined {
  if (!isObject(schema)) return undefined;
  const within = (part: Json | undefined) => typesAt(part, path, root, refs);
  const ofAny = (choices: Json | undefined) => {
    const each = asList(choices).map(within);
    return each.length > 0 && each.every((types) => types !== undefined) ? each.flat() : undefined;
  };
  const { $ref } = schema;
  const isNewRef = typeof $ref === "string" && !refs.includes($ref);
  // Older drafts ignore what stands beside a `$ref`.
  const types = $ref
    ? isNewRef
      ? typesAt(resolve($ref, root), path, root, [...refs, $ref])
      : undefined
    : (ownTypes(schema, path, root) ??
      ofAny(schema.anyOf) ??
      ofAny(schema.oneOf) ??
      asList(schema.allOf).map(within).find(Boolean));
  const isNullable = path.length === 0 && (schema.nullable === true || schema.default === null);
  return types && isNullable ? [...types, "null"] : types;
}

function ownTypes(schema: JsonObject, [key, ...rest]: Path, root: JsonObject): string[] | undefined {
  const named = asList(schema.type).map(String);
  const stated = named.length > 0 && named.every((type) => TYPES.has(type)) ? named : undefined;
  if (key === undefined) return stated ?? (Array.isArray(schema.enum) ? schema.enum.flatMap(typesOf) : undefined);
  // Nothing lies inside a value of another type, as in the null branch of an optional object.
  if (stated && !stated.includes(typeof key === "number" ? "array" : "object")) return [];
  if (typeof key === "number") return typesAt(asList(schema.prefixItems)[key] ?? schema.items, rest, root, []);
  const declared = isObject(schema.properties) ? own(schema.properties, key) : undefined;
  return typesAt(declared ?? (schema.patternProperties ? undefined : schema.additionalProperties), rest, root, []);
}

function resolve(ref: string, root: JsonObject): Json | undefined {
  const [start, ...steps] = ref.split("/");
  if (start !== "#") return undefined;
  return steps.reduce<Json | undefined>(
    (part, step) => (isObject(part) ? own(part, step.replaceAll("~1", "/").replaceAll("~0", "~")) : undefined),
    root,
  );
}
