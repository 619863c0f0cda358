// What the gate decides from: each scenario's trials on both sides, and the run's settings.
import { type Counts, judged, passRate } from "./statistics.ts";

/** How many trials passed, failed, or errored and so were not judged. */
export interface Tally extends Counts {
  errored: number;
}

/** How often a scenario, or one of its checks, passed on each side. */
export interface Sides {
  /** The trials of the agent under test. Results call this side `here`. */
  candidate: Counts;
  /** The trials stored for the base branch, or played live. All zero if there is no baseline. */
  baseline: Counts;
}

export interface CheckEvidence extends Sides {
  id: string;
}

/** What the gate knows of one scenario. */
export interface Evidence extends Sides {
  candidate: Tally;
  baseline: Tally;
  minPassRate: number;
  critical: boolean;
  /** The checks that failed on either side. They matter only if the baseline has failures, which could hide a new one. */
  failedChecks?: CheckEvidence[];
  /** How many checks the scenario has. */
  checkCount?: number;
  /** The scenario was settled as blocking before a retry. No later trial undoes that. */
  confirmedFailure?: boolean;
  /** The agent's service broke or hung in most trials. They will not enter the baseline, so it is not topped up. */
  serviceDown?: boolean;
  /** Set for a row of a dataset that is gated as a whole. `outcomes` is the window of the row's own trials. */
  dataset?: { name: string; minPassRate: number; outcomes: string };
  /** What the replay of its record showed. A replay is never among the `candidate` trials. */
  replay?: "unchanged" | "affected";
  /** How many first trials it asks for. An affected scenario has yet to get them. */
  trials?: number;
}

/** The settings that decide a run. A run stores them, so renaming a key needs a migration. */
export interface GateRules {
  /** True for a pull request or a live baseline: scenarios are compared with their baseline, not `min_pass_rate`. */
  compares: boolean;
  /** The baseline is played in this run, for the scenarios that need it. */
  live: boolean;
  failOnAny: boolean;
  maxTrials: number;
  baselineTrials: number;
  /** How many scenarios the run plays. */
  suiteSize: number;
}

/** The result of looking at the trials so far. "open" means that more are needed. */
export type Finding = "worse" | "fine" | "open";

/** The number of trials at the first look. No scenario is called worse on fewer. */
export const FIRST_LOOK = 4;
/** The fewest trials that a scenario can be compared with. */
export const SHORTEST_BASELINE = 3;
/** After this many errors on one side of a scenario, more trials would only be more errors. */
export const MAX_ERRORS = 3;

/** Whether its replay stands in for its trials. A retry may have played it live since. */
export function isUnchanged({ replay, candidate }: { replay?: unknown; candidate: Tally }): boolean {
  return replay === "unchanged" && played(candidate) === 0;
}

export const played = ({ passed, failed, errored }: Tally) => passed + failed + errored;

/**
 * Whether the baseline itself is under `min_pass_rate`. One or two unlucky trials are not enough, since a known failure
 * does not block and could hide a real break.
 */
export function isKnownFailure({ baseline, minPassRate }: Evidence, rules: GateRules): boolean {
  const needed = Math.min(SHORTEST_BASELINE, rules.maxTrials, rules.baselineTrials);
  return judged(baseline) >= needed && passRate(baseline) < minPassRate;
}

/** Whether the baseline has enough trials to compare the scenario with. */
export function hasHistory(evidence: Evidence, rules: GateRules): boolean {
  return judged(evidence.baseline) >= SHORTEST_BASELINE || isKnownFailure(evidence, rules);
}

/** Whether the gate may play more trials of a scenario. */
export function takesExtraTrials({ critical, candidate }: Evidence, rules: GateRules): boolean {
  return !critical && !rules.failOnAny && judged(candidate) > 0 && candidate.errored < MAX_ERRORS;
}
