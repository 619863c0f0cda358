import { decide, type Evidence, type GateRules, type Tally } from "./gate.ts";
import { againstBaseline, type Finding, significanceLevel } from "./sequential.ts";
import { flipped, judged, passRate } from "./statistics.ts";

/** A branch's latest trials of one scenario, oldest first: `P` for a pass and `F` for a failure. */
export type Window = string;

export function tallyOf(window: Window): Tally {
  const passed = window.replaceAll("F", "").length;
  return { passed, failed: window.length - passed, errored: 0 };
}

/**
 * Whether this run differs from its branch's window: by passing less often, or, if the window is under `min_pass_rate`,
 * by passing more often. Either difference is reported as "worse".
 */
export function drift({ candidate, baseline, minPassRate }: Evidence, rules: GateRules): Finding {
  if (judged(baseline) === 0) return "fine";
  const level = significanceLevel(rules.suiteSize);
  const fell = againstBaseline(candidate, baseline, level, rules.maxTrials);
  if (fell !== "fine" || passRate(baseline) >= minPassRate) return fell;
  return againstBaseline(flipped(candidate), flipped(baseline), level, rules.maxTrials);
}

/** Whether the agent has changed so much that the window's trials no longer describe it. */
export function shouldResetWindow(evidence: Evidence, rules: GateRules): boolean {
  // Such a run plays no extra trials to prove a fix. With the old window, the same break would not block again.
  if (rules.failOnAny && decide(evidence, rules).change === "fixed") return true;
  return drift(evidence, rules) === "worse";
}

/** Appends a run's trials to a window, or replaces the window with them, and keeps the latest `size`. */
export function nextWindow(window: Window, played: Window, reset: boolean, size: number): Window {
  return ((reset ? "" : window) + played).slice(-size);
}
