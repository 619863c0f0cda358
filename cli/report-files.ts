import { lstatSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { HistoryOptions } from "../client/history.ts";
import { type Diagnostic, InvalidInput } from "../core/types/diagnostic.ts";
import type { RunResult } from "../core/types/run.ts";
import { type Format, formats } from "../report/formats.ts";

/** A command's flags, of which those named after a format hold a path. */
export type ReportFlags = Record<string, unknown>;

/** Finds a bad path before the run is paid for, and removes old reports so that not even a kill leaves a green one. */
export async function prepareReports(flags: ReportFlags): Promise<void> {
  const taken = new Set<string>();
  raise(
    await forEachReport(flags, (path) => {
      if (taken.has(resolve(path))) throw new Error("another report goes to the same file");
      taken.add(resolve(path));
      const existing = lstatSync(path, { throwIfNoEntry: false });
      if (existing?.isDirectory()) throw new Error("it is a folder");
      if (existing?.isFile()) rmSync(path);
    }),
  );
}

export async function writeReports(flags: ReportFlags, result: RunResult, source: HistoryOptions): Promise<void> {
  const fetchAudio = async () => (await import("../client/recordings.ts")).audioToEmbed(source, result);
  raise(
    await forEachReport(flags, async (path, format) => writeFileSync(path, await format.render(result, fetchAudio))),
  );
}

/** Writes why there is no result. A path that cannot be written is passed over: the command is already failing. */
export async function replaceReports(flags: ReportFlags, diagnostics: Diagnostic[]): Promise<void> {
  await forEachReport(flags, async (path, format) => writeFileSync(path, await format.renderDiagnostics(diagnostics)));
}

async function forEachReport(
  flags: ReportFlags,
  act: (path: string, format: Format) => unknown,
): Promise<Diagnostic[]> {
  const problems = formats.map(async (format) => {
    const path = flags[format.name];
    if (typeof path !== "string") return [];
    try {
      // `run --json scenarios/a.yaml` is an easy slip, and would cost the scenario.
      if (/\.ya?ml$/i.test(path)) throw new Error("it is a YAML file, and the flag takes the name of the report");
      if (path === "" || path.startsWith("-")) throw new Error("the flag takes the name of a file");
      mkdirSync(dirname(path), { recursive: true });
      await act(path, format);
      return [];
    } catch (error) {
      const cause = error instanceof Error ? error.message : error;
      return [{ message: `--${format.name} cannot write to "${path}": ${cause}.` }];
    }
  });
  return (await Promise.all(problems)).flat();
}

function raise(problems: Diagnostic[]): void {
  if (problems.length > 0) throw new InvalidInput(problems);
}
