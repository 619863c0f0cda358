import { lstatSync, mkdirSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { realPath } from "../client/project/locate.ts";
import type { HistoryOptions } from "../client/runs/history.ts";
import { writeText } from "../client/write-text.ts";
import { type Diagnostic, InvalidInput } from "../core/types/diagnostic.ts";
import type { RunResult } from "../core/types/run.ts";
import { type Format, formats } from "../report/formats.ts";
import type { ViewOptions } from "../report/view.ts";

/** A command's flags. Those that are named after a report format hold a path. */
export type ReportFlags = Record<string, unknown>;

export function viewOptions(flags: ReportFlags): ViewOptions {
  return { diff: flags.diff === true };
}

/**
 * Checks the report paths and removes the old files, before the run costs anything.
 * Even a process that is killed then leaves no passing report from an earlier run.
 */
export async function prepareReports(flags: ReportFlags): Promise<void> {
  const taken = new Set<string>();
  throwIfAny(
    await forEachReport(flags, (path) => {
      if (taken.has(identityOf(path))) throw new Error("another report goes to the same file");
      taken.add(identityOf(path));
      const existing = lstatSync(path, { throwIfNoEntry: false });
      if (existing?.isDirectory()) throw new Error("it is a folder");
      if (existing?.isFile()) rmSync(path);
    }),
  );
}

/** What all spellings of a path in an existing folder share. macOS and Windows ignore letter case. */
function identityOf(path: string): string {
  const file = join(realPath(dirname(path)), basename(path));
  return process.platform === "linux" ? file : file.toLowerCase();
}

/** Writes the result in each format that the flags ask for. Recordings are fetched from `source`. */
export async function writeReports(flags: ReportFlags, result: RunResult, source: HistoryOptions): Promise<void> {
  const fetchAudio = async () => (await import("../client/runs/recordings.ts")).audioToEmbed(source, result);
  throwIfAny(
    await forEachReport(flags, async (path, format) =>
      writeText(path, await format.render(result, fetchAudio, viewOptions(flags))),
    ),
  );
}

/** Writes reports that say why there is no result. It skips a path that it cannot write: the command has failed anyway. */
export async function writeErrorReports(flags: ReportFlags, diagnostics: Diagnostic[]): Promise<void> {
  await forEachReport(flags, async (path, format) => writeText(path, await format.renderDiagnostics(diagnostics)));
}

/** Calls `action` for each report that the flags ask for, and returns a diagnostic for each that fails. */
async function forEachReport(
  flags: ReportFlags,
  action: (path: string, format: Format) => unknown,
): Promise<Diagnostic[]> {
  const problems = formats.map(async (format) => {
    const path = flags[format.name];
    if (typeof path !== "string") return [];
    try {
      // `run --json scenarios/a.yaml` is an easy mistake, and would overwrite the scenario.
      if (/\.ya?ml$/i.test(path)) throw new Error("it is a YAML file, and the flag takes the name of the report");
      if (await holdsLogs(path)) throw new Error("it holds conversations, and the flag takes the name of the report");
      if (path === "" || path.startsWith("-")) throw new Error("the flag takes the name of a file");
      // Windows refuses to make the root of a drive, even though it is there.
      if (!statSync(dirname(path), { throwIfNoEntry: false })?.isDirectory())
        mkdirSync(dirname(path), { recursive: true });
      await action(path, format);
      return [];
    } catch (error) {
      const cause = error instanceof Error ? error.message : error;
      return [{ message: `--${format.name} cannot write to "${path}": ${cause}.` }];
    }
  });
  return (await Promise.all(problems)).flat();
}

/** `grade --json logs/*.json` would overwrite the first log. */
async function holdsLogs(path: string): Promise<boolean> {
  if (!/\.(json|jsonl|ndjson)$/i.test(path) || !statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
  const { readLogs } = await import("../client/logs/index.ts");
  try {
    for await (const _ of readLogs(process.cwd(), path)) return true;
  } catch (error) {
    if (!(error instanceof InvalidInput)) throw error;
  }
  return false;
}

function throwIfAny(problems: Diagnostic[]): void {
  if (problems.length > 0) throw new InvalidInput(problems);
}
