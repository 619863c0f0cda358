import { clipBytes, oneLine } from "../text.ts";
import type { DatasetView } from "../view/dataset.ts";
import type { ScenarioView } from "../view/scenario.ts";
import type { TerminalStyle } from "./findings.ts";

const MAX_ROWS = 20;
const REASON_BYTES = 160;
const LABELS = {
  passed: ["green", "PASS"],
  failed: ["red", "FAIL"],
  warning: ["yellow", "WARN"],
  skipped: ["dim", "SKIP"],
} as const;

/** A line for the dataset, and under it one for each failing row that was not `shown` in full. */
export function datasetLines(
  dataset: DatasetView,
  shown: Set<ScenarioView>,
  { paint, showPath }: TerminalStyle,
): string[] {
  const [colour, label] = LABELS[dataset.outcome];
  const others = dataset.failing.filter((row) => !shown.has(row));
  const lines = others.slice(0, MAX_ROWS).map(({ place, row, failures, score, baselineScore }) => {
    const scores = `${score}${baselineScore ? `, baseline ${baselineScore}` : ""}`;
    const reason = clipBytes(failures[0]?.checks[0].message ?? "", REASON_BYTES);
    return `${showPath(place.file)}:${place.line} [${row?.label}] (${scores}) ${reason}`;
  });
  if (others.length > MAX_ROWS) lines.push(`and ${others.length - MAX_ROWS} more, which --html and --json list`);
  return [
    `${paint(colour, label)} ${oneLine(`${dataset.name}: ${dataset.summary}`)}`,
    ...lines.map((line) => `   ${paint("dim", oneLine(line))}`),
    ...(dataset.outcome === "failed" && dataset.rows.length > 1 ? [`   rerun: ${paint("cyan", dataset.rerun)}`] : []),
  ];
}
