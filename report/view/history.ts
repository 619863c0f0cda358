import { isOver, type RunSummary, type ScenarioSummary } from "../../core/types/run.ts";
import { totalSpending } from "../../core/types/usage.ts";
import { type SummaryView, summaryView } from "./summary.ts";

/** How a scenario did in one run. */
export type HistoryCell = Pick<ScenarioSummary, "name" | "status" | "blocking" | "passed_trials" | "failed_trials">;

/** One run, as the history page loads it. */
export interface HistoryEntry {
  run: RunSummary;
  scenarios: HistoryCell[];
  latency_ms: number | null;
}

/** A suite's latest runs, for the history page. */
export interface HistoryView {
  /** Newest first. */
  runs: SummaryView[];
  series: Series[];
}

/**
 * The finished runs of one agent and version.
 * Series are kept apart, since a difference between two is no flakiness.
 */
export interface Series {
  name: string;
  /** Oldest first. */
  runs: MeasuredRun[];
  /** The least steady first. Each has a cell for every run. */
  scenarios: { name: string; cells: (HistoryCell | undefined)[]; flips: number }[];
}

export interface MeasuredRun extends SummaryView {
  passRate?: number;
  costUsd?: number;
  latencyMs?: number;
}

/**
 * `history` has the newest run first.
 * The agent that the suite plays by default comes before those picked by a flag.
 */
export function historyView(history: HistoryEntry[]): HistoryView {
  const byAgent = Map.groupBy(
    history.filter(({ run }) => isOver(run.status)),
    ({ run }) => `Agent ${run.agent}${run.version === null ? "" : `, version ${run.version}`}`,
  );
  const wasPicked = (runs: HistoryEntry[]) => runs.every(({ run }) => run.selection?.version ?? run.selection?.agent);
  return {
    runs: history.map(({ run }) => summaryView(run)),
    series: [...byAgent]
      .sort(([, a], [, b]) => Number(wasPicked(a)) - Number(wasPicked(b)))
      .map(([name, newestFirst]) => {
        const entries = newestFirst.toReversed();
        return { name, runs: entries.map(measuredRun), scenarios: scenarioRows(entries) };
      }),
  };
}

function measuredRun({ run, scenarios, latency_ms }: HistoryEntry): MeasuredRun {
  const passed = scenarios.reduce((sum, cell) => sum + cell.passed_trials, 0);
  const failed = scenarios.reduce((sum, cell) => sum + cell.failed_trials, 0);
  return {
    ...summaryView(run),
    passRate: passed + failed > 0 ? passed / (passed + failed) : undefined,
    costUsd: totalSpending(run.usage).cost_usd,
    latencyMs: latency_ms ?? undefined,
  };
}

function scenarioRows(entries: HistoryEntry[]): Series["scenarios"] {
  const columns = entries.map(({ scenarios }) => new Map(scenarios.map((cell) => [cell.name, cell])));
  return [...new Set(columns.toReversed().flatMap((column) => [...column.keys()]))]
    .map((name) => {
      const cells = columns.map((column) => column.get(name));
      return { name, cells, flips: flips(cells), failures: cells.filter((cell) => cell?.failed_trials).length };
    })
    .sort((a, b) => b.flips - a.flips || b.failures - a.failures);
}

/** How often a scenario went between passing and failing, within a run or from one run to the next. */
function flips(cells: (HistoryCell | undefined)[]): number {
  const judged = cells.flatMap((cell) => (cell && cell.passed_trials + cell.failed_trials > 0 ? [cell.status] : []));
  const steady = judged.filter((status) => status === "passed" || status === "failed");
  const changes = steady.filter((status, at) => at > 0 && status !== steady[at - 1]).length;
  return changes + judged.filter((status) => status === "flaky").length;
}
