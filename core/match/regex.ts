import { RE2JS, RE2JSException } from "re2js";

const KEPT_EXPRESSIONS = 200;
const compiled = new Map<string, RE2JS>();

function compile(source: string): RE2JS {
  if (compiled.size > KEPT_EXPRESSIONS) compiled.clear();
  const expression = compiled.get(source) ?? RE2JS.compile(source.normalize());
  compiled.set(source, expression);
  return expression;
}

/** The first part of `text` that the expression matches. An accented letter is one character in both, however stored. */
export function findRegex(source: string, text: string): string | undefined {
  const matcher = compile(source).matcher(text.normalize());
  return matcher.find() ? (matcher.group() ?? "") : undefined;
}

/** Why `source` cannot be used, if it cannot. */
export function regexFault(source: unknown): string | undefined {
  if (typeof source !== "string" || source === "") return "must be a regular expression, written as text";
  // The slashes would be looked for as text, and an exclusion would then always hold.
  if (/^\/[^/]+\/[gims]{0,3}$/.test(source))
    return "is written between slashes: leave them out, use (?i) to ignore case, and write \\/ for a real slash";
  if (source.includes("\b"))
    return "holds a backspace, which is what \\b means in double quotes: use single quotes, or write \\\\b";
  try {
    compile(source);
    return undefined;
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    const advice = /\(\?<?[=!]|\\[1-9]/.test(source) ? " (RE2 has no lookaround and no backreferences)" : "";
    return `is not a valid RE2 expression: ${error.message.replace("error parsing regexp: ", "")}${advice}`;
  }
}
