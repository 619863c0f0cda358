// A dataset's rows as one item of a report, so that a large sheet does not bury the other scenarios.
import type { DatasetSummary, RunSummary } from "../../core/types/run.ts";
import { percent, plural } from "../text.ts";
import { categoryTallies, whereBaselineRan } from "./category.ts";
import { groupBy } from "./group-by.ts";
import { rerunCommand, type Viewpoint } from "./rerun.ts";
import type { ScenarioView } from "./scenario.ts";

/** How many of a dataset's failing rows a report may show in full. */
const FULL_ROWS = 3;

export interface DatasetView {
  name: string;
  file: string;
  rows: ScenarioView[];
  /** `warning` if some rows failed or were not judged, and none blocks. */
  outcome: "passed" | "failed" | "warning" | "skipped";
  /** Such as "93 of 100 rows passed. That meets the 90% that the dataset needs." */
  summary: string;
  /** The rows with a failed trial, the most serious first. */
  failing: ScenarioView[];
  /** The command that plays all of its rows again. */
  rerun: string;
}

/** `failing` is the run's failing scenarios, in the report's order. */
export function datasetViews(
  run: RunSummary,
  scenarios: ScenarioView[],
  failing: ScenarioView[],
  viewpoint: Viewpoint,
): DatasetView[] {
  const failingRows = Map.groupBy(failing, ({ row }) => row?.dataset);
  const gated = new Map(run.datasets?.map((dataset) => [dataset.name, dataset]));
  return groupBy(scenarios, ({ row }) => row?.dataset).flatMap((rows) => {
    const { row, file } = rows[0];
    if (!row) return [];
    const outcome = outcomeOf(rows);
    const rate = outcome === "skipped" ? undefined : gated.get(row.dataset);
    const summary = [rowTally(rows), rate && rateSentence(run, rate, outcome)].filter(Boolean).join(" ");
    const rerun = rerunCommand(run, { file, name: row.dataset }, viewpoint);
    return {
      rerun,
      name: row.dataset,
      file: row.file,
      rows,
      outcome,
      summary,
      failing: failingRows.get(row.dataset) ?? [],
    };
  });
}

/** The failing scenarios that a report may show in full: all but the later rows of each dataset. */
export function withoutLaterRows(failing: ScenarioView[], datasets: DatasetView[]): ScenarioView[] {
  const first = new Set(datasets.flatMap((dataset) => dataset.failing.slice(0, FULL_ROWS)));
  return failing.filter((scenario) => !scenario.row || first.has(scenario));
}

function outcomeOf(rows: ScenarioView[]): DatasetView["outcome"] {
  if (rows.some(({ blocking }) => blocking)) return "failed";
  if (rows.every(({ status }) => status === "skipped")) return "skipped";
  return rows.every(({ status, category }) => status === "passed" || category === "unchanged") ? "passed" : "warning";
}

function rowTally(rows: ScenarioView[]): string {
  const all = plural(rows.length, "row");
  const [first] = rows;
  if (rows.every(({ status }) => status === "skipped"))
    return `${all} skipped${first?.skipReason ? `: ${first.skipReason}` : ""}.`;
  const byCategory = Object.groupBy(rows, ({ category }) => category);
  const { passed = [], ...others } = byCategory;
  const rest = categoryTallies(others);
  if (others.unchanged?.length === rows.length) return `${all} unchanged.`;
  if (others.unchanged) return `Of ${all}, ${categoryTallies(byCategory).join(", ")}.`;
  return rest.length === 0 ? `${all} passed.` : `${passed.length} of ${all} passed, ${rest.join(", ")}.`;
}

function rateSentence(run: RunSummary, dataset: DatasetSummary, outcome: DatasetView["outcome"]): string | undefined {
  const { status, pass_rate, baseline_pass_rate, min_pass_rate, trials } = dataset;
  if (outcome === "passed") return undefined;
  // Whole percentages could show a rate that is just too low as equal to its minimum.
  const exact = (share: number) => `${Number((Math.floor(share * 1e4 + 1e-6) / 100).toFixed(2))}%`;
  const needed = `the ${exact(min_pass_rate)} that it needs`;
  const before = baseline_pass_rate === undefined ? "" : ` (${percent(baseline_pass_rate)} ${whereBaselineRan(run)})`;
  const rate = `Its pass rate${trials > 1 ? ` over ${trials} trials of each row` : ""} is ${exact(pass_rate)}${before}`;
  switch (status) {
    case "met":
      return `${rate}, which meets ${needed}.`;
    case "missed":
      return `${rate}, under ${needed}.`;
    case "known_failure":
      return `${rate}, under ${needed}. So is the baseline's, and only rows that got worse block.`;
    case "undecided":
      return `Too few rows were judged to tell whether it meets ${needed}.`;
  }
}
