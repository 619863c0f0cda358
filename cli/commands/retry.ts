import { retryRun } from "../../client/retry.ts";
import { connectionOf } from "../flags.ts";
import { budgetOf, playAndReport, type RunFlags } from "./run.ts";

export function retry(id: string | undefined, flags: RunFlags & { all?: boolean }): Promise<number> {
  return playAndReport(
    flags,
    () => ({ ...connectionOf(flags), ...budgetOf(flags), all: flags.all, revision: flags.revision }),
    (options, listener) => retryRun(options, id, listener),
  );
}
