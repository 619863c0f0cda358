import type { RunListener, RunOptions } from "../../client/options.ts";
import { runSuite } from "../../client/run-suite.ts";
import { InvalidInput } from "../../core/types/diagnostic.ts";
import type { RunResult } from "../../core/types/run.ts";
import type { Viewpoint } from "../../report/rerun.ts";
import { renderTerminal } from "../../report/terminal/index.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { dollars, type SelectionFlags, selectionOf, wholeNumber } from "../flags.ts";
import { watchInterruption } from "../interruption.ts";
import { explain } from "../problems.ts";
import { showProgress } from "../progress.ts";
import { prepareReports, type ReportFlags, replaceReports, writeReports } from "../report-files.ts";
import { paintFor, viewpointOf } from "../terminal.ts";

export interface RunFlags extends SelectionFlags, ReportFlags {
  trials?: string;
  parallelism?: string;
  failFast?: boolean;
  failOnAny?: boolean;
  baseline?: string;
  maxCost?: string;
  maxTokens?: string;
  branch?: string;
  base?: string;
  revision?: string;
  project?: string;
  seed?: string;
  apiUrl?: string;
}

type Player<Options> = (options: Options, listener: RunListener) => Promise<RunResult>;

export function run(paths: string[], flags: RunFlags): Promise<number> {
  return playAndReport(flags, () => optionsOf(paths, flags), runSuite);
}

/** Shows progress, prints the result, writes the reports and gives the exit code, for every command that ends in a run. */
export async function playAndReport<Options extends RunOptions>(
  flags: RunFlags,
  readOptions: () => Options,
  player: Player<Options>,
): Promise<number> {
  const signal = watchInterruption();
  let viewpoint: Viewpoint | undefined;
  let options: Options;
  let result: RunResult;
  try {
    await prepareReports(flags);
    options = readOptions();
    viewpoint = { ...viewpointOf(options), extraFlags: connectionFlags(flags) };
    result = await play(player, options, signal);
  } catch (error) {
    const cause = signal.aborted ? new InvalidInput([{ message: "Interrupted before there was a result." }]) : error;
    await replaceReports(flags, explain(cause, viewpoint));
    return signal.aborted ? EXIT_CODES.interrupted : EXIT_CODES.errored;
  }
  process.stdout.write(renderTerminal(result, { ...viewpoint, paint: paintFor(process.stdout) }));
  await writeReports(flags, result, options);
  return signal.aborted ? EXIT_CODES.interrupted : EXIT_CODES[result.verdict];
}

async function play<Options>(player: Player<Options>, options: Options, signal: AbortSignal): Promise<RunResult> {
  const display = showProgress(process.stderr, paintFor(process.stderr));
  try {
    return await player(options, { signal, onProgress: display.update });
  } finally {
    display.close();
  }
}

export function optionsOf(paths: string[], flags: RunFlags): RunOptions {
  const { parallelism, failFast, failOnAny, baseline, branch, base, project } = flags;
  return {
    ...selectionOf(paths, flags),
    trials: wholeNumber("--trials", flags.trials, 1),
    parallelism:
      parallelism === "auto" ? "auto" : wholeNumber("--parallelism", parallelism, 1, 'It also takes "auto".'),
    seed: wholeNumber("--seed", flags.seed, 0),
    failFast,
    failOnAny,
    ...budgetOf(flags),
    baseline,
    branch,
    base,
    revision: flags.revision,
    project,
    apiUrl: (flags.apiUrl ?? process.env.TABLEREAD_API_URL) || undefined,
    apiToken: async () => process.env.TABLEREAD_API_TOKEN || undefined,
  };
}

function connectionFlags({ apiUrl, project }: RunFlags): string[] {
  // The origin alone, so that no credential in the URL is printed.
  const origin = apiUrl && (URL.parse(apiUrl)?.origin ?? apiUrl);
  return [...(origin === undefined ? [] : ["--api-url", origin]), ...(project ? ["--project", project] : [])];
}

export function budgetOf(flags: RunFlags): Pick<RunOptions, "maxCost" | "maxTokens"> {
  return { maxCost: dollars("--max-cost", flags.maxCost), maxTokens: wholeNumber("--max-tokens", flags.maxTokens, 1) };
}
