import { type Evidence, type GateRules, rule } from "../gate/gate.ts";
import { judged, passHatK, passRate, passRateInterval } from "../gate/statistics.ts";
import type { Scenario } from "../play/plan.ts";
import { trialUrl } from "../types/links.ts";
import type { Failure, RunSummary, ScenarioResult, ScenarioSummary, Stop } from "../types/run.ts";
import { digest } from "../util/digest.ts";
import { canonicalJson } from "../util/json.ts";

/** What a run keeps at hand of each scenario, without its script. */
export interface ScenarioHead
  extends Pick<Scenario, "name" | "description" | "tags" | "agent" | "skip" | "trials" | "minPassRate" | "critical"> {
  file: string;
  line: number;
  fingerprint: string;
  /** The caller says the same in every trial, so answers can be compared turn by turn. */
  scripted: boolean;
  /** Of who is told what, apart from what is expected. While it holds, an old transcript can be graded again. */
  scriptDigest: string;
  convicted?: Evidence["convicted"];
}

export function headOf(scenario: Scenario, fingerprint: string): ScenarioHead {
  const { name, description, tags, agent, skip, trials, minPassRate, critical, at, script } = scenario;
  const said = script.map(({ at: _, expect: __, ...step }) => step);
  const scripted = script.every((step) => step.intent === undefined && step.improvise === undefined);
  return {
    name,
    description,
    tags,
    agent,
    skip,
    trials,
    minPassRate,
    critical,
    file: at.file,
    line: at.line,
    fingerprint,
    scripted,
    scriptDigest: digest(canonicalJson([agent, scenario.history, said])).slice(0, 32),
  };
}

export function summarizeScenario(
  head: ScenarioHead,
  evidence: Evidence,
  rules: GateRules,
  stopped: Stop | null,
): ScenarioSummary {
  const { name, description, tags, agent, file, line, skip, trials, minPassRate } = head;
  const { here, baseline } = evidence;
  const ruling = rule(evidence, rules);
  // Fail-fast stops for one scenario, and leaves the others without an answer either way.
  const cutShort =
    stopped?.reason === "fail_fast" &&
    here.errored === 0 &&
    (!ruling.settled || (judged(here) < trials && !ruling.blocking));
  // Any other stop is never green, so a stumble that it left unsettled need not pass for a regression.
  const unsettled = stopped !== null && !ruling.settled;
  const blocking = ruling.blocking && !cutShort && !unsettled;
  const skipReason = cutShort ? "the run stopped at its first failure" : skip;
  const short = unsettled || (judged(here) < trials && !blocking);
  return {
    ...{ name, description, tags, agent, file, line },
    status: skipReason !== undefined ? "skipped" : short ? "errored" : statusOf(evidence),
    skip_reason: skipReason || undefined,
    change: (cutShort || unsettled) && ruling.change === "regressed" ? "same" : ruling.change,
    blocking,
    rule: ruling.rule,
    min_pass_rate: minPassRate,
    passed_trials: here.passed,
    failed_trials: here.failed,
    errored_trials: here.errored,
    pass_rate: judged(here) > 0 ? passRate(here) : null,
    pass_rate_interval: judged(here) > 0 ? passRateInterval(here) : null,
    pass_hat_k: passHatK(here),
    baseline: judged(baseline) + baseline.errored > 0 ? baseline : null,
  };
}

function statusOf({ here: { passed, failed } }: Evidence): ScenarioSummary["status"] {
  if (failed === 0) return "passed";
  return passed === 0 ? "failed" : "flaky";
}

type Totals = Pick<RunSummary, "verdict" | "passed" | "failed" | "flaky" | "errored" | "skipped" | "blocking">;

/** A run is green only if it played something, judged all of it, and came to its end. */
export function totalsOf(scenarios: Iterable<ScenarioSummary>, finished: boolean): Totals {
  const totals = { passed: 0, failed: 0, flaky: 0, errored: 0, skipped: 0, blocking: 0 };
  for (const scenario of scenarios) {
    totals[scenario.status]++;
    if (scenario.blocking) totals.blocking++;
  }
  const judgedAll = finished && totals.errored === 0 && totals.passed + totals.failed + totals.flaky > 0;
  return { verdict: totals.blocking > 0 ? "failed" : judgedAll ? "passed" : "errored", ...totals };
}

/** Where a scenario is in a run that has pages. `firstTrial` counts the trials that an earlier page of results held. */
export interface ScenarioPlace {
  runUrl?: string | null;
  index: number;
  firstTrial?: number;
}

export function failuresOf(scenario: ScenarioResult, { runUrl, index, firstTrial = 0 }: ScenarioPlace): Failure[] {
  const failures = new Map<string, Failure>();
  for (const [position, trial] of scenario.trials.entries()) {
    if (trial.status !== "failed") continue;
    for (const {
      status,
      assertion,
      file,
      line,
      column,
      message = "",
      expected = "",
      actual = "",
      turn = null,
    } of trial.checks) {
      const key = [file, line, column, assertion].join("\n");
      if (status !== "failed" || failures.has(key)) continue;
      failures.set(key, {
        scenario: scenario.name,
        assertion,
        message,
        expected,
        actual,
        file,
        line,
        turn,
        transcript_url: runUrl ? trialUrl(runUrl, index, firstTrial + position) : null,
      });
    }
  }
  return [...failures.values()];
}
