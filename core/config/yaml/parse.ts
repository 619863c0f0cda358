import * as z from "zod";
import { YamlScalar } from "../../util/field-schemas.ts";
import { isObject } from "../../util/json.ts";
import { nearest } from "../../util/text.ts";
import { type Problems, suggest } from "../problems.ts";
import type { Located } from "./located.ts";

type Path = (string | number)[];
type Issue = z.core.$ZodIssue;

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  tuple: "a list",
  object: "a map",
  record: "a map",
};

/**
 * Validates located data against a schema, and reports each mistake at its line. Returns undefined if it is invalid.
 * A schema's own messages must continue a sentence that starts with the key, as in "must be a URL".
 * No mistake is reported for a value that `isUnresolved`, such as a `${VARIABLE}` that has not been filled in.
 */
export function parseAt<T>(
  schema: z.ZodType<T>,
  data: Located,
  problems: Problems,
  isUnresolved?: (value: unknown) => boolean,
): T | undefined {
  // An issue does not say which keys are allowed, but the error map sees the schema. It saves them by `issue.keys`.
  const knownKeys = new Map<string[], string[]>();
  const parsed = schema.safeParse(data.value, {
    error(issue) {
      if (issue.code === "unrecognized_keys" && issue.inst instanceof z.ZodObject)
        knownKeys.set(issue.keys, Object.keys(issue.inst.shape));
      return defaultMessage(issue);
    },
  });
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.flatMap((issue) => flattenUnions(issue, []));
  const mapsWithUnknownKeys = new Set(
    issues.filter((issue) => issue.code === "unrecognized_keys").map((issue) => issue.path.join("\n")),
  );
  for (const issue of issues) {
    const path = issue.path as Path;
    const where = data.at(...path);
    // A misspelt key also leaves its map incomplete, which is the same mistake.
    const incomplete = where.value === undefined ? path.slice(0, -1) : issue.code === "custom" ? path : undefined;
    if (incomplete && mapsWithUnknownKeys.has(incomplete.join("\n"))) continue;
    if (isUnresolved?.(where.value)) continue;
    if (issue.code === "unrecognized_keys") {
      const known = knownKeys.get(issue.keys) ?? [];
      for (const key of issue.keys)
        problems.at(where.at(key), `unknown key ${JSON.stringify(key)}`, keyHint(key.trim(), known));
    } else {
      problems.at(where, ...describeIssue(issue, where));
    }
  }
  return undefined;
}

/** Words an issue for which the schema has no message of its own. */
function defaultMessage(issue: z.core.$ZodRawIssue): string {
  if (issue.code === "too_small") {
    if (issue.origin === "number") return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
    return Number(issue.minimum) === 1 ? "must not be empty" : `needs at least ${issue.minimum} items`;
  }
  if (issue.code === "too_big" && issue.origin === "number") return `must be at most ${issue.maximum}`;
  const zodMessage = z.config().localeError?.(issue);
  return typeof zodMessage === "string" ? `is not valid: ${zodMessage}` : "is not valid";
}

/** Replaces a union's issue with the issues of the branch that the user most likely meant. */
function flattenUnions(issue: Issue, prefix: PropertyKey[]): Issue[] {
  const path = [...prefix, ...issue.path];
  if (issue.code !== "invalid_union" || issue.errors.length === 0) return [{ ...issue, path }];
  const branches = issue.errors.map((branch) => branch.flatMap((inner) => flattenUnions(inner, path)));
  const atRoot = (inner: Issue) => inner.path.length === path.length;
  const rightKind = branches.filter((branch) => !branch.some((inner) => atRoot(inner) && expectation(inner)));
  const [best] = rightKind.sort((a, b) => a.length - b.length);
  if (best) return best;
  // For "an enum value, or a list of them", report the wrong value, so that the closest one is suggested.
  const [choice, ...others] = branches.flat().filter((inner) => inner.code === "invalid_value" && atRoot(inner));
  const orList = branches.flat().some((inner) => inner.code === "invalid_type" && inner.expected === "array");
  if (choice && others.length === 0 && orList && branches.length === 2) return [choice];
  const expected = new Set(
    branches
      .flat()
      .filter(atRoot)
      .flatMap((inner) => expectation(inner) ?? []),
  );
  return [{ code: "invalid_type", expected: [...expected].join(" or "), path, message: "" }];
}

/** Describes the type or the values that an issue expected, if it is about either. */
function expectation(issue: Issue): string | undefined {
  if (issue.code === "invalid_type") return TYPE_NAMES[issue.expected] ?? issue.expected;
  if (issue.code === "invalid_value") return issue.values.map((value) => JSON.stringify(value)).join(" or ");
  return undefined;
}

function describeIssue(issue: Issue, where: Located): [message: string, hint?: string] {
  const key = issue.path.findLast((part) => typeof part === "string");
  const named = key ? `"${key}"` : "this";
  const subject = typeof issue.path.at(-1) === "number" ? `an item of ${named}` : named;
  const { value } = where;
  if (value === undefined && issue.code !== "custom") return [`${subject} is missing`];
  if (issue.code === "invalid_value" && typeof value === "string")
    return [`${subject} cannot be ${JSON.stringify(value)}`, suggest(value, issue.values.map(String))];
  const expected = expectation(issue);
  if (expected) return [`${subject} must be ${expected}, not ${kindOf(value)}`, typeHint(issue, where)];
  const { message } = issue.code === "invalid_key" ? (issue.issues[0] ?? issue) : issue;
  return [`${subject} ${message}`];
}

/** No real key has a space or a capital, so one that does is probably a sentence that YAML split at a colon. */
function keyHint(unknown: string, known: string[]): string | undefined {
  if (unknown === "with" && known.includes("check"))
    return 'it goes inside the assertion, as in "check: { run: ./checks.ts#total, with: 40 }"';
  const isProse = /\w \w/.test(unknown) || (/^\p{Lu}/u.test(unknown) && !nearest(unknown, known));
  return isProse ? 'if this is text with ": " or "," in it, put it in quotes' : suggest(unknown, known);
}

function typeHint(issue: Issue, where: Located): string | undefined {
  if (issue.code !== "invalid_type") return undefined;
  if (issue.expected === "array") return 'start each item on its own line with "- ", or write [a, b]';
  if (issue.expected === "string" && (where.isMap || where.isList)) return "if this is text, put it in quotes";
  return undefined;
}

function kindOf(value: unknown): string {
  if (value === null) return "empty";
  if (value instanceof YamlScalar) return value.spelling;
  if (typeof value === "string") return value.length <= 20 ? `the text ${JSON.stringify(value)}` : "text";
  return Array.isArray(value) ? "a list" : isObject(value) ? "a map" : String(value);
}
