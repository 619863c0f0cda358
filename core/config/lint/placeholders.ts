// Finds `{{…}}` that nothing fills in. It stays as written, so a check would look for the braces themselves.
import { distance } from "fastest-levenshtein";
import { isObject, type Json } from "../../util/json.ts";
import { lookUp, type Scope, solePlaceholder, unfilledIn } from "../../util/templates.ts";
import { nearest } from "../../util/text.ts";
import type { Finding } from "./finding.ts";

export interface TemplateUse {
  scope: Scope;
  /** The name of the scenario, since the text may come from defaults or a shared mock. */
  scenario: string;
  /** The text is compared with what the agent does. Any other text is sent to it, where braces may be the test. */
  isCompared: boolean;
  /** Whether an expression that reads no variable may be meant as it stands, as in a test of template injection. */
  mayBeLiteral(written: string): boolean;
}

const NAME = /[\p{L}_][\p{L}\p{M}\p{N}_]*/u;
/** A value and then an operator, a filter, a call or an index, as in `now + 30d`, `pin | upper` or `today()`. */
const EXPRESSION = /^[\p{L}\p{N}_.$]+(\s*[-+*/%|?]+\s*[\p{L}\p{N}_"'(]|\(.*\)|\[\d+\])/u;
/** Regular expressions such as `{{.*}}` and `{{\w+}}` look for braces on purpose. */
const REGEX_SYNTAX = /\\|\.[*+]|\][*+]|^\[/;

/** Lists the placeholders of a text that will not be filled in. */
export function placeholderFindings(template: string, use: TemplateUse): Finding[] {
  return unfilledIn(template, use.scope).flatMap((written) => unfilledFinding(written, use) ?? []);
}

function unfilledFinding(
  written: string,
  { scope, scenario, isCompared, mayBeLiteral }: TemplateUse,
): Finding | undefined {
  const inner = written.slice(2, -2).trim();
  if (REGEX_SYNTAX.test(inner)) return undefined;
  const finding = (problem: string, advice: string, isCertain: boolean) => ({
    message: `${written} ${problem}, so ${isCompared ? "nothing fills it in" : "it is sent with its braces"}`,
    hint: `${advice}${advice.endsWith("?") ? " If" : "; if"} you mean the braces, write '{{"{{"}}${written.slice(2)}'`,
    isCertain: isCertain && isCompared,
  });
  const name = solePlaceholder(written);
  const head = NAME.exec(inner)?.[0] ?? "";
  const readsVariable = inner.startsWith(head) && Object.hasOwn(scope.values, head);
  // A mock reads the call's arguments, which are not known yet.
  if (name && head === "args" && readsVariable && scope.values.args === null) return undefined;
  // A name may have hyphens, so `now-30d` is one, but it is meant as arithmetic.
  if (name ? readsVariable && /^-\d/.test(name.slice(head.length)) : EXPRESSION.test(inner)) {
    const advice = `write the value itself${head === "now" ? ", and set fixtures.now so that it stays right" : ""}`;
    return finding("is an expression, not a variable", advice, readsVariable || !mayBeLiteral(written));
  }
  const { meant, isTypo } = closestName(inner, scope);
  const advice = meant
    ? `did you mean {{${meant}}}?`
    : `the scenario "${scenario}" does not set it in fixtures.variables`;
  return finding("is not a variable", advice, isTypo);
}

/** Finds the variable or field that a name is closest to, and whether it is too close to be another name. */
function closestName(name: string, scope: Scope): { meant?: string; isTypo: boolean } {
  const unprefixed = name.replace(/^(fixtures\.)?(variables|vars|persona|fixtures|matrix)\./, "");
  if (lookUp(scope, unprefixed) !== undefined) return { meant: unprefixed, isTypo: true };
  const known = namesIn(scope.values, name.split(".").length);
  const typo = known.find((other) => isTypoOf(name, other));
  if (typo) return { meant: typo, isTypo: true };
  const [head = "", ...fields] = name.split(".");
  const owner = fields.length > 0 && Object.keys(scope.values).find((other) => isTypoOf(head, other));
  if (owner && owner !== head) return { meant: [owner, ...fields].join("."), isTypo: true };
  return { meant: nearest(name, known), isTypo: false };
}

/** Lists the names that a placeholder of up to `depth` parts can read. */
function namesIn(value: Json, depth: number): string[] {
  return Object.entries(depth > 0 && isObject(value) ? value : {}).flatMap(([key, item]) => [
    key,
    ...namesIn(item, depth - 1).map((field) => `${key}.${field}`),
  ]);
}

/**
 * Stricter than `nearest`, because it decides a refusal: `first_name` is not a typo of `last_name`, nor
 * `customer_name` of `customer`.
 */
function isTypoOf(typed: string, name: string): boolean {
  const [a = "", b = ""] = [typed, name].map((text) => text.toLowerCase().replace(/[\s$_-]/g, ""));
  const edits = distance(a, b);
  const isSwap = edits === 2 && [...a].sort().join("") === [...b].sort().join("");
  return edits === 0 || (Math.max(a.length, b.length) >= 3 && (edits === 1 || isSwap));
}

/** Finds a placeholder inside a variable's value that reads another variable. Inserted text is not filled again. */
export function nestedPlaceholderFindings(value: string, scope: Scope): Finding[] {
  return unfilledIn(value, { values: {} })
    .filter((written) => Object.hasOwn(scope.values, NAME.exec(written)?.[0] ?? ""))
    .map((written) => ({
      message: `${written} is inside a variable, so nothing fills it in`,
      hint: "write the value itself",
    }));
}

/** Finds `{name}` and `${NAME}`, which are other tools' placeholders. Only the config reads the environment. */
export function otherSyntaxFindings(template: string, scope: Scope, isInConfig: boolean): Finding[] {
  return [...template.matchAll(/(?<![{\\]|\\[pPx])(\$?)\{([A-Za-z_]\w*)\}(?!\})/g)].flatMap(
    ([written, sign, name = ""]) => {
      const message = `${written} is not filled in, so it is matched with its braces`;
      if (sign && isInConfig) return [];
      if (Object.hasOwn(scope.values, name)) return { message, hint: `for the variable, write {{${name}}}` };
      if (!sign || name !== name.toUpperCase()) return [];
      const hint = `only the config reads the environment: set a variable to ${written} under its defaults.fixtures.variables, and name that here`;
      return { message, hint };
    },
  );
}
