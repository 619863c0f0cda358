import type { Io } from "../io.ts";
import type { Ending, TrialResult } from "../result/trial.ts";
import { REDACTED } from "../secrets.ts";
import { newTrialState, type TrialState } from "./state.ts";

const AGENT_FAULTS: Ending[] = ["no_answer", "no_answer_in_time", "agent_fault"];
const INVENTION_NOTE = /^On turn \d+ the simulated caller said /;
const MISSING_MOCK_NOTE = /^No mock answers /;

/** A stored conversation, ready to be graded again. Its usage starts empty, since only the judge is paid anew. */
export function replayedState(stored: TrialResult, io: Io): TrialState {
  const { transcript, turns, shows, notes, checks, ended_by: endedBy } = stored;
  const fault = checks.find((check) => check.assertion === "answers" && check.status === "failed");
  const trace = stored.trace.filter((step) => step.kind !== "judge");
  return {
    ...newTrialState(io),
    ...{ transcript, turns, shows, trace, endedBy },
    phase: "grade",
    conversationId: stored.conversation_id,
    startedAt: io.now() - trace.reduce((end, step) => Math.max(end, step.start_ms + step.duration_ms), 0),
    // Grading writes these two again.
    notes: notes.filter((note) => !INVENTION_NOTE.test(note) && !MISSING_MOCK_NOTE.test(note)),
    invention: notes.find((note) => INVENTION_NOTE.test(note)),
    agentFault: AGENT_FAULTS.includes(endedBy) ? (fault?.message ?? "The agent's service failed") : undefined,
    error: onlyJudgeFailed(stored) ? undefined : (stored.error ?? undefined),
  };
}

/** A check that failed over a secret would pass over its mask, and a leak would read as fixed. */
export function doubtMaskedPass(state: TrialState, { checks, transcript }: TrialResult): void {
  if (!state.checks.every(({ status }) => status === "passed")) return;
  const isMasked = (turn?: number) =>
    transcript.some((entry) => (turn ?? entry.turn) === entry.turn && JSON.stringify(entry).includes(REDACTED));
  const failed = checks.find(({ status, turn }) => status === "failed" && isMasked(turn));
  if (!failed) return;
  const message = `${failed.assertion} failed on text in which a secret now reads ${REDACTED}. Play the scenario again.`;
  state.error ??= { source: "engine", message, turn: failed.turn };
}

/** Stands in for a conversation that there is none of, so that its scenario is reported and not left out. */
export function unplayableState(message: string, io: Io): TrialState {
  return { ...newTrialState(io), phase: "grade", endedBy: "error", error: { source: "engine", message } };
}

function onlyJudgeFailed({ error, trace }: TrialResult): boolean {
  return trace.at(-1)?.kind === "judge" && (error?.source === "judge" || error?.source === "provider");
}
