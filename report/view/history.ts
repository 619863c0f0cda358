import type { GradedLogs } from "../../core/types/graded-logs.ts";
import { isOver, type RunSummary, type ScenarioSummary } from "../../core/types/run.ts";
import { totalSpending } from "../../core/types/usage.ts";
import { categoryOf, judgedTrials } from "./category.ts";
import { checkTallies } from "./graded-logs.ts";
import { type SummaryView, summaryView } from "./summary.ts";
import { lastingStep, likeForLike, type Measured, meansOf, type TrendPoint } from "./trend.ts";

/** How a scenario did in one run. `latency_ms` is the mean over its judged trials. */
export type HistoryCell = Pick<ScenarioSummary, "name" | "status" | "passed_trials" | "failed_trials"> & {
  /** Whether it failed as no flaky scenario does: it blocked, never passed, or is a known failure. */
  broken: boolean;
  /** Whether the run ended before it had a verdict. */
  unfinished: boolean;
  latency_ms: number | null;
};

/** One run, as the history page loads it. The scenarios are in the order of its result. */
export interface HistoryEntry {
  run: RunSummary;
  scenarios: HistoryCell[];
}

/** Why a run is left out of the figures. */
export type RunMark = "running" | "interrupted" | "regrade" | "cancelled" | "stopped" | "partial";

export interface HistoryRun extends SummaryView {
  /** Counted from 1, among the runs on the page. */
  number: number;
  mark?: RunMark;
  /** How many scenarios have no verdict, and so no part in its figures. */
  errored: number;
}

/** The latest runs of a suite on one branch, for the history page. */
export interface HistoryView {
  /** Newest first. */
  runs: HistoryRun[];
  series: Series[];
}

/**
 * The finished runs of one agent and version.
 * Series are kept apart, since a difference between two is no flakiness.
 */
export interface Series {
  name: string;
  /** Oldest first. */
  runs: HistoryRun[];
  /** Those without a mark. Each trend has a point for each of them. */
  counted: HistoryRun[];
  trends: Record<"passRate" | "costUsd" | "latencyMs", TrendPoint[]>;
  /** A lasting rise or fall of the latency. */
  latencyStep?: { since: HistoryRun; ratio: number };
  /** The newest first. */
  breaks: Break[];
  /** Those that are failing come first, and then the least steady. */
  scenarios: ScenarioRow[];
}

export interface ScenarioRow {
  name: string;
  /** One for each run. `index` is the scenario's position in that run. */
  cells: ((HistoryCell & { index: number }) | undefined)[];
  flips: number;
}

/** Scenarios that are still failing, and began to in the same run. */
export interface Break {
  names: string[];
  since: HistoryRun;
  /** The last run in which they were not failing. Absent if the page has none. */
  before?: HistoryRun;
}

/** On loopback, the latency of identical runs differs by this much. */
const LATENCY_NOISE_MS = 25;

export function historyCell(run: RunSummary, scenario: ScenarioSummary, latency_ms: number | null): HistoryCell {
  const { name, status, passed_trials, failed_trials, blocking, change } = scenario;
  const unfinished = ["undecided", "not_played"].includes(categoryOf(run, scenario));
  const broken = blocking || status === "failed" || (status === "flaky" && change === "known_failure");
  return { name, status, passed_trials, failed_trials, broken, unfinished, latency_ms };
}

/** Each run of `grade` has other logs, so its history follows the checks. A conversation stands for a trial. */
export function checkCells({ verdict }: RunSummary, logs: GradedLogs): HistoryCell[] {
  return checkTallies(logs).map(({ label: name, outcome: status, counts: [failed = 0, passed = 0] }) => ({
    ...{ name, status, passed_trials: passed, failed_trials: failed },
    ...{ broken: failed > 0 && verdict === "failed", unfinished: false, latency_ms: null },
  }));
}

/**
 * `history` has the newest run first.
 * The agent that the suite plays by default comes before those picked by a flag.
 */
export function historyView(history: HistoryEntry[]): HistoryView {
  const entries = history.map((entry, at) => ({
    ...entry,
    view: historyRun(entry.run, history.length - at),
  }));
  const byAgent = Map.groupBy(
    entries.filter(({ run }) => isOver(run.status)),
    ({ run }) =>
      run.graded_logs ? "Graded logs" : `Agent ${run.agent}${run.version === null ? "" : `, version ${run.version}`}`,
  );
  const wasPicked = (runs: HistoryEntry[]) => runs.every(({ run }) => run.selection?.version ?? run.selection?.agent);
  return {
    runs: entries.map(({ view }) => view),
    series: [...byAgent]
      .sort(([, a], [, b]) => Number(wasPicked(a)) - Number(wasPicked(b)))
      .map(([name, newestFirst]) => seriesOf(name, newestFirst.toReversed())),
  };
}

function historyRun(run: RunSummary, number: number): HistoryRun {
  // A run that stops counts all that it did not get to as errored.
  const unfinished = run.stopped ? run.errored : 0;
  const { tallies } = summaryView({ ...run, errored: run.errored - unfinished });
  if (unfinished > 0) tallies.push(`${unfinished} without a verdict`);
  return { ...summaryView(run), tallies, number, mark: markOf(run), errored: run.graded_logs ? 0 : run.errored };
}

function markOf(run: RunSummary): RunMark | undefined {
  if (!isOver(run.status)) return run.interrupted ? "interrupted" : "running";
  if (run.regrade_of) return "regrade";
  if (run.status === "cancelled") return "cancelled";
  if (run.stopped) return "stopped";
  return run.filtered ? "partial" : undefined;
}

function seriesOf(name: string, entries: (HistoryEntry & { view: HistoryRun })[]): Series {
  const runs = entries.map(({ view }) => view);
  const counted = entries.filter(({ view }) => !view.mark);
  const measured = (measure: (cell: HistoryCell) => number | null): Measured[] =>
    counted.map(({ scenarios }) => {
      const pairs = scenarios.map((cell) => [cell.name, judgedTrials(cell) > 0 ? measure(cell) : null] as const);
      return new Map(pairs.filter((pair): pair is [string, number] => pair[1] !== null));
    });
  const passRate = meansOf(measured((cell) => cell.passed_trials / judgedTrials(cell))).map((point, at) => ({
    ...point,
    value: counted[at]?.run.graded_logs?.pass_rate ?? point.value,
  }));
  const latencyMs = likeForLike(measured((cell) => cell.latency_ms));
  const costUsd = counted.map(({ run }, at) => ({
    value: totalSpending(run.usage).cost_usd,
    continues: passRate[at]?.continues === true,
  }));
  const step = lastingStep(latencyMs, LATENCY_NOISE_MS);
  const steppedIn = step && counted[step.since];

  const rows = scenarioRows(entries, runs);
  const failing = rows.flatMap(({ name, failure }) => (failure ? { name, ...failure } : []));
  const breaks = Map.groupBy(failing, ({ since, before }) => `${since.number} ${before?.number}`);
  return {
    name,
    runs,
    counted: counted.map(({ view }) => view),
    trends: { passRate, costUsd, latencyMs },
    latencyStep: steppedIn && { since: steppedIn.view, ratio: step.ratio },
    breaks: Array.from(breaks.values(), (alike) => {
      const { since, before } = alike[0] as (typeof failing)[number];
      return { since, before, names: alike.map(({ name }) => name) };
    }).sort((a, b) => b.since.number - a.since.number),
    scenarios: rows,
  };
}

function scenarioRows(entries: HistoryEntry[], runs: HistoryRun[]) {
  const columns = entries.map(
    ({ scenarios }) => new Map(scenarios.map((cell, index) => [cell.name, { ...cell, index }])),
  );
  const failures = ({ cells }: ScenarioRow) => cells.filter((cell) => cell?.failed_trials).length;
  return [...new Set(columns.toReversed().flatMap((column) => [...column.keys()]))]
    .map((name) => {
      const cells = columns.map((column) => column.get(name));
      const counted = cells.filter((_, at) => !runs[at]?.mark);
      return { name, cells, flips: flips(counted), failure: currentFailure(cells, runs) };
    })
    .sort((a, b) => Number(!a.failure) - Number(!b.failure) || b.flips - a.flips || failures(b) - failures(a));
}

const hasVerdict = ({ status }: HistoryCell) => !["errored", "skipped", "unchanged"].includes(status);

/** How often a scenario went between passing and failing, within a run or from one run to the next. */
function flips(cells: (HistoryCell | undefined)[]): number {
  const judged = cells.flatMap((cell) => (cell && hasVerdict(cell) ? [cell.status] : []));
  const steady = judged.filter((status) => status !== "flaky");
  const changes = steady.filter((status, at) => at > 0 && status !== steady[at - 1]).length;
  return changes + judged.length - steady.length;
}

/**
 * When a scenario that is failing began to. A partial or stopped run counts here, since a verdict on a scenario holds
 * whatever else was played. A regrade does not, since it played nothing.
 */
function currentFailure(cells: (HistoryCell | undefined)[], runs: HistoryRun[]): Omit<Break, "names"> | undefined {
  const played = runs.map((run, at) => ({ run, cell: cells[at] })).filter(({ run }) => run.mark !== "regrade");
  const wasRemoved = played.findLast(({ run, cell }) => cell ?? !run.mark)?.cell === undefined;
  const judged = played.filter(({ cell }) => cell && hasVerdict(cell));
  // A pass with uncommitted changes does not mend what a commit broke.
  const isCommitBroken = (at: number) => judged.slice(0, at).findLast(({ run }) => !run.dirty)?.cell?.broken;
  const verdicts = judged.filter(({ run, cell }, at) => !run.dirty || cell?.broken || !isCommitBroken(at));
  const lastGood = verdicts.findLastIndex(({ cell }) => !cell?.broken);
  const first = verdicts[lastGood + 1];
  return first && !wasRemoved ? { since: first.run, before: verdicts[lastGood]?.run } : undefined;
}
