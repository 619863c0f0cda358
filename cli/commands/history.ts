import { ClientError } from "../../client/client-error.ts";
import { cancelRun, deleteRun, deleteSuiteRuns, listRuns, loadRun } from "../../client/history.ts";
import type { RunResult, ScenarioResult } from "../../core/types/run.ts";
import { nearest } from "../../core/util/text.ts";
import { lines } from "../../report/columns.ts";
import { renderRuns, renderScenario } from "../../report/history.ts";
import { renderTerminal } from "../../report/terminal/index.ts";
import { plural } from "../../report/text.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { type ConnectionFlags, connectionOf, wholeNumber } from "../flags.ts";
import { explain } from "../problems.ts";
import { prepareReports, type ReportFlags, replaceReports, writeReports } from "../report-files.ts";
import { paintFor, viewpointOf } from "../terminal.ts";

interface RunsFlags extends ConnectionFlags {
  suite?: string;
  branch?: string;
  limit?: string;
  json?: boolean;
}

export async function runs({ suite, branch, limit, json, ...flags }: RunsFlags): Promise<number> {
  const found = await listRuns(connectionOf(flags), { suite, branch, limit: wholeNumber("--limit", limit, 1) });
  process.stdout.write(json ? `${JSON.stringify(found, null, 2)}\n` : renderRuns(found));
  return EXIT_CODES.passed;
}

export async function show(
  id: string | undefined,
  flags: ConnectionFlags & ReportFlags & { name?: string },
): Promise<number> {
  try {
    await prepareReports(flags);
    const options = connectionOf(flags);
    const result = await loadRun(options, id);
    const body =
      flags.name === undefined
        ? renderTerminal(result, { ...viewpointOf(options), paint: paintFor(process.stdout) })
        : renderScenario(scenarioNamed(flags.name, result));
    process.stdout.write(`${renderRuns([result])}\n${body}`);
    await writeReports(flags, result, options);
    return EXIT_CODES.passed;
  } catch (error) {
    await replaceReports(flags, explain(error));
    return EXIT_CODES.errored;
  }
}

function scenarioNamed(name: string, { scenarios }: RunResult): ScenarioResult {
  const found = scenarios.find((scenario) => scenario.name === name);
  if (found) return found;
  const match = nearest(
    name,
    scenarios.map((scenario) => scenario.name),
  );
  throw new ClientError(`The run has no scenario "${name}".${match ? ` Did you mean "${match}"?` : ""}`);
}

export async function cancel(id: string | undefined, flags: ConnectionFlags): Promise<number> {
  const { run, wasOver } = await cancelRun(connectionOf(flags), id);
  process.stdout.write(lines(wasOver ? `The run ${run.run_id} was already over.` : `Cancelled the run ${run.run_id}.`));
  return EXIT_CODES.passed;
}

export async function remove(id: string | undefined, flags: ConnectionFlags & { suite?: string }): Promise<number> {
  if (flags.suite === undefined) {
    process.stdout.write(lines(`Deleted the run ${await deleteRun(connectionOf(flags), id)}.`));
    return EXIT_CODES.passed;
  }
  if (id !== undefined) throw new ClientError("Give a run's id or --suite, not both.");
  const { deleted, left } = await deleteSuiteRuns(connectionOf(flags), flags.suite);
  process.stdout.write(lines(`Deleted ${plural(deleted.length, "run")} of the suite "${flags.suite}".`));
  if (left.length > 0) throw new ClientError(`Not over, and so not deleted: ${left.join(", ")}. Cancel them first.`);
  return EXIT_CODES.passed;
}
