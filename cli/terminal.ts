import { join, resolve } from "node:path";
import { styleText } from "node:util";
import { locateProject, locateProjectOrFolder, pathFrom, realPath } from "../client/project/locate.ts";
import type { ProjectLocation, Selection } from "../client/types.ts";
import { ClientError } from "../client/types.ts";
import { type Diagnostic, InvalidInput } from "../core/types/diagnostic.ts";
import type { RunResult } from "../core/types/run.ts";
import { memoize } from "../core/util/memoize.ts";
import { type Paint, renderDiagnostics, renderTerminal } from "../report/terminal/index.ts";
import { shellCommand, type Viewpoint } from "../report/view/rerun.ts";
import { reportView } from "../report/view.ts";
import type { ConnectionFlags } from "./flags.ts";
import { type ReportFlags, viewOptions } from "./report-files.ts";

/** How much of a run's id a printed command gives. */
export const SHORT_ID = 8;

/** Colours text only if the stream is a terminal, subject to NO_COLOR and FORCE_COLOR. */
export function paintFor(stream: NodeJS.WriteStream): Paint {
  return (style, text) => styleText(style, text, { stream });
}

/** Makes a report show paths relative to the working directory, so that the user can open and type them. */
export function viewpointOf(options: ProjectLocation & Selection): Viewpoint {
  const { root, configFile } = options.paths ? locateProject(options) : locateProjectOrFolder(options);
  const cwd = realPath(options.cwd);
  return {
    showPath: (path) => pathFrom(cwd, join(root, path)),
    onWindows: process.platform === "win32",
    findsConfig: memoize(
      (file) => configFoundFrom({ ...options, config: undefined, paths: [join(root, file)] }) === configFile,
    ),
  };
}

/**
 * Prints a run's result, and the commands to go on with unless `nextSteps` is false.
 * `isLatest` says that `run --failed` would find this run.
 */
export function printReport(
  result: RunResult,
  viewpoint: Viewpoint,
  flags: ConnectionFlags & ReportFlags,
  { nextSteps = true, isLatest = false } = {},
): void {
  const view = reportView(result, { ...viewpoint, ...viewOptions(flags) });
  const place = placeFlags(result, viewpoint, flags);
  const command = (...words: string[]) => shellCommand(["tableread", ...words, ...place], viewpoint);
  const id = result.run_id.slice(0, SHORT_ID);
  const next = isLatest
    ? { failed: command("run", "--failed"), retry: command("retry"), view: command("view") }
    : {
        retry: command("retry", id),
        view: command("view", id),
        import: (name: string) => command("import", id, "--name", name),
      };
  process.stdout.write(
    renderTerminal(view, { ...viewpoint, paint: paintFor(process.stdout), next: nextSteps && next }),
  );
}

/** The flags that a printed command needs to find a run again. */
export function placeFlags({ config }: RunResult, viewpoint: Viewpoint, flags: ConnectionFlags): string[] {
  return [...configFlags(viewpoint.showPath?.(config) ?? config), ...rerunFlags(flags)];
}

/** Names the config, unless a command with no paths finds it from the working directory. */
function configFlags(config: string): string[] {
  const { configFile } = locateProjectOrFolder({ cwd: process.cwd(), env: process.env });
  return configFile === resolve(realPath(process.cwd()), config) ? [] : ["--config", config];
}

function configFoundFrom(options: ProjectLocation & Selection): string | undefined {
  try {
    return locateProject(options).configFile;
  } catch (error) {
    if (error instanceof InvalidInput) return locateProjectOrFolder(options).configFile;
    throw error;
  }
}

/** The flags that a printed command needs to reach the same Worker and project. */
export function rerunFlags({ apiUrl, project }: ConnectionFlags): string[] {
  // Only the origin, so that a credential in the URL is not printed.
  const origin = apiUrl && (URL.parse(apiUrl)?.origin ?? apiUrl);
  return [...(origin === undefined ? [] : ["--api-url", origin]), ...(project ? ["--project", project] : [])];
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
