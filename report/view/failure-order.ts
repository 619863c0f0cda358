import type { RunSummary, ScenarioSummary } from "../../core/types/run.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import { CATEGORY_ORDER, categoryOf } from "./category.ts";
import type { TrialPosition } from "./trial.ts";

/**
 * Gives a function that finds the failures before and after a scenario, in the order of the run's page. A scenario that
 * errored counts as one. `trialsOf` is asked only about the two that are found.
 */
export function adjacentFailures(
  run: RunSummary,
  scenarios: ScenarioSummary[],
  trialsOf: (scenario: number) => Pick<TrialResult, "status">[],
): (scenario: number) => TrialPosition["failures"] {
  const listed = scenarios
    .map((scenario, index) => ({ scenario, index, category: categoryOf(run, scenario) }))
    .sort((a, b) => CATEGORY_ORDER.indexOf(a.category) - CATEGORY_ORDER.indexOf(b.category));
  const failing: typeof listed = [];
  /** For each scenario, the positions in `failing` on either side of it. */
  const sides = new Map<number, [previous: number, next: number]>();
  for (const one of listed) {
    const previous = failing.length - 1;
    if (one.scenario.failed_trials > 0 || one.category === "errored") failing.push(one);
    sides.set(one.index, [previous, failing.length]);
  }

  function failureAt(position: number) {
    const found = failing[position];
    if (!found) return undefined;
    const status = found.scenario.failed_trials > 0 ? "failed" : "errored";
    const trial = trialsOf(found.index).findIndex((one) => one.status === status);
    return { scenario: found.index, trial: Math.max(0, trial), name: found.scenario.name };
  }
  return (scenario) => {
    const [previous, next] = (sides.get(scenario) ?? []).map(failureAt);
    return { previous, next };
  };
}
