import type { Grade } from "../grade/grade.ts";
import { typedCheck, typedEntry, typedError, typedNote } from "../types/older-results.ts";
import type { Check, Note } from "../types/trial.ts";
import type { TrialState } from "./state.ts";

/** A trial's saved state before it had a version, by how it differs from today's. */
type StateVersion1 = Omit<TrialState, "version" | "phase" | "notes" | "capabilities" | "retries"> & {
  version?: undefined;
  phase: TrialState["phase"] | "judge";
  notes: string[];
  checks: Check[];
  invention?: string;
  setbacks: number;
  shows: TrialState["capabilities"];
  cut?: TrialState["interruption"];
  presumed?: TrialState["presumedCapabilities"];
  unmatched?: TrialState["unmatchedMappings"];
  asking?: TrialState["askState"];
};

export type SavedState = TrialState | StateVersion1;

/** Brings a trial's state that an earlier release saved up to date, so that its run can be resumed. */
export function upgradeState(saved: SavedState): TrialState {
  if (saved.version === 2) return saved;
  const { phase, notes, checks, invention, setbacks, shows, cut, presumed, unmatched, asking, ...same } = saved;
  const allNotes: Note[] = (invention && !notes.includes(invention) ? [...notes, invention] : notes).map(typedNote);
  return {
    ...same,
    version: 2,
    // Grading changes nothing, so one that was under way simply begins again.
    phase: phase === "judge" ? "grade" : phase,
    transcript: same.transcript.map(typedEntry),
    notes: allNotes,
    retries: setbacks,
    capabilities: shows,
    interruption: cut,
    presumedCapabilities: presumed,
    unmatchedMappings: unmatched,
    askState: asking,
    grade: phase === "done" ? gradeOf(saved) : undefined,
  };
}

function gradeOf({ checks, error, trace }: StateVersion1): Grade {
  const verdict = checks.every(({ status }) => status === "passed") ? "passed" : "failed";
  return {
    status: error ? "errored" : verdict,
    checks: checks.map(typedCheck),
    error: error && typedError(error, { checks, trace }),
    notes: [],
  };
}
