import type { DatasetFinding } from "../gate/datasets.ts";
import { type Evidence, isUnchanged } from "../gate/evidence.ts";
import type { Decision } from "../gate/gate.ts";
import { judged, passHatK, passRate, passRateInterval } from "../gate/statistics.ts";
import { checksOf } from "../grade/checks.ts";
import type { Scenario } from "../play/plan.ts";
import { trialUrl } from "../types/links.ts";
import type { Affected } from "../types/reuse.ts";
import type { DatasetSummary, Failure, RunSummary, ScenarioResult, ScenarioSummary, Stop } from "../types/run.ts";
import { shortDigest } from "../util/digest.ts";
import { canonicalJson } from "../util/json.ts";

/** A scenario without its script: what a run needs to gate and report it. A run stores it. */
export interface ScenarioInfo
  extends Pick<Scenario, "name" | "description" | "tags" | "agent" | "skip" | "trials" | "minPassRate" | "critical"> {
  file: string;
  line: number;
  fingerprint: string;
  /** The caller says the same in every trial, so answers can be compared turn by turn. */
  scripted: boolean;
  /** A digest of the agent, history and script, without the checks. While it is unchanged, a regrade is possible. */
  scriptDigest: string;
  checkCount?: number;
  row?: ScenarioSummary["row"];
  log?: ScenarioSummary["log"];
  /** Set for a row only if the run plays its whole dataset, and gates it by this rate. */
  minDatasetPassRate?: number;
  datasetSize?: number;
  confirmedFailure?: Evidence["confirmedFailure"];
  /** If its agent limits its trials in play, that limit's position in the run's `agentLimits`. */
  limitedAgent?: number;
  /** Set if its trials are calls over the telephone network. */
  hasRealCalls?: true;
  /** With reuse: whether it makes a record, replays one, or takes only the judge's rulings from one. */
  recordUse?: "record" | "replay" | "rulings";
  /** What its replay showed. */
  replay?: Affected | "unchanged";
}

export function scenarioInfoOf(scenario: Scenario, fingerprint: string): ScenarioInfo {
  const { name, description, tags, agent, skip, trials, minPassRate, critical, at, script, row } = scenario;
  const isGatedWhole = row?.minPassRate !== undefined && !row.partial && skip === undefined;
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
    ...(row && { row: { dataset: row.dataset, label: row.label, file: row.file, line: row.line } }),
    ...(isGatedWhole && { minDatasetPassRate: row.minPassRate, datasetSize: row.size }),
    fingerprint,
    scripted,
    checkCount: Math.max(1, checksOf(scenario).list.length),
    scriptDigest: shortDigest(canonicalJson([agent, scenario.history, said])),
  };
}

/** A scenario's status, statistics and gate decision, as results show them. */
export function summarizeScenario(
  info: ScenarioInfo,
  evidence: Evidence,
  decision: Decision,
  stopped: Stop | null,
): ScenarioSummary {
  const { name, description, tags, agent, file, line, skip, trials, minPassRate } = info;
  const { candidate, baseline } = evidence;
  const lacksTrials = judged(candidate) < trials && !isUnchanged(evidence);
  // Fail-fast stops for one scenario, and leaves the others without an answer either way.
  const cutShort =
    stopped?.reason === "fail_fast" &&
    candidate.errored === 0 &&
    (!decision.settled || (lacksTrials && !decision.blocking));
  // A run with any other stop never passes, so a failure that it left unsettled need not be called a regression.
  const unsettled = stopped !== null && !decision.settled;
  const blocking = decision.blocking && !cutShort && !unsettled;
  const skipReason = cutShort ? "the run stopped at its first failure" : skip;
  const short = unsettled || (lacksTrials && !blocking);
  return {
    ...{ name, description, tags, agent, file, line },
    fingerprint: info.fingerprint,
    row: info.row,
    log: info.log,
    critical: info.critical || undefined,
    status: skipReason !== undefined ? "skipped" : short ? "errored" : statusOf(evidence),
    skip_reason: skipReason || undefined,
    affected: info.replay === "unchanged" ? undefined : info.replay,
    change: (cutShort || unsettled) && decision.change === "regressed" ? "same" : decision.change,
    blocking,
    blocked_by: blocking ? decision.blockedBy : undefined,
    regressed_checks: blocking
      ? decision.regressedChecks?.map(({ id, candidate, baseline }) => ({ id, here: candidate, baseline }))
      : undefined,
    rule: decision.rule,
    min_pass_rate: minPassRate,
    passed_trials: candidate.passed,
    failed_trials: candidate.failed,
    errored_trials: candidate.errored,
    pass_rate: judged(candidate) > 0 ? passRate(candidate) : null,
    pass_rate_interval: judged(candidate) > 0 ? passRateInterval(candidate) : null,
    pass_hat_k: passHatK(candidate),
    baseline: judged(baseline) + baseline.errored > 0 ? baseline : null,
  };
}

export function summarizeDataset(finding: DatasetFinding): DatasetSummary {
  return {
    name: finding.name,
    status: finding.status,
    rows: finding.rows.length,
    trials: finding.rounds,
    pass_rate: finding.passRate,
    baseline_pass_rate: finding.baselinePassRate,
    min_pass_rate: finding.minPassRate,
  };
}

function statusOf(evidence: Evidence): ScenarioSummary["status"] {
  const { passed, failed } = evidence.candidate;
  if (isUnchanged(evidence)) return "unchanged";
  if (failed === 0) return "passed";
  return passed === 0 ? "failed" : "flaky";
}

type Totals = Pick<
  RunSummary,
  "verdict" | "passed" | "failed" | "flaky" | "errored" | "skipped" | "unchanged" | "blocking"
>;

/**
 * Counts the scenarios and gives the run's verdict. It passes only if it finished, and judged all that it had to play.
 */
export function totalsOf(scenarios: Iterable<ScenarioSummary>, finished: boolean): Totals {
  const totals = { passed: 0, failed: 0, flaky: 0, errored: 0, skipped: 0, unchanged: 0, blocking: 0 };
  for (const scenario of scenarios) {
    totals[scenario.status]++;
    if (scenario.blocking) totals.blocking++;
  }
  const judgedAll =
    finished && totals.errored === 0 && totals.passed + totals.failed + totals.flaky + totals.unchanged > 0;
  const verdict = totals.blocking > 0 ? "failed" : judgedAll ? "passed" : "errored";
  return { verdict, ...totals, unchanged: totals.unchanged || undefined };
}

/** Where a scenario is in a run that has pages. `firstTrial` counts the trials that an earlier page of results held. */
export interface ScenarioPlace {
  runUrl?: string | null;
  index: number;
  firstTrial?: number;
}

/** A scenario's failed checks, each listed once with the first trial that failed it. */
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
        row: scenario.row,
        turn,
        transcript_url: runUrl ? trialUrl(runUrl, index, firstTrial + position) : null,
      });
    }
  }
  return [...failures.values()];
}
