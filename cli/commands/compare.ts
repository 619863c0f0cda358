import { ClientError } from "../../client/client-error.ts";
import { compareRuns, compareVersions } from "../../client/compare.ts";
import type { SideBySide } from "../../core/run/comparison.ts";
import { isOver } from "../../core/types/run.ts";
import { lines } from "../../report/columns.ts";
import { renderSideBySide } from "../../report/side-by-side.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { type ConnectionFlags, connectionOf, type SelectionFlags } from "../flags.ts";
import { watchInterruption } from "../interruption.ts";
import { type ProgressDisplay, showProgress } from "../progress.ts";
import { paintFor } from "../terminal.ts";
import { optionsOf } from "./run.ts";

interface CompareFlags extends ConnectionFlags, Omit<SelectionFlags, "agentVersion"> {
  agentVersion?: string[];
  json?: boolean;
}

export async function compare(args: string[], flags: CompareFlags): Promise<number> {
  const comparison = await (flags.agentVersion ? ofVersions(args, flags.agentVersion, flags) : ofRuns(args, flags));
  if (!comparison) return EXIT_CODES.interrupted;
  process.stdout.write(flags.json ? `${JSON.stringify(comparison, null, 2)}\n` : renderSideBySide(comparison));
  const isWhole = comparison.sides.every(({ status, errored, stopped }) => isOver(status) && !errored && !stopped);
  return isWhole && comparison.scenarios.length > 0 ? EXIT_CODES.passed : EXIT_CODES.errored;
}

function ofRuns(ids: string[], { config, project, apiUrl, json: _, ...others }: CompareFlags): Promise<SideBySide> {
  if (ids.length > 2) throw new ClientError("Give at most two runs to compare.");
  if (Object.keys(others).length > 0) {
    throw new ClientError("Stored runs are compared whole. To choose and play scenarios, add --agent-version.");
  }
  return compareRuns(connectionOf({ config, project, apiUrl }), ids[0], ids[1]);
}

async function ofVersions(paths: string[], versions: string[], flags: CompareFlags): Promise<SideBySide | undefined> {
  const signal = watchInterruption();
  let display: ProgressDisplay | undefined;
  try {
    return await compareVersions(optionsOf(paths, { ...flags, agentVersion: undefined }), versions, {
      signal,
      onProgress: (progress) => display?.update(progress),
      onVersion(name) {
        display?.close();
        process.stderr.write(lines(`Version ${name}`));
        display = showProgress(process.stderr, paintFor(process.stderr));
      },
    });
  } catch (error) {
    if (signal.aborted) return undefined;
    throw error;
  } finally {
    display?.close();
  }
}
