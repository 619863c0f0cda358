// Results that were stored before notes, errors and stops had typed fields hold only their sentences. The patterns here
// match those sentences as they were written then, so they never change with today's wording.

import type { RunResult, Stop } from "./run.ts";
import type { Entry } from "./transcript.ts";
import type { Check, Note, TrialError, TrialResult } from "./trial.ts";

export type TypedTrial = TrialResult & { typed_notes: Note[] };

/** A stored trial with its typed notes, error code and check ids, which are derived if it is too old to have them. */
export function withTypedFields(trial: TrialResult): TypedTrial {
  if (trial.typed_notes) return trial as TypedTrial;
  return {
    ...trial,
    transcript: trial.transcript.map(typedEntry),
    typed_notes: trial.notes.map(typedNote),
    error: trial.error && typedError(trial.error, trial),
    checks: trial.checks.map(typedCheck),
  };
}

/** Why a run stopped, with the cause derived if the run is too old to have one. */
export function typedStopOf({ stopped, scenarios }: Pick<RunResult, "stopped" | "scenarios">): Stop | null {
  if (stopped?.reason !== "fault" || stopped.cause) return stopped;
  const outage = /^(\d+) trials in a row got no answer\. /.exec(stopped.message);
  if (outage) return { ...stopped, cause: "outage", trials: Number(outage[1]) };
  const isOfTrial = scenarios.some(({ trials }) => trials.some(({ error }) => error?.message === stopped.message));
  return isOfTrial ? { ...stopped, cause: "fatal_error" } : stopped;
}

export function typedEntry(entry: Entry): Entry {
  if (entry.role !== "tool" || entry.origin !== "blocked") return entry;
  const unmatched = /: no ([\w ]+) matches the call$/.exec(entry.error ?? "")?.[1];
  return unmatched ? { ...entry, unmatched } : entry;
}

export function typedNote(message: string): Note {
  const invented = /^On turn (\d+) the simulated caller said /.exec(message);
  if (invented) return { kind: "invented_detail", message, turn: Number(invented[1]) };
  return { kind: message.startsWith("No mock answers ") ? "missing_mock" : "other", message };
}

type ErrorContext = Pick<TrialResult, "checks" | "trace">;

export function typedError(error: TrialError, trial: ErrorContext): TrialError {
  return { code: errorCodeOf(error, trial), ...error };
}

function errorCodeOf({ source, message }: TrialError, { checks, trace }: ErrorContext): TrialError["code"] {
  if (source === "mock" && /^The agent called .*, which no mock answers: /s.test(message)) return "missing_mock";
  if (source === "simulator" && typedNote(message).kind === "invented_detail") return "invented_detail";
  if (source === "engine" && / failed on text in which a secret now reads /.test(message)) return "masked_secret";
  if (checks.some((check) => check.status === "errored" && check.message === message)) return "missing_evidence";
  return trace.at(-1)?.kind === "judge" && (source === "judge" || source === "provider") ? "judge_failed" : undefined;
}

/** An older check is known only by where it was written and what it expected. */
export function typedCheck(check: Check): Check {
  const { assertion, file, line, column, expected } = check;
  return {
    id: assertion === "answers" ? assertion : JSON.stringify([assertion, file, line, column, expected]),
    ...check,
  };
}
