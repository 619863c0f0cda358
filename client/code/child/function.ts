// Loads one of the user's functions.
import { registerHooks } from "node:module";
import { join } from "node:path";
import { createJiti } from "jiti/static";
import type { Json } from "../../../core/util/json.ts";
import { LIMITS, megabytes } from "../../../core/util/limits.ts";
import { loaderOptions, TYPESCRIPT } from "../loader.ts";
import type { Target } from "../messages.ts";
import { show } from "./errors.ts";

export type UserFunction = (...args: unknown[]) => unknown;

/** A function did not keep to what is asked of it. The message follows the function's name. */
export class Misuse extends Error {}

// jiti leaves JavaScript's ES modules to Node, which would load a second copy of any TypeScript file that they import.
// Refused here, such a module falls back to jiti, so that a check and the agent share one copy.
registerHooks({
  resolve(specifier, context, next) {
    const resolved = next(specifier, context);
    const isFromJavaScript = /\.m?js$/.test(context.parentURL ?? "") && !context.parentURL?.includes("/node_modules/");
    if (isFromJavaScript && TYPESCRIPT.test(resolved.url) && context.conditions.includes("import"))
      throw new Error(`${specifier} is TypeScript, so import it at the top of the file, and not with import()`);
    return resolved;
  },
});

const modules = new Map<string, Promise<Record<string, unknown>>>();

/** `cache` is a folder in which the run's processes share what they have compiled. */
export async function loadFunction({ file, name }: Target, root: string, cache: string): Promise<UserFunction> {
  const path = join(root, file);
  const loading = modules.get(path) ?? createJiti(path, { ...loaderOptions(path), fsCache: cache }).import(path);
  modules.set(path, loading);
  const exported = (await loading)[name];
  if (typeof exported === "function") return exported as UserFunction;
  throw new Misuse(exported === undefined ? "is not exported." : `is not a function. It is ${show(exported)}.`);
}

/** What a function returned, as JSON would carry it. Values that JSON would silently empty are refused. */
export function asJson(returned: unknown): Json {
  const text = JSON.stringify(returned ?? null, (key, value) => {
    const isLost = typeof value === "object" && value !== null && !Array.isArray(value) && isOpaque(value);
    if (!isLost && typeof value !== "bigint") return value;
    const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
    throw new Misuse(`returned a value of the type ${kind}${key && ` in "${key}"`}, which JSON cannot hold.`);
  });
  if (text === undefined) throw new Misuse(`returned ${show(returned)}, which JSON cannot hold.`);
  if (Buffer.byteLength(text) > LIMITS.answerBytes)
    throw new Misuse(`returned more than the limit of ${megabytes(LIMITS.answerBytes)}.`);
  return JSON.parse(text);
}

/** A Map, a Set, a stream, a Response, or a promise that was not awaited. */
function isOpaque(value: object): boolean {
  return (
    Symbol.iterator in value || Symbol.asyncIterator in value || value instanceof Promise || value instanceof Response
  );
}
