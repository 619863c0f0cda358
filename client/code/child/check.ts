// Calls a `check` function, and reads its verdict.
import { setTimeout as sleep } from "node:timers/promises";
import type { CheckRequest, CheckResponse } from "../../../core/net/code-protocol.ts";
import { show } from "./errors.ts";
import { Misuse, type UserFunction } from "./function.ts";
import { stateFrom } from "./mock.ts";

/** How long a check's unfinished work is waited for, in case it holds an assertion that was not awaited. */
const LEFTOVER_MS = 1000;
const POLL_MS = 5;
const VERDICTS = "A check returns nothing, true, false, or { pass, reason, turn }.";

type Verdict = Omit<Extract<CheckResponse, { pass: boolean }>, "read_tool_calls">;

/** One call of a check. `readToolCalls` is kept apart, since it matters also when the function throws. */
export class CheckCall {
  readToolCalls = false;

  async run(check: UserFunction, { conversation, state, with: value, unknown }: CheckRequest): Promise<Verdict> {
    const view = { ...conversation, state: stateFrom(state) };
    Object.defineProperty(view, "tool_calls", {
      get: () => {
        this.readToolCalls = true;
        return conversation.tool_calls;
      },
    });
    for (const field of unknown?.fields ?? []) {
      const get = () => {
        throw new Misuse(`reads \`${field}\`, which ${unknown?.why}.`);
      };
      Object.defineProperty(view, field, { get, enumerable: false });
    }
    const busyBefore = process.getActiveResourcesInfo().length;
    const verdict = verdictOf(await check(view, value));
    const deadline = performance.now() + LEFTOVER_MS;
    const isBusy = () => process.getActiveResourcesInfo().length > busyBefore;
    while (verdict.pass && isBusy() && performance.now() < deadline) await sleep(POLL_MS, undefined, { ref: false });
    return verdict;
  }
}

/** Anything but a clear verdict is refused. A null from `match`, or `{ ok: false }`, must not count as a pass. */
function verdictOf(returned: unknown): Verdict {
  if (returned === undefined || typeof returned === "boolean") return { pass: returned ?? true };
  if (typeof returned === "object" && returned !== null) {
    // An arrow function gives back what Chai's or Vitest's `expect(…)` returned, which it does only if it held.
    if (Object.hasOwn(returned, "__flags")) return { pass: true };
    const { pass, reason, turn } = returned as Record<string, unknown>;
    if (typeof pass === "boolean") {
      return {
        pass,
        reason: reason === undefined || typeof reason === "string" ? reason : show(reason),
        turn: Number.isInteger(turn) ? Number(turn) : undefined,
      };
    }
  }
  throw new Misuse(`returned ${show(returned)}. ${VERDICTS}`);
}
