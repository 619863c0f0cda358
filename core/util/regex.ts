import { RE2JS, RE2JSException } from "re2js";

const CACHE_SIZE = 200;
/** The same few expressions are tested against every message of every trial, and compiling one is slow. */
const cache = new Map<string, RE2JS>();

function compile(source: string): RE2JS {
  if (cache.size > CACHE_SIZE) cache.clear();
  const expression = cache.get(source) ?? RE2JS.compile(source.normalize());
  cache.set(source, expression);
  return expression;
}

/** Whether an RE2 expression matches anywhere in `text`. Both are normalized, so accented letters always compare. */
export function matchesRegex(source: string, text: string): boolean {
  return compile(source).test(text.normalize());
}

/** Replaces every match of an RE2 expression. `replacement` may hold neither `$` nor a backslash. */
export function replaceMatches(source: string, text: string, replacement: string): string {
  return compile(source).matcher(text).replaceAll(replacement);
}

/** Returns what is wrong with a regular expression, or undefined if it is usable. */
export function regexError(source: unknown): string | undefined {
  if (typeof source !== "string" || source === "") return "must be a regular expression, written as text";
  // The slashes would be matched literally, so an assertion that excludes the expression would always pass.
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
