import type { RunResult, ScenarioResult, ScenarioSummary } from "../core/types/run.ts";
import { plural } from "./text.ts";

/** Where a report files a scenario. Only the first two block. */
export type Standing =
  "regressed" | "blocking" | "fixed" | "flaky" | "known_failure" | "tolerated" | "errored" | "skipped" | "passed";

/** What blocks nothing and is still worth a line, in the order of a report. */
export const LISTED = [
  { standing: "fixed", title: "Fixed", label: "FIXED" },
  { standing: "flaky", title: "Flaky", label: "FLAKY" },
  { standing: "known_failure", title: "Known failures", label: "KNOWN" },
  { standing: "tolerated", title: "Failed without blocking", label: "WARN" },
] as const;

/** The k of the pass^k that reports quote. The JSON result has the others. */
const QUOTED_K = 3;

export function standingOf({ status, change, blocking }: ScenarioSummary): Standing {
  if (blocking) return change === "regressed" ? "regressed" : "blocking";
  if (status === "errored" || status === "skipped") return status;
  if (change === "fixed") return "fixed";
  if (status === "passed") return "passed";
  if (change === "known_failure") return "known_failure";
  return status === "flaky" ? "flaky" : "tolerated";
}

export function withStanding(result: RunResult, standing: Standing): ScenarioResult[] {
  return result.scenarios.filter((scenario) => standingOf(scenario) === standing);
}

/** Never rounded to 0% or 100%, which mean never and always. */
export function percent(share: number): string {
  const whole = Math.round(share * 100);
  return `${share > 0 && share < 1 ? Math.min(99, Math.max(1, whole)) : whole}%`;
}

export function judgedTrials(scenario: ScenarioSummary): number {
  return scenario.passed_trials + scenario.failed_trials;
}

/** Such as "0/4". */
export function score(scenario: ScenarioSummary): string {
  return `${scenario.passed_trials}/${judgedTrials(scenario)}`;
}

export function baselineScore({ baseline }: ScenarioSummary): string | undefined {
  const judged = baseline ? baseline.passed + baseline.failed : 0;
  return baseline && judged > 0 ? `${baseline.passed}/${judged}` : undefined;
}

/** Such as "base 30/30, here 3/4 (75%, 95% interval 30–95%, pass^3 25%)". It holds no outside text. */
export function record(scenario: ScenarioSummary): string {
  const { pass_rate: rate, pass_rate_interval: interval, pass_hat_k: chances } = scenario;
  const before = baselineScore(scenario);
  const scores = before ? `base ${before}, here ${score(scenario)}` : `${score(scenario)} passed`;
  if (rate === null || interval === null || judgedTrials(scenario) < 2) return scores;
  const k = Math.min(QUOTED_K, chances.length);
  const range = `${percent(interval[0]).slice(0, -1)}–${percent(interval[1])}`;
  return `${scores} (${percent(rate)}, 95% interval ${range}, pass^${k} ${percent(chances[k - 1] ?? 0)})`;
}

/** The rule by which a scenario blocks. */
export function ruleBroken({ rule, min_pass_rate: floor }: ScenarioSummary): string {
  if (rule === "any_failure") return "no trial may fail";
  return rule === "baseline" ? "worse than its baseline" : `under the ${percent(floor)} floor`;
}

/** A sentence on what a scenario's failures mean for the verdict. */
export function ruling(scenario: ScenarioSummary): string {
  const blocks = `blocks (${ruleBroken(scenario)})`;
  const meanings: Record<Standing, string> = {
    regressed: `A regression, which ${blocks}`,
    blocking: `This ${blocks}`,
    fixed: "Fixed",
    flaky: "Flaky, which does not block",
    known_failure: "A known failure, which does not block",
    tolerated: "This does not block",
    errored: "Too few trials for a verdict",
    skipped: "Skipped",
    passed: "Passed",
  };
  return `${meanings[standingOf(scenario)]}: ${record(scenario)}.`;
}

/** Says so when a pull request's scenarios could not be compared. `quote` makes the branch's name safe. */
export function missingBaseline(result: RunResult, quote: (name: string) => string): string | undefined {
  const floored = result.scenarios.filter((scenario) => scenario.rule === "floor" && judgedTrials(scenario) > 0);
  if (result.base === null || result.baseline?.live || floored.length === 0) return undefined;
  const base = quote(result.base);
  return result.baseline?.scenarios
    ? `${plural(floored.length, "scenario")} had no baseline on ${base}, or too short a one, so the floor applied there.`
    : `There is no baseline on ${base}, so the floor applied, and a failure may be older than this change. A run on ${base} records one.`;
}
