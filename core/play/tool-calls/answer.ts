import { evaluateMock, type MockCallContext } from "../../tools/evaluate.ts";
import { callLive } from "../../tools/live/index.ts";
import { EVERY_TOOL } from "../../tools/mock.ts";
import { entriesOf } from "../../types/transcript.ts";
import { type Json, own } from "../../util/json.ts";
import { seededRandom } from "../../util/random.ts";
import { scopeOf } from "../plan.ts";
import type { Trial } from "../state.ts";
import { traced } from "../trace.ts";
import { callCodeMock } from "./code-mock.ts";
import type { ToolCall } from "./record.ts";
import { recordCall, signalOf } from "./record.ts";

type CallRequest = Pick<ToolCall, "name" | "arguments">;

export interface Answered {
  call: ToolCall;
  delayMs: number;
}

/**
 * Answers a tool call from the trial's mocks and records it, or throws the `Fault` of a live mock or a function.
 * Calls may overlap: each takes its place in a sequence before anything is awaited.
 */
export async function answerCall(
  trial: Trial,
  { name, arguments: args }: CallRequest,
  record = recordCall,
): Promise<Answered> {
  const { scenario, state, io } = trial;
  const finish = (answer: Omit<ToolCall, keyof CallRequest>, delayMs = 0) => {
    const call = { name, arguments: args, ...answer };
    record(trial, call);
    return { call, delayMs };
  };
  const signal = signalOf(trial, name);
  const needsNoMock = signal?.handoff || signal?.end;
  const mock = own(scenario.mocks, name) ?? (needsNoMock ? undefined : own(scenario.mocks, EVERY_TOOL));
  if (!mock && needsNoMock) return finish({ origin: "signal", result: { ok: true } });
  if (!mock) return finish({ origin: "blocked", error: `no mock answers ${name}` });

  const { outcome, delayMs, shared } = evaluateMock(mock, situationOf(trial, args), JSON.stringify(name));
  if ("unmatched" in outcome) {
    const { unmatched } = outcome;
    return finish({ origin: "blocked", unmatched, error: `no mock answers ${name}: no ${unmatched} matches the call` });
  }
  const named = shared === undefined ? {} : { mock: shared };
  if (delayMs === 0 && !("live" in outcome || "run" in outcome))
    return finish({ origin: "mocked", ...outcome, ...named });
  const answer = await traced(trial, { kind: "tool", name }, async () => {
    if (delayMs > 0) await io.sleep(delayMs);
    if ("run" in outcome) return callCodeMock(trial, outcome.run, name, args);
    return "live" in outcome
      ? callLive(outcome.live, { name, arguments: args, trialId: state.conversationId }, io)
      : outcome;
  });
  return finish({ origin: "live" in outcome ? "live" : "mocked", ...answer, ...named }, delayMs);
}

function situationOf({ state, scenario, plan, seed }: Trial, args: Json): MockCallContext {
  return {
    arguments: args,
    scope: scopeOf(scenario),
    store: plan.mocks ?? { files: {}, live: {} },
    hasSucceeded: (tool) =>
      entriesOf(state.transcript, "tool").some((call) => call.name === tool && call.error === undefined),
    visit(place) {
      const before = own(state.mockVisits, place) ?? 0;
      state.mockVisits = { ...state.mockVisits, [place]: before + 1 };
      return before;
    },
    draw: (place, visit) => seededRandom(seed, "mock", place, visit)(),
  };
}
