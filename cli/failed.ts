import { findFailures } from "../client/runs/failed.ts";
import type { RunOptions } from "../client/types.ts";
import { InvalidInput } from "../core/types/diagnostic.ts";
import { oneLine, plural, someOf, withoutLogCommands } from "../report/text.ts";

/** For `--failed`: says which failures are played again, and returns their options. It throws if there are none. */
export async function narrowToFailures(given: RunOptions): Promise<RunOptions> {
  const { run, names, leftOut, options } = await findFailures(given);
  const target = [
    `suite ${run.suite}`,
    options.agent && `agent ${options.agent}`,
    options.version && `version ${options.version}`,
  ];
  const source = `run ${run.run_id.slice(0, 8)} (${target.filter(Boolean).join(", ")})`;
  const left =
    leftOut.length > 0 ? `Left out, as renamed, deleted, skipped or not selected: ${someOf(leftOut)}` : undefined;
  if (names.length === 0) {
    // This is no pass. In `run || run --failed`, the first may have ended before it stored anything.
    const message = `Nothing was played: no ${left ? "selected " : ""}scenario is failing as of ${source}.`;
    throw new InvalidInput([{ message, hint: left ?? "run without --failed to play them all" }]);
  }
  const lines = [
    `Selected ${plural(names.length, "scenario")} that had not passed as of ${source}`,
    ...(left ? [left] : []),
  ];
  process.stderr.write(withoutLogCommands(lines.map((line) => `${oneLine(line)}\n`).join("")));
  return options;
}
