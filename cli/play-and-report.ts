import type { RunListener, RunOptions } from "../client/types.ts";
import { InvalidInput } from "../core/types/diagnostic.ts";
import type { RunResult } from "../core/types/run.ts";
import { renderTerminal } from "../report/terminal/index.ts";
import type { Viewpoint } from "../report/view/rerun.ts";
import { reportView } from "../report/view.ts";
import { EXIT_CODES } from "./command.ts";
import type { ConnectionFlags } from "./flags.ts";
import { watchInterruption } from "./interruption.ts";
import { showProgress } from "./progress.ts";
import { prepareReports, type ReportFlags, writeErrorReports, writeReports } from "./report-files.ts";
import { paintFor, printError, viewpointOf } from "./terminal.ts";

/**
 * Calls `play` while showing progress, then prints the result, writes the reports and returns the exit code.
 * `readOptions` is called here so that a bad flag also ends up in the report files.
 */
export async function playAndReport<Options extends RunOptions>(
  flags: ConnectionFlags & ReportFlags,
  readOptions: () => Options,
  play: (options: Options, listener: RunListener) => Promise<RunResult>,
): Promise<number> {
  const signal = watchInterruption();
  let viewpoint: Viewpoint | undefined;
  let options: Options;
  let result: RunResult;
  try {
    await prepareReports(flags);
    options = readOptions();
    viewpoint = { ...viewpointOf(options), extraFlags: rerunFlags(flags) };
    const display = showProgress(process.stderr, paintFor(process.stderr));
    result = await play(options, { signal, onProgress: display.update }).finally(display.close);
  } catch (error) {
    const cause = signal.aborted ? new InvalidInput([{ message: "Interrupted before there was a result." }]) : error;
    await writeErrorReports(flags, printError(cause, viewpoint));
    return signal.aborted ? EXIT_CODES.interrupted : EXIT_CODES.errored;
  }
  process.stdout.write(
    renderTerminal(reportView(result, viewpoint), { ...viewpoint, paint: paintFor(process.stdout) }),
  );
  await writeReports(flags, result, options);
  return signal.aborted ? EXIT_CODES.interrupted : EXIT_CODES[result.verdict];
}

/** The flags that a printed rerun command needs to reach the same Worker and project. */
function rerunFlags({ apiUrl, project }: ConnectionFlags): string[] {
  // Only the origin, so that a credential in the URL is not printed.
  const origin = apiUrl && (URL.parse(apiUrl)?.origin ?? apiUrl);
  return [...(origin === undefined ? [] : ["--api-url", origin]), ...(project ? ["--project", project] : [])];
}
