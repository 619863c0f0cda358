import type { CallerEntry } from "../result/transcript.ts";
import { currentTurn, endConversation, type Trial, type TrialState } from "./state.ts";

/** Has the caller say the script's next line, or ends the conversation. */
export function callerPhase({ state, scenario }: Trial): void {
  const step = scenario.script[state.step];
  if (!step) endConversation(state, "script");
  else if (currentTurn(state) >= scenario.maxTurns) {
    endConversation(state, "max_turns", `The conversation was stopped at max_turns (${scenario.maxTurns}).`);
  } else beginTurn(state, state.step++, { text: step.caller ?? "" });
}

function beginTurn(state: TrialState, step: number, message: Omit<CallerEntry, "role" | "turn">): void {
  const turn = currentTurn(state) + 1;
  state.turns.push({ turn, step, last_ms: 0 });
  state.transcript.push({ role: "caller", turn, ...message });
  state.toolSteps = 0;
  state.phase = "agent";
}
