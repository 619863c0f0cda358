// The entry point of the library's thread. It answers the calls of thread-calls.ts, any number at once.
import { parentPort } from "node:worker_threads";
import { InvalidInput } from "../../core/types/diagnostic.ts";
import { ClientError } from "../types.ts";
import type { Call, FromThread, Outcome, ToThread } from "./thread-calls.ts";

// Nothing here may print, not even Node's warning that `node:sqlite` is experimental. These streams are the thread's
// own. Taking them with the Worker's `stdout` option instead would keep the process alive once they were written to.
for (const stream of [process.stdout, process.stderr]) stream.write = () => true;

const running = new Map<number, AbortController>();

parentPort?.on("message", async ({ id, call }: ToThread) => {
  if (!call) return running.get(id)?.abort();
  const controller = new AbortController();
  running.set(id, controller);
  const outcome = await outcomeOf(call, controller.signal);
  running.delete(id);
  parentPort?.postMessage({ id, outcome } satisfies FromThread);
});

async function outcomeOf(call: Call, signal: AbortSignal): Promise<Outcome> {
  try {
    const result =
      call.name === "run"
        ? await (await import("./run.ts")).runWithOptions(call.options, signal)
        : await (await import("./grade.ts")).gradeWithOptions(call.conversation, call.options, signal);
    return { json: JSON.stringify(result) };
  } catch (error) {
    if (error instanceof InvalidInput) return { diagnostics: error.diagnostics };
    return error instanceof ClientError ? { diagnostics: [{ message: error.message }] } : { error };
  }
}
