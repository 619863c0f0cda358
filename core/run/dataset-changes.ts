// Words the changes to a dataset's rows, so that one edit of a large dataset is one change.
import type { TestChange } from "../types/run.ts";
import type { ScenarioOutline } from "./test-changes.ts";

/** More rows than this with the same kind of change are listed together. */
const LISTED_ROWS = 5;

export interface ScenarioChange {
  change: TestChange;
  /** The scenario as it is now or, if it was removed, as it was. */
  outline: ScenarioOutline;
}

export function withRowsGrouped(changes: ScenarioChange[], base: ScenarioOutline[]): TestChange[] {
  const sizes = Map.groupBy(base, ({ row }) => row?.dataset);
  const groups = Map.groupBy(changes, (one) => {
    const { change, outline } = one;
    return outline.row ? JSON.stringify([outline.row.dataset, change.kind, change.weakens]) : one;
  });
  return [...groups.values()].flatMap((alike) => {
    const [{ change, outline }] = alike as [ScenarioChange];
    const { row, file, line } = outline;
    if (!row || alike.length <= LISTED_ROWS) return alike.map(({ change }) => change);
    const size = sizes.get(row.dataset)?.length ?? alike.length;
    const count = alike.length === size ? `all ${size} rows` : `${alike.length} of its ${size} rows`;
    return {
      ...change,
      scenario: row.dataset,
      file,
      line,
      details: [`${count}, such as ${outline.name}`, ...change.details],
    };
  });
}

/** Setting a `min_dataset_pass_rate` weakens the tests as lowering one does, since no row could fail before. */
export function passRateChangesOf(base: ScenarioOutline[], here: ScenarioOutline[]): TestChange[] {
  const byDataset = (all: ScenarioOutline[]) =>
    new Map(all.flatMap((one) => (one.row && !one.skipped ? [[one.row.dataset, one] as const] : [])));
  const before = byDataset(base);
  return [...byDataset(here)].flatMap(([scenario, { row, file, line }]): TestChange[] => {
    const [from, to] = [before.get(scenario)?.row?.minPassRate, row?.minPassRate];
    if (!before.has(scenario) || from === to) return [];
    const change = (weakens: boolean, detail: string): TestChange[] => [
      { kind: "edited", scenario, file, line, weakens, details: [detail] },
    ];
    if (from === undefined) return change(true, `set min_dataset_pass_rate to ${to}, so a single row no longer blocks`);
    if (to === undefined) return change(false, "removed min_dataset_pass_rate, so each row is gated by itself");
    return change(to < from, `${to < from ? "lowered" : "raised"} min_dataset_pass_rate from ${from} to ${to}`);
  });
}
