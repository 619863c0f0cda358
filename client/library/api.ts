// The library's functions. This file and those that it imports run on the caller's thread, and must load on any Node.
import type { RunResult } from "../../core/types/run.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import { TablereadError } from "./error.ts";
import { problemAt } from "./places.ts";
import { isPlainObject, problemsInData } from "./plain-data.ts";
import { callThread, type SentOptions } from "./thread-calls.ts";
import type { ChatMessage, CommonOptions, GradeOptions, GradeResult, RunOptions } from "./types.ts";

/**
 * Plays scenarios against an agent, and returns the result that `tableread run --json` writes. A scenario that fails
 * is not an exception, so check that `verdict` is `"passed"`.
 *
 * @throws {TablereadError} If there is no result.
 * @example
 * const result = await run({ tags: ["smoke"] });
 * expect(result.verdict).toBe("passed");
 */
export async function run(options: RunOptions = {}): Promise<RunResult> {
  checkNodeVersion();
  return (await callThread({ name: "run", options: optionsToSend(options) }, options.signal)) as RunResult;
}

/**
 * Checks a conversation that has already taken place: a list of messages, or a trial of a result. A check that fails
 * is not an exception, so check that `status` is `"passed"`.
 *
 * @throws {TablereadError} If the conversation or the options cannot be read.
 * @example
 * const { status } = await grade(messages, { assertions: [{ tool_called: "find_order" }] });
 */
export async function grade(
  conversation: readonly ChatMessage[] | TrialResult,
  options: GradeOptions,
): Promise<GradeResult> {
  checkNodeVersion();
  const call = { name: "grade", options: optionsToSend(options), conversation: jsonOf(conversation) } as const;
  return (await callThread(call, options.signal)) as GradeResult;
}

function checkNodeVersion(): void {
  const { node } = process.versions;
  const [major = 0, minor = 0] = node.split(".").map(Number);
  if (major > 22 || (major === 22 && minor >= 19)) return;
  const message = `Tableread needs Node 22.19 or later, and this is Node ${node}.`;
  throw new TablereadError([{ message, hint: "install Node 24 from https://nodejs.org/en/download" }]);
}

/** The options as plain data, with this process's folder and variables. An option that is undefined is not given. */
function optionsToSend(options: CommonOptions): SentOptions {
  if (!isPlainObject(options)) throw new TablereadError([problemAt([], "this must be an object")]);
  const { signal, env = {}, ...rest } = options;
  const given = withoutUndefined(rest);
  const problems = Object.entries(given).flatMap(([key, value]) => problemsInData(value, [key]));
  if (signal !== undefined && typeof signal?.addEventListener !== "function")
    problems.push(problemAt(["signal"], "this must be an AbortSignal"));
  if (typeof env !== "object" || Array.isArray(env)) problems.push(problemAt(["env"], "this must be an object"));
  const variables = withoutUndefined({ ...process.env, ...env });
  problems.push(...problemsInData(variables, ["env"]));
  if (problems.length > 0) throw new TablereadError(problems);
  return { json: JSON.stringify({ ...given, env: variables }), processCwd: process.cwd() };
}

function withoutUndefined(values: object): Record<string, unknown> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
}

/** A conversation is read as it would be logged, since an SDK's messages have undefined fields and dates. */
function jsonOf(conversation: unknown): string {
  try {
    return JSON.stringify(conversation) ?? "null";
  } catch (error) {
    const message = `this cannot be written as JSON: ${(error as Error).message}`;
    throw new TablereadError([problemAt(["conversation"], message)]);
  }
}
