import type { Entry } from "../result/transcript.ts";
import { type Call, recordCall } from "./signals.ts";
import { currentTurn, type Trial } from "./state.ts";

/** Enters a call ahead of this turn's first entry that `isLater`, or else last. Gives the call's entry and its signal's. */
export function recordCallBefore(trial: Trial, call: Call, isLater: (entry: Entry) => boolean): Entry[] {
  const { state } = trial;
  const end = state.transcript.length;
  const place = state.transcript.findIndex((entry) => entry.turn === currentTurn(state) && isLater(entry));
  recordCall(trial, call);
  const entries = state.transcript.splice(end);
  state.transcript.splice(place < 0 ? end : place, 0, ...entries);
  // They may now lie among entries that were already measured.
  if (place >= 0) state.measured = undefined;
  return entries;
}
