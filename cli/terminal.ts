import { join } from "node:path";
import { styleText } from "node:util";
import { locateProject, pathFrom, realPath } from "../client/project/locate.ts";
import type { ProjectLocation, Selection } from "../client/types.ts";
import { ClientError } from "../client/types.ts";
import { type Diagnostic, InvalidInput } from "../core/types/diagnostic.ts";
import type { RunResult } from "../core/types/run.ts";
import { type Paint, renderDiagnostics, renderTerminal } from "../report/terminal/index.ts";
import type { Viewpoint } from "../report/view/rerun.ts";
import { reportView } from "../report/view.ts";
import type { ConnectionFlags } from "./flags.ts";
import { type ReportFlags, viewOptions } from "./report-files.ts";

/** Colours text only if the stream is a terminal, subject to NO_COLOR and FORCE_COLOR. */
export function paintFor(stream: NodeJS.WriteStream): Paint {
  return (style, text) => styleText(style, text, { stream });
}

/** Makes a report show paths relative to the working directory, so that the user can open and type them. */
export function viewpointOf(options: ProjectLocation & Selection): Viewpoint {
  const { root, configFile } = locateProject(options);
  const cwd = realPath(options.cwd);
  return {
    showPath: (path) => pathFrom(cwd, join(root, path)),
    onWindows: process.platform === "win32",
    findsConfig(file) {
      try {
        return locateProject({ ...options, config: undefined, paths: [join(root, file)] }).configFile === configFile;
      } catch (error) {
        if (error instanceof InvalidInput) return false;
        throw error;
      }
    },
  };
}

/** Prints a run's result. */
export function printReport(result: RunResult, viewpoint: Viewpoint, flags: ConnectionFlags & ReportFlags): void {
  const view = reportView(result, { ...viewpoint, ...viewOptions(flags) });
  process.stdout.write(renderTerminal(view, { ...viewpoint, paint: paintFor(process.stdout) }));
}

/** Prints why a command failed, and returns the diagnostics that it printed. Only a bug gets a stack trace. */
export function printError(error: unknown, viewpoint: Viewpoint = {}): Diagnostic[] {
  const diagnostics = diagnosticsOf(error);
  process.stderr.write(renderDiagnostics(diagnostics, { ...viewpoint, paint: paintFor(process.stderr) }));
  return diagnostics;
}

function diagnosticsOf(error: unknown): Diagnostic[] {
  if (error instanceof InvalidInput) return error.diagnostics;
  if (error instanceof ClientError) return [{ message: error.message }];
  return [{ message: `Tableread failed unexpectedly.\n${error instanceof Error ? error.stack : error}` }];
}
