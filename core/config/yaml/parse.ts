import type * as z from "zod";
import { YamlScalar } from "../../util/field-schemas.ts";
import { isObject } from "../../util/json.ts";
import { nearest } from "../../util/text.ts";
import type { Located } from "./located.ts";
import { type Problems, suggest } from "./problems.ts";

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

/** An unknown key's issue does not say which keys are known, so they travel in its message. */
const keepKnownKeys: z.core.$ZodErrorMap = (issue) =>
  issue.code === "unrecognized_keys"
    ? Object.keys((issue.inst as z.ZodObject | undefined)?.shape ?? {}).join(" ")
    : undefined;

/** Parses located data, and reports each issue at its line. `excused` values are ones that are not known yet. */
export function parseAt<T>(
  schema: z.ZodType<T>,
  data: Located,
  problems: Problems,
  excused?: (value: unknown) => boolean,
): T | undefined {
  const parsed = schema.safeParse(data.value, { error: keepKnownKeys });
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.flatMap((issue) => likeliest(issue, []));
  const misspelt = new Set(
    issues.filter((issue) => issue.code === "unrecognized_keys").map((issue) => issue.path.join("\n")),
  );
  for (const issue of issues) {
    const path = issue.path as Path;
    const where = data.at(...path);
    // A misspelt key also leaves its map incomplete, which is the same mistake.
    const incomplete = where.value === undefined ? path.slice(0, -1) : issue.code === "custom" ? path : undefined;
    if (incomplete && misspelt.has(incomplete.join("\n"))) continue;
    if (!excused?.(where.value)) report(issue, where, problems);
  }
  return undefined;
}

/** Of a union's branches, the issues of the one that the writer most likely meant. */
function likeliest(issue: Issue, prefix: PropertyKey[]): Issue[] {
  const path = [...prefix, ...issue.path];
  if (issue.code !== "invalid_union" || issue.errors.length === 0) return [{ ...issue, path }];
  const branches = issue.errors.map((branch) => branch.flatMap((inner) => likeliest(inner, path)));
  const atRoot = (inner: Issue) => inner.path.length === path.length;
  const rightKind = branches.filter((branch) => !branch.some((inner) => atRoot(inner) && expectation(inner)));
  const [best] = rightKind.sort((a, b) => a.length - b.length);
  if (best) return best;
  // Where one choice may stand for a list of them, a wrong one deserves the nearest choice.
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

function expectation(issue: Issue): string | undefined {
  if (issue.code === "invalid_type") return TYPE_NAMES[issue.expected] ?? issue.expected;
  if (issue.code === "invalid_value") return issue.values.map((value) => JSON.stringify(value)).join(" or ");
  return undefined;
}

function report(issue: Issue, where: Located, problems: Problems): void {
  const key = issue.path.findLast((part) => typeof part === "string");
  const named = key ? `"${key}"` : "this";
  const subject = typeof issue.path.at(-1) === "number" ? `an item of ${named}` : named;
  if (issue.code === "unrecognized_keys") {
    for (const unknown of issue.keys) {
      const hint = keyHint(unknown.trim(), issue.message.split(" "));
      problems.at(where.at(unknown), `unknown key ${JSON.stringify(unknown)}`, hint);
    }
  } else if (where.value === undefined && issue.code !== "custom") {
    problems.at(where, `${subject} is missing`);
  } else if (issue.code === "invalid_value" && typeof where.value === "string") {
    problems.at(
      where,
      `${subject} cannot be ${JSON.stringify(where.value)}`,
      suggest(where.value, issue.values.map(String)),
    );
  } else if (expectation(issue)) {
    problems.at(where, `${subject} must be ${expectation(issue)}, not ${kindOf(where.value)}`, typeHint(issue, where));
  } else {
    const message = complaint(issue);
    problems.at(
      where,
      /^(must|is|holds|needs|cannot|has|takes) /.test(message) ? `${subject} ${message}` : `${subject}: ${message}`,
    );
  }
}

/** No key has a space or a capital, so one that does is likely the start of a sentence that YAML took apart. */
function keyHint(unknown: string, known: string[]): string | undefined {
  const isProse = /\w \w/.test(unknown) || (/^\p{Lu}/u.test(unknown) && !nearest(unknown, known));
  return isProse ? 'if this is text with ": " or "," in it, put it in quotes' : suggest(unknown, known);
}

function typeHint(issue: Issue, where: Located): string | undefined {
  if (issue.code !== "invalid_type") return undefined;
  if (issue.expected === "array") return 'start each item on its own line with "- ", or write [a, b]';
  if (issue.expected === "string" && (where.isMap || where.isList)) return "if this is text, put it in quotes";
  return undefined;
}

function complaint(issue: Issue): string {
  if (issue.code === "invalid_key") return issue.issues[0]?.message ?? issue.message;
  if (issue.code === "too_small" && issue.message.startsWith("Too small")) {
    if (issue.origin !== "number")
      return Number(issue.minimum) === 1 ? "must not be empty" : `needs at least ${issue.minimum} items`;
    return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
  }
  if (issue.code === "too_big" && issue.origin === "number") return `must be at most ${issue.maximum}`;
  return issue.message;
}

function kindOf(value: unknown): string {
  if (value === null) return "empty";
  if (value instanceof YamlScalar) return value.spelling;
  if (typeof value === "string") return value.length <= 20 ? `the text ${JSON.stringify(value)}` : "text";
  return Array.isArray(value) ? "a list" : isObject(value) ? "a map" : String(value);
}
