// A window is a run of one scenario's trials. A baseline is the window of its latest trials on a branch.
import { checkIdOf } from "../types/trial.ts";
import type { CheckEvidence, Tally } from "./evidence.ts";
import { type Counts, passRate } from "./statistics.ts";

/** The ids of the checks, or of their parts, that did not pass in a failed trial. */
export interface FailedTrial {
  failed: string[];
  ungraded: string[];
}

/** Judged trials, oldest first. A project stores it, so renaming a key needs a migration. */
export interface Window {
  /** `P` for each pass and `F` for each failure. */
  window: string;
  /** The checks of the latest failures. Older data has none, so there may be fewer of these than failures. */
  failures?: FailedTrial[];
}

export const EMPTY_WINDOW: Window = { window: "", failures: [] };

export function tallyOf({ window }: Window): Tally {
  let passed = 0;
  for (const trial of window) if (trial === "P") passed++;
  return { passed, failed: window.length - passed, errored: 0 };
}

/** The latest `size` trials of a window. */
export function latest({ window, failures = [] }: Window, size: number): Window {
  const kept = window.slice(Math.max(0, window.length - size));
  return { window: kept, failures: failures.slice(Math.max(0, failures.length - tallyOf({ window: kept }).failed)) };
}

/** A window without its latest `count` trials. */
export function withoutLatest(all: Window, count: number): Window {
  const { window, failures = [] } = all;
  const dropped = latest(all, count);
  return {
    window: window.slice(0, window.length - dropped.window.length),
    failures: failures.slice(0, failures.length - (dropped.failures?.length ?? 0)),
  };
}

export function joined(earlier: Window, later: Window): Window {
  return { window: earlier.window + later.window, failures: [...(earlier.failures ?? []), ...(later.failures ?? [])] };
}

/** How many of a window's trials say which checks passed. */
export function trialsWithChecks(window: Window): number {
  return tallyOf(window).passed + (window.failures?.length ?? 0);
}

/** How often each check that failed on either side passed on both. Empty if the baseline has no failure to hide behind. */
export function checkEvidenceOf(candidate: Window, baseline: Window): CheckEvidence[] {
  if (!baseline.window.includes("F")) return [];
  const ids = new Set([candidate, baseline].flatMap(({ failures = [] }) => failures.flatMap(({ failed }) => failed)));
  return [...ids].map((id) => ({ id, candidate: countsOf(id, candidate), baseline: countsOf(id, baseline) }));
}

function countsOf(id: string, window: Window): Counts {
  const check = checkIdOf(id);
  // A check that failed as a whole, as when its step was never sent, says nothing about its parts.
  const isGraded = ({ failed, ungraded }: FailedTrial) =>
    !ungraded.includes(check) && (check === id || !failed.includes(check));
  const graded = (window.failures ?? []).filter(isGraded);
  const failed = graded.filter((trial) => trial.failed.includes(id)).length;
  return { passed: tallyOf(window).passed + graded.length - failed, failed };
}

/**
 * A suite's pass rate on each side, with every scenario weighing the same. Extra trials go to scenarios that failed,
 * which would skew it, so only as many trials of each count as all have had.
 */
export function suitePassRates(scenarios: Record<"candidate" | "baseline", Window>[]) {
  if (scenarios.length === 0) return undefined;
  const shared = scenarios.reduce((least, { candidate }) => Math.min(least, candidate.window.length), Infinity);
  const mean = (windows: string[]) =>
    windows.reduce((sum, window) => sum + passRate(tallyOf({ window })), 0) / windows.length;
  return {
    here: mean(scenarios.map(({ candidate }) => candidate.window.slice(0, shared))),
    baseline: mean(scenarios.map(({ baseline }) => baseline.window)),
  };
}
