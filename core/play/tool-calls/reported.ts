import type { AgentReply } from "../../agents/agent-type.ts";
import type { ReportedCall } from "../../types/messages.ts";
import { entriesOf } from "../../types/transcript.ts";
import { overlookedName, type TurnRecord } from "../../types/trial.ts";
import { digest } from "../../util/digest.ts";
import { canonicalJson } from "../../util/json.ts";
import type { Trial } from "../state.ts";
import { completeEarlierCall, mergeCalls } from "./merge.ts";

const keyOf = (call: ReportedCall) => digest(canonicalJson(call)).slice(0, 16);

function isRepeat(call: ReportedCall | undefined, key: string): boolean {
  if (!call) return false;
  const unfinished = [undefined, null].map((result) => ({ ...call, result, error: undefined }));
  return [call, ...unfinished].some((each) => keyOf(each) === key);
}

/**
 * Records the calls in the agent's answer, and returns those that no other source had seen. An answer that has all the
 * calls of the one before, with the same ids and outcomes, is a whole thread. Ids alone do not show that, since some
 * models give every call the same one. A call that had no outcome may have gained one.
 */
export function recordReportedCalls(trial: Trial, reported: ReportedCall[] = []): ReportedCall[] {
  const { state } = trial;
  const withIds = reported.filter(({ id }) => id !== undefined);
  const keys = withIds.map(keyOf);
  const earlier = state.reportedCalls ?? [];
  const hasOwnIds = new Set(withIds.map(({ id }) => id)).size === withIds.length;
  // A thread may list its newest calls first.
  const places = [withIds.slice(0, earlier.length), hasOwnIds ? withIds.slice(-earlier.length) : []];
  const repeats = places.find((calls) => earlier.every((key, index) => isRepeat(calls[index], key))) ?? [];
  for (const [index, call] of repeats.entries()) if (keyOf(call) !== earlier[index]) completeEarlierCall(trial, call);
  state.reportedCalls = keys.length > 0 ? keys : undefined;
  return mergeCalls(
    trial,
    "reported",
    reported.filter((call) => !repeats.includes(call)),
  );
}

/** Records the signs that a wrong mapping has missed a call, so that a check on that tool errors. */
export function recordOverlookedCalls({ state }: Trial, { overlookedCalls = [] }: AgentReply): void {
  if (overlookedCalls.length === 0) return;
  // A call that reached its mock is known without the mapping. A misspelt mapping is a mistake even then.
  const known = new Set([...entriesOf(state.transcript, "tool"), ...(state.pending ?? [])].map(({ name }) => name));
  const record = state.turns.at(-1) as TurnRecord;
  for (const [cause, signs] of Map.groupBy(overlookedCalls, (sign) => sign.cause)) {
    const missed = signs.flatMap(({ names, isMisspelt }) => names.filter((name) => isMisspelt || !known.has(name)));
    if (missed.length === 0) continue;
    const names = [...new Set(missed)].map(overlookedName);
    record.overlooked_calls = [...(record.overlooked_calls ?? []), { names, cause }];
  }
}
