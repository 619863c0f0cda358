import type { PendingCall } from "../agents/agent-type.ts";
import { own } from "../json.ts";
import { fillText, fillValue } from "../language/templates.ts";
import { scopeOf } from "../suite/plan.ts";
import { agentHasEnded } from "./agent-phase.ts";
import { type Call, recordCall, signalOf } from "./signals.ts";
import { currentTurn, endConversation, type Trial } from "./state.ts";

type Answer = Omit<Call, "name" | "arguments">;

/** Answers the next call that the agent waits for. */
export function toolsPhase(trial: Trial): void {
  const { state, scenario } = trial;
  const call = state.pending[0] as PendingCall;
  const capped = state.toolSteps > scenario.maxToolSteps;
  const refusal = capped ? "not run: the turn has reached max_tool_steps" : call.invalid;
  const answer: Answer = refusal ? { origin: "invalid", error: refusal } : answerCall(trial, call);
  recordCall(trial, { name: call.name, arguments: call.arguments, ...answer });
  state.answered.push({ id: call.id, name: call.name, result: answer.result, error: answer.error });
  state.pending.shift();

  if (state.pending.length > 0) return;
  if (agentHasEnded(state)) endConversation(state, "agent");
  else if (!capped) state.phase = "agent";
  else
    endConversation(
      state,
      "max_tool_steps",
      `Turn ${currentTurn(state)} was stopped at max_tool_steps (${scenario.maxToolSteps}).`,
    );
}

function answerCall(trial: Trial, call: PendingCall): Answer {
  const mock = own(trial.scenario.mocks, call.name);
  const signal = signalOf(trial, call.name);
  if (!mock && (signal?.handoff || signal?.end)) return { origin: "signal", result: { ok: true } };
  if (!mock) return { origin: "blocked", error: `no mock answers ${call.name}` };
  const { values, spellings } = scopeOf(trial.scenario);
  const scope = { values: { ...values, args: call.arguments }, spellings };
  if (mock.error !== undefined) return { origin: "mocked", error: fillText(mock.error, scope) };
  return { origin: "mocked", result: fillValue(mock.returns ?? null, scope) };
}
