import type { Entry } from "../../core/types/transcript.ts";
import { isServiceFault, type TrialResult, type TurnRecord } from "../../core/types/trial.ts";
import { milliseconds, withCommas } from "../text.ts";
import { type ModelCallView, modelCallViews } from "./model-calls.ts";

export interface TurnView {
  turn: number;
  entries: Entry[];
  /** Its timings and tokens, in words. */
  measures: string[];
  /** Where it and its answer begin in the call's recording, in seconds. Each is absent unless the recording has it. */
  recorded: { start?: number; answer?: number };
  /** What the judge quoted from it. */
  quotes: string[];
  modelCalls: ModelCallView[];
}

/** A trial's conversation, turn by turn. */
export function turnViews(trial: TrialResult): TurnView[] {
  const { transcript, turns, checks, recording } = trial;
  const modelCalls = Map.groupBy(modelCallViews(trial), ({ turn }) => turn);
  const evidence = checks.flatMap((check) => check.evidence ?? []);
  const isTimed = turns.some(({ recording_start_ms }) => recording_start_ms !== undefined);
  const inRecording = (ms?: number) =>
    ms !== undefined && ms / 1000 < (recording?.seconds ?? 0) ? ms / 1000 : undefined;
  return [...Map.groupBy(transcript, ({ turn }) => turn)].map(([turn, entries]) => {
    const record = turns.find((one) => one.turn === turn);
    const start = record?.recording_start_ms ?? (turn === 0 && isTimed ? 0 : undefined);
    return {
      turn,
      entries,
      measures: record ? measuresOf(withTrueWait(record, trial)) : [],
      recorded: { start: inRecording(start), answer: inRecording(record?.recording_answer_ms) },
      quotes: evidence.filter((item) => item.turn === turn).map(({ quote }) => quote),
      modelCalls: modelCalls.get(turn) ?? [],
    };
  });
}

/** Older results left the request that ended a trial out of its turn's time, but their trace has it. */
function withTrueWait(record: TurnRecord, { trace, turns, ended_by }: TrialResult): TurnRecord {
  const wasCutShort = record === turns.at(-1) && (isServiceFault(ended_by) || ended_by === "error");
  const last = trace.findLast(({ kind, turn }) => kind === "agent" && turn === record.turn);
  if (record.unfinished || !wasCutShort || !last?.fault) return record;
  return { ...record, unfinished: true, last_ms: record.last_ms + last.duration_ms };
}

function measuresOf({ first_ms, last_ms, unfinished, dead_air_ms, barge_in_ms, tokens }: TurnRecord): string[] {
  const [first, last] = [milliseconds(first_ms ?? last_ms), milliseconds(last_ms)];
  const whole = unfinished ? `${first_ms === undefined ? "no answer" : "unfinished"} after ${last}` : last;
  return [
    first === last ? whole : `${whole} (first output ${first})`,
    ...(dead_air_ms === undefined ? [] : [`dead air ${milliseconds(dead_air_ms)}`]),
    ...(barge_in_ms === undefined ? [] : [`kept speaking for ${milliseconds(barge_in_ms)} when interrupted`]),
    ...(tokens ? [`${withCommas(tokens)} tokens`] : []),
  ];
}
