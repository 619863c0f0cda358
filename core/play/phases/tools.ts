import type { PendingCall } from "../../types/messages.ts";
import type { TurnRecord } from "../../types/trial.ts";
import { agentOf, currentTurn, endConversation, type Trial } from "../state.ts";
import { type Answered, answerCall } from "../tool-calls/answer.ts";
import { endAtMaxToolSteps, recordCall, TOO_MANY_TOOL_STEPS, type ToolCall } from "../tool-calls/record.ts";
import { agentHasEnded } from "./agent.ts";

/** Answers the next call that the agent waits for. */
export async function toolsPhase(trial: Trial): Promise<void> {
  const { state, scenario } = trial;
  const pending = state.pending[0] as PendingCall;
  const capped = state.toolSteps > scenario.maxToolSteps;
  const rejection = capped ? TOO_MANY_TOOL_STEPS : (pending.invalid ?? undeclared(trial, pending.name));
  const { call, delayMs } = rejection
    ? recordInvalidCall(trial, pending, rejection)
    : await answerOrRewind(trial, pending);
  state.answered.push({ id: pending.id, name: call.name, result: call.result, error: call.error });
  state.pending.shift();

  const record = state.turns.at(-1) as TurnRecord;
  const { timeout_seconds } = agentOf(trial).config;
  record.last_ms += delayMs;
  if (delayMs > 0 && record.last_ms >= timeout_seconds * 1000) {
    record.unfinished = true;
    state.agentFault = `The turn took longer than the agent's ${timeout_seconds} s, with the \`delay_ms\` of ${call.name}.`;
    endConversation(state, "no_answer_in_time");
    return;
  }

  if (state.pending.length > 0) return;
  if (agentHasEnded(state)) endConversation(state, "agent");
  else if (!capped) state.phase = "agent";
  else endAtMaxToolSteps(trial, currentTurn(state));
}

/** The error for a call to a tool that the agent does not declare. That is the model's mistake, not a missing mock. */
function undeclared(trial: Trial, name: string): string | undefined {
  const { tools } = agentOf(trial);
  return tools && !tools.some((tool) => tool.name === name) ? `there is no tool ${name}` : undefined;
}

function recordInvalidCall(trial: Trial, pending: PendingCall, error: string): Answered {
  const call: ToolCall = { name: pending.name, arguments: pending.arguments, origin: "invalid", error };
  recordCall(trial, call);
  return { call, delayMs: 0 };
}

/** Answers a call. If that fails it rewinds the mock, so that a retry does not get the next answer of a sequence. */
async function answerOrRewind(trial: Trial, pending: PendingCall): Promise<Answered> {
  const { mockVisits } = trial.state;
  try {
    return await answerCall(trial, pending);
  } catch (error) {
    trial.state.mockVisits = mockVisits;
    throw error;
  }
}
