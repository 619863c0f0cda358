import { isOver, type RunSummary, type ScenarioSummary } from "../../core/types/run.ts";
import { percent, plural } from "../text.ts";
import { type CheckTally, checkTallies, logsHeadline, logTallies } from "./graded-logs.ts";
import { usageChange, usageFacts } from "./usage.ts";

const STATUSES = ["passed", "unchanged", "failed", "flaky", "errored", "skipped"] as const;

/** What can be said about a run without its scenarios. A list of runs shows no more than this. */
export interface SummaryView {
  runId: string;
  /** The run's page, if a Worker hosts the run. */
  url?: string;
  status: RunSummary["status"];
  verdict: RunSummary["verdict"];
  /** Whether it is still being played. */
  inProgress: boolean;
  /** Whether its process died before it finished. */
  interrupted: boolean;
  /** The command that finishes an interrupted run. */
  resumeCommand?: string;
  /** The verdict in a few words. It holds no outside text, so it needs no escaping. */
  headline: string;
  /** How many scenarios have each status, and how many block. */
  totals: Record<(typeof STATUSES)[number] | "blocking", number>;
  /** Such as "22 passed" and "1 flaky". They hold no outside text. */
  tallies: string[];
  /** Set for a run of `grade`, whose scenarios are recorded conversations and whose `suite` is the checks file. */
  checks?: CheckTally[];
  suite: string;
  /** Whether paths, tags or names chose a part of the suite. */
  filtered: boolean;
  agent: string;
  version: string | null;
  config: string;
  branch: string | null;
  /** The branch that a pull request is to be merged into. */
  base: string | null;
  /** The short hash. */
  commit?: string;
  /** Whether the checkout had uncommitted changes. */
  dirty: boolean;
  /** In ISO 8601. */
  startedAt: string;
  seconds: number;
  seed: number;
  /** What the run was compared with. Absent if no scenario had a baseline. */
  baseline?: { name: string; live: boolean; commit?: string };
  /** Tokens and cost. They hold no outside text. */
  usage: string[];
  /** How the agent's tokens, cost and latency differ from the baseline's. It holds no outside text. */
  usageChange?: string;
  notes: string[];
}

export function summaryView(run: RunSummary): SummaryView {
  const { passed, unchanged = 0, failed, flaky, errored, skipped, blocking, baseline } = run;
  const totals = { passed, unchanged, failed, flaky, errored, skipped, blocking };
  return {
    runId: run.run_id,
    url: run.run_url ?? undefined,
    status: run.status,
    verdict: run.verdict,
    inProgress: isInProgress(run),
    interrupted: run.interrupted === true,
    resumeCommand: run.interrupted && !run.regrade_of ? `tableread resume ${run.run_id}` : undefined,
    headline: headline(run),
    totals,
    tallies: run.graded_logs
      ? logTallies(run)
      : STATUSES.filter((status) => totals[status] > 0).map((status) => `${totals[status]} ${status}`),
    checks: run.graded_logs && checkTallies(run.graded_logs),
    suite: run.suite,
    filtered: run.filtered,
    agent: run.agent,
    version: run.version,
    config: run.config,
    branch: run.branch,
    base: run.base,
    commit: run.commit?.slice(0, 7),
    dirty: run.dirty,
    startedAt: run.created_at,
    seconds: run.duration_seconds,
    seed: run.seed,
    baseline: baseline?.scenarios
      ? { name: baseline.name, live: baseline.live, commit: baseline.commit?.slice(0, 7) }
      : undefined,
    usage: usageFacts(run.usage),
    usageChange: usageChange(run),
    notes: run.notes,
  };
}

export function isInProgress(run: RunSummary): boolean {
  return !isOver(run.status) && !run.interrupted;
}

/** The verdict in a few words. A summary does not say why scenarios block, so a caller that has them passes them. */
export function headline(run: RunSummary, scenarios: ScenarioSummary[] = []): string {
  if (!isOver(run.status)) return run.interrupted ? "The run was interrupted" : "The run has not finished";
  if (run.graded_logs) return logsHeadline(run, run.graded_logs);
  const played = run.passed + run.failed + run.flaky + run.errored;
  const selected = played + (run.unchanged ?? 0);
  const all = plural(selected, "scenario");
  if (run.verdict === "failed") {
    const rates = run.baseline?.decline === "proved" && run.baseline.pass_rate;
    // Only a few of the scenarios in a broad decline block, so their number would understate it.
    if (rates && run.blocking * 2 <= played) {
      const fall = `pass rate fell from ${percent(rates.baseline)} to ${percent(rates.here)}`;
      return run.unchanged
        ? `The ${fall} in the ${played} of ${all} that were played`
        : `The suite's ${fall} in ${all}`;
    }
    const blocking = scenarios.filter((scenario) => scenario.blocking);
    const missed = missedOverTrials(run, blocking);
    if (missed) return missed;
    const regressions = blocking.filter(({ change }) => change === "regressed").length;
    const others = run.blocking - regressions;
    if (regressions === 0) return `${others} of ${all} failed`;
    return `${plural(regressions, "regression")}${others > 0 ? ` and ${plural(others, "other failure")}` : ""} in ${all}`;
  }
  if (run.verdict === "passed") {
    if (run.passed === selected) return `${all} passed`;
    if (played === 0) return `${all} unchanged${knownFailures(run)}`;
    // A dataset that meets its pass rate may have rows that regressed.
    const toleratesRows = run.datasets?.some(({ status, pass_rate }) => status === "met" && pass_rate < 1);
    return `${run.baseline?.scenarios && !toleratesRows ? "No regressions" : "No blocking failures"} in ${all}${knownFailures(run)}`;
  }
  if (run.status === "cancelled") return "The run was cancelled";
  if (selected === 0) return run.skipped > 0 ? "Nothing ran: every scenario is skipped" : "Nothing ran";
  return run.errored > 0 ? `${run.errored} of ${all} could not be judged` : "The run stopped early";
}

/**
 * Says so if datasets missed their rates over several trials of each row. Nearly every row then has a failed trial,
 * so counting the rows that block would overstate a near miss.
 */
function missedOverTrials({ datasets = [] }: RunSummary, blocking: ScenarioSummary[]): string | undefined {
  const missed = datasets.filter(({ status, trials }) => status === "missed" && trials > 1);
  if (missed.length === 0) return undefined;
  const others = blocking.filter(({ row }) => !missed.some(({ name }) => name === row?.dataset)).length;
  const what = missed.length === 1 ? "1 dataset is under its" : `${missed.length} datasets are under their`;
  return `${what} pass rate${others > 0 ? `, and ${plural(others, "other scenario")} failed` : ""}`;
}

/** Such as ", but 2 known failures since a1b2c3d". */
function knownFailures({ known_failures: known }: RunSummary): string {
  if (!known) return "";
  // A commit that is not a hash is outside text.
  const since = /^[0-9a-f]{7}/.exec(known.since ?? "")?.[0];
  return `, but ${plural(known.count, "known failure")}${since ? ` since ${since}` : ""}`;
}

/** Such as "compared with main (a1b2c3d)". `quote` is how the renderer escapes a name. */
export function comparedWith({ baseline }: SummaryView, quote: (name: string) => string): string | undefined {
  if (!baseline) return undefined;
  const which = baseline.live ? "played live" : baseline.commit && quote(baseline.commit);
  return `compared with ${quote(baseline.name)}${which ? ` (${which})` : ""}`;
}
