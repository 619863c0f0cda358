import type { Scenario } from "../../core/play/plan.ts";

/**
 * Selects the same scenarios as `names`, with a dataset's own name in place of all of its rows. A run's summary keeps
 * the names that it was asked for, and a dataset may have thousands of rows.
 */
export function shortestNames(names: string[], scenarios: Pick<Scenario, "name" | "row">[]): string[] {
  const wanted = new Set(names);
  const rows = scenarios.filter(({ name, row }) => row && wanted.has(name));
  for (const [dataset, chosen] of Map.groupBy(rows, ({ row }) => row?.dataset)) {
    if (dataset === undefined || chosen.length !== chosen[0]?.row?.size) continue;
    for (const { name } of chosen) wanted.delete(name);
    wanted.add(dataset);
  }
  return [...wanted];
}
