import type { Measure } from "./process.ts";
import { type Row, titleOf } from "./rows.ts";

export interface Result {
  row: Row;
  /** By column. */
  measures: Partial<Record<string, Measure>>;
}

export function markdownTable(head: string[], rows: string[][]): string {
  return [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

const time = (seconds: number) => `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`;
const size = (megabytes: number) => `${Math.round(megabytes)} MB`;
export const holds = (isMet: boolean) => (isMet ? "yes" : "**no**");

export function describeMeasure(measure: Measure | undefined): string {
  if (!measure) return "not run";
  const server = measure.serverMegabytes ? ` + ${size(measure.serverMegabytes)}` : "";
  return `${time(measure.seconds)}, ${size(measure.megabytes)}${server}`;
}

export function figuresTable(results: Result[], columns: string[]): string {
  return markdownTable(
    ["Scenarios", ...columns],
    results.map(({ row, measures }) => [titleOf(row), ...columns.map((name) => describeMeasure(measures[name]))]),
  );
}

type Target = [target: string, found: string, holds: string];

function speedTarget({ row, measures: { promptfoo } }: Result, ours: Measure): Target | undefined {
  if (!row.speedUp) return undefined;
  const target = `${row.speedUp} times faster than promptfoo`;
  if (!promptfoo) return [target, "needs `--promptfoo`", "unknown"];
  const ratio = promptfoo.seconds / ours.seconds;
  return [target, `${ratio.toFixed(2)} times`, holds(ratio >= row.speedUp)];
}

function workerdTarget({ row: { workerdWithin }, measures: { workerd } }: Result, ours: Measure): Target | undefined {
  if (!workerdWithin) return undefined;
  const target = `workerd takes at most ${workerdWithin} times as long`;
  if (!workerd) return [target, "needs the column `workerd`", "unknown"];
  const ratio = workerd.seconds / ours.seconds;
  return [target, `${ratio.toFixed(2)} times`, holds(ratio <= workerdWithin)];
}

function memoryTarget({ underMegabytes }: Row, ours: Measure): Target | undefined {
  if (!underMegabytes) return undefined;
  return [`under ${underMegabytes} MB`, size(ours.megabytes), holds(ours.megabytes < underMegabytes)];
}

function growthTarget({ growth }: Row, ours: Measure, results: Result[]): Target | undefined {
  if (!growth) return undefined;
  const target = `at most ${growth.times} times as long as a tenth as many`;
  const smaller = results.find(({ row }) => row.name === growth.from)?.measures.embedded;
  if (!smaller) return [target, `needs the row \`${growth.from}\``, "unknown"];
  const ratio = ours.seconds / smaller.seconds;
  return [target, `${ratio.toFixed(2)} times`, holds(ratio <= growth.times)];
}

export function targetsTable(results: Result[]): string {
  const rows = results.flatMap((result) => {
    const { row, measures } = result;
    const ours = measures.embedded;
    if (!ours) return [];
    return [
      speedTarget(result, ours),
      workerdTarget(result, ours),
      memoryTarget(row, ours),
      growthTarget(row, ours, results),
    ]
      .filter((target) => target !== undefined)
      .map((target) => [titleOf(row), ...target]);
  });
  return markdownTable(["Scenarios", "Target, embedded", "This run", "Holds"], rows);
}

export const quantile = (times: number[], share: number) =>
  times.toSorted((a, b) => a - b)[Math.floor(times.length * share)] ?? 0;
