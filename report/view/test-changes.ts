// How a pull request changed the tests, in the words that every report uses.
import type { RunSummary, TestChange } from "../../core/types/run.ts";
import { someOf } from "../text.ts";
import { groupBy } from "./group-by.ts";

/** One change, with all the scenarios that it was made to. */
export interface TestChangeView {
  /** Such as "Removed". It holds no outside text. */
  label: string;
  /** Empty for the gate's settings. A removed scenario has no place. */
  scenarios: { name: string; place?: { file: string; line: number } }[];
  /** Such as "lowered min_pass_rate from 0.7 to 0". There may be none. */
  details: string[];
  weakens: boolean;
  /** How many changes it stands for. */
  count: number;
}

/** The most scenarios that one change names. */
export const MAX_NAMES = 50;

const LABELS: Record<TestChange["kind"], string> = {
  removed: "Removed",
  skipped: "Newly skipped",
  edited: "Edited",
  gate: "The gate's settings",
};

export function testChangeViews({ test_changes }: RunSummary): TestChangeView[] {
  const { changes = [], total = 0 } = test_changes ?? {};
  const views = groupBy(changes, ({ kind, details }) => JSON.stringify([kind, details])).map((alike) => {
    const [{ kind, details, weakens }] = alike;
    const scenarios = alike.flatMap(({ scenario: name, file = "", line = 1 }) =>
      name === undefined ? [] : { name, place: kind === "removed" ? undefined : { file, line } },
    );
    return {
      label: kind === "edited" && weakens ? "Weakened" : LABELS[kind],
      scenarios,
      details,
      weakens,
      count: alike.length,
    };
  });
  const count = total - changes.length;
  const rest = { label: `And ${count} more`, scenarios: [], details: [], weakens: false, count };
  return count > 0 ? [...views, rest] : views;
}

/** A change on one line. `names` are its scenarios' names and `details` its details, as the renderer escapes them. */
export function testChangeLine({ label }: TestChangeView, names: string, details: string): string {
  return [names ? `${label} ${names}` : label, details].filter(Boolean).join(": ");
}

/** A change on one line, as plain text. */
export function plainTestChange(change: TestChangeView): string {
  return testChangeLine(
    change,
    someOf(
      change.scenarios.map(({ name }) => name),
      MAX_NAMES,
    ),
    change.details.join("; "),
  );
}
