import { type Evidence, type GateRules, rule, type Tally } from "./gate.ts";
import { type Answer, againstBaseline, significanceLevel } from "./sequential.ts";
import { flipped, judged, passRate } from "./statistics.ts";

/** A branch's latest trials of one scenario, oldest first: `P` for a pass and `F` for a failure. */
export type Window = string;

export function tallyOf(window: Window): Tally {
  const passed = window.replaceAll("F", "").length;
  return { passed, failed: window.length - passed, errored: 0 };
}

/** Whether this run differs from its branch's window, for worse or, where that is under the floor, for better. */
export function drift({ here, baseline, minPassRate }: Evidence, rules: GateRules): Answer {
  if (judged(baseline) === 0) return "fine";
  const level = significanceLevel(rules.suiteSize);
  const fell = againstBaseline(here, baseline, level, rules.maxTrials);
  if (fell !== "fine" || passRate(baseline) >= minPassRate) return fell;
  return againstBaseline(flipped(here), flipped(baseline), level, rules.maxTrials);
}

/** Whether the window's trials describe an agent that is gone. */
export function startsAgain(evidence: Evidence, rules: GateRules): boolean {
  // Such a run buys no trials to prove a fix, and the old window would go on excusing the same break.
  if (rules.failOnAny && rule(evidence, rules).change === "fixed") return true;
  return drift(evidence, rules) === "worse";
}

export function nextWindow(window: Window, played: Window, again: boolean, size: number): Window {
  return ((again ? "" : window) + played).slice(-size);
}
