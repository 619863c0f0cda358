import type { Failure, RunSummary, ScenarioResult, ScenarioSummary, Stop } from "../result/run.ts";
import type { Scenario } from "../suite/plan.ts";

export interface Tally {
  passed: number;
  failed: number;
  errored: number;
}

/** What a run keeps at hand of each scenario, without its script. */
export type ScenarioHead = Pick<Scenario, "name" | "description" | "tags" | "agent" | "skip" | "trials"> & {
  file: string;
  line: number;
};

export function headOf({ name, description, tags, agent, skip, trials, at }: Scenario): ScenarioHead {
  return { name, description, tags, agent, skip, trials, file: at.file, line: at.line };
}

export function blocks(tally: Tally): boolean {
  return tally.failed > 0;
}

const LONGEST_K = 20;

/** The chance that k trials drawn from those played all pass. */
function passHatK({ passed, failed }: Tally): number[] {
  let chance = 1;
  return Array.from({ length: Math.min(passed + failed, LONGEST_K) }, (_, drawn) => {
    chance *= Math.max(0, passed - drawn) / (passed + failed - drawn);
    return chance;
  });
}

export function summarizeScenario(head: ScenarioHead, tally: Tally, stopped: Stop | null): ScenarioSummary {
  const { skip, trials, ...identity } = head;
  const judged = tally.passed + tally.failed;
  const blocking = blocks(tally);
  const cutShort = stopped?.reason === "fail_fast" && judged < trials && !blocking && tally.errored === 0;
  const skipReason = cutShort ? "the run stopped at its first failure" : skip;
  return {
    ...identity,
    status: skipReason !== undefined ? "skipped" : judged < trials && !blocking ? "errored" : statusOf(tally),
    skip_reason: skipReason || undefined,
    change: "new",
    blocking,
    passed_trials: tally.passed,
    failed_trials: tally.failed,
    errored_trials: tally.errored,
    pass_rate: judged > 0 ? tally.passed / judged : null,
    pass_hat_k: passHatK(tally),
  };
}

function statusOf({ passed, failed }: Tally): ScenarioSummary["status"] {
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

export function failuresOf(scenario: ScenarioResult): Failure[] {
  const failures = new Map<string, Failure>();
  for (const trial of scenario.trials.filter(({ status }) => status === "failed")) {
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
        transcript_url: null,
      });
    }
  }
  return [...failures.values()];
}
