// The engine runs on a thread of its own. That keeps it apart from the caller's fake timers, mocked `fetch` and zod
// settings, and keeps its warnings, globals and open handles away from the caller.
import { SHARE_ENV, Worker } from "node:worker_threads";
import type { Diagnostic } from "../../core/types/diagnostic.ts";
import { TablereadError } from "./error.ts";

export interface SentOptions {
  json: string;
  /** The caller's working folder at the time of the call. */
  processCwd: string;
}

export type Call =
  { name: "run"; options: SentOptions } | { name: "grade"; options: SentOptions; conversation: string };
/** Without a `call`, it aborts the one with that id. */
export type ToThread = { id: number; call?: Call };
/** A result as JSON, what the user can fix, or a fault of Tableread's own. */
export type Outcome = { json: string } | { diagnostics: Diagnostic[] } | { error: unknown };
export type FromThread = { id: number; outcome: Outcome };

const THREAD_FILE = import.meta.url.endsWith(".ts") ? "./thread.ts" : "./library-thread.js";

const waiting = new Map<number, (outcome: Outcome) => void>();
let thread: Worker | undefined;
let lastId = 0;

/** Has the thread answer a call. After an abort it still waits, so that nothing is left running when it rejects. */
export async function callThread(call: Call, signal: AbortSignal | undefined): Promise<unknown> {
  signal?.throwIfAborted();
  thread ??= startThread();
  const [worker, id] = [thread, ++lastId];
  const abort = () => worker.postMessage({ id } satisfies ToThread);
  signal?.addEventListener("abort", abort);
  worker.ref();
  const outcome = await new Promise<Outcome>((resolve) => {
    waiting.set(id, resolve);
    worker.postMessage({ id, call } satisfies ToThread);
  });
  waiting.delete(id);
  // The thread is kept for the next call, but does not keep the process alive.
  if (waiting.size === 0) worker.unref();
  signal?.removeEventListener("abort", abort);
  signal?.throwIfAborted();
  if ("json" in outcome) return JSON.parse(outcome.json);
  throw "diagnostics" in outcome ? new TablereadError(outcome.diagnostics) : outcome.error;
}

function startThread(): Worker {
  // The caller's Node flags, such as `--input-type`, are not meant for it.
  const worker = new Worker(new URL(THREAD_FILE, import.meta.url), { execArgv: [], env: SHARE_ENV });
  let error: unknown = new Error("Tableread's thread ended unexpectedly.");
  worker.on("message", ({ id, outcome }: FromThread) => waiting.get(id)?.(outcome));
  worker.on("error", (cause) => {
    error = cause;
  });
  worker.on("exit", () => {
    thread = undefined;
    for (const settle of waiting.values()) settle({ error });
  });
  return worker;
}
