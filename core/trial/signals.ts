import type { Signal } from "../agents/common-config.ts";
import { asText, type Json, mapStrings, own } from "../json.ts";
import { selectAll } from "../json-path.ts";
import type { AgentState, ToolEntry } from "../result/transcript.ts";
import { agentOf, currentTurn, type Trial } from "./state.ts";

export type Call = Omit<ToolEntry, "role" | "turn">;

export function signalOf(trial: Trial, tool: string): Signal | undefined {
  return own(agentOf(trial).config.signals, tool);
}

/** Enters a call in the transcript and, if it succeeded, what its signal makes of it. */
export function recordCall(trial: Trial, call: Call): void {
  const { state } = trial;
  const turn = currentTurn(state);
  state.transcript.push({ role: "tool", turn, ...call });
  const signal = call.error === undefined ? signalOf(trial, call.name) : undefined;
  if (signal) state.transcript.push({ role: "state", turn, ...meaningOf(signal, call.arguments) });
}

function meaningOf(signal: Signal, args: Json): AgentState {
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
