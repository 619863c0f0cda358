import type { ToolSignal } from "../../agents/config.ts";
import { type AgentState, type Entry, entriesOf, type ToolEntry } from "../../types/transcript.ts";
import { asText, type Json, mapStrings, own } from "../../util/json.ts";
import { selectAll } from "../../util/json-path.ts";
import { agentOf, currentTurn, endConversation, type Trial } from "../state.ts";

export type ToolCall = Omit<ToolEntry, "role" | "turn">;

export function signalOf(trial: Trial, tool: string): ToolSignal | undefined {
  return own(agentOf(trial).config.signals, tool);
}

/** Adds a call to the transcript and, if it succeeded, the outcome, handoff or variables that it signals. */
export function recordCall(trial: Trial, call: ToolCall): void {
  const { state } = trial;
  const turn = currentTurn(state);
  state.transcript.push({ role: "tool", turn, ...call });
  const signal = call.error === undefined ? signalOf(trial, call.name) : undefined;
  if (signal) state.transcript.push({ role: "state", turn, ...stateFromSignal(signal, call.arguments) });
}

/** Records a call before this turn's first entry that `isLater`, or else last. Returns the entries that it added. */
export function recordCallBefore(trial: Trial, call: ToolCall, isLater: (entry: Entry) => boolean): Entry[] {
  const { state } = trial;
  const end = state.transcript.length;
  const place = state.transcript.findIndex((entry) => entry.turn === currentTurn(state) && isLater(entry));
  recordCall(trial, call);
  const entries = state.transcript.splice(end);
  state.transcript.splice(place < 0 ? end : place, 0, ...entries);
  // They may have been inserted among entries that were already counted against the size limit.
  if (place >= 0) state.measured = undefined;
  return entries;
}

/** Removes what a call signalled, once it turns out to have failed. */
export function withdrawSignal(trial: Trial, call: ToolEntry): void {
  const { transcript } = trial.state;
  if (signalOf(trial, call.name)) transcript.splice(transcript.indexOf(call) + 1, 1);
}

export function hasHandoff({ state }: Trial, target: AgentState["handoff"]): boolean {
  return entriesOf(state.transcript, "state").some(
    ({ turn, handoff }) => turn === currentTurn(state) && handoff !== undefined && handoff === target,
  );
}

/** Records a handoff, unless this turn has it already from another source. */
export function recordHandoff(trial: Trial, handoff: string): void {
  const { state } = trial;
  if (!hasHandoff(trial, handoff)) state.transcript.push({ role: "state", turn: currentTurn(state), handoff });
}

export const TOO_MANY_TOOL_STEPS = "not run: the turn has reached max_tool_steps";

export function endAtMaxToolSteps({ state, scenario }: Trial, turn: number): void {
  const message = `Turn ${turn} was stopped at max_tool_steps (${scenario.maxToolSteps}).`;
  endConversation(state, "max_tool_steps", { kind: "max_tool_steps", message, turn });
}

function stateFromSignal(signal: ToolSignal, args: Json): AgentState {
  const read = (value: Json | undefined): Json | undefined =>
    mapStrings(value, (text) => (/^\$([.[]|$)/.test(text) ? selectAll(args, text)[0] : text));
  const readText = (value: string | undefined) => {
    const found = read(value) ?? undefined;
    return found === undefined ? undefined : asText(found);
  };
  const variables = Object.entries(signal.variables ?? {}).flatMap(([name, value]) => {
    const found = read(value);
    return found === undefined ? [] : [[name, found] as const];
  });
  return {
    outcome: readText(signal.outcome),
    variables: signal.variables && Object.fromEntries(variables),
    // A transfer whose target cannot be read is a transfer all the same.
    handoff: typeof signal.handoff === "string" ? (readText(signal.handoff) ?? true) : signal.handoff || undefined,
    end: signal.end || undefined,
  };
}
