import { type CommandDefinition, flag } from "../command.ts";
import {
  type BudgetFlags,
  budgetFlags,
  budgetOptions,
  CONNECTION_FLAGS,
  type ConnectionFlags,
  connectionOptions,
  RUN_ARGUMENT,
  SAME_REVISION_FLAG,
} from "../flags.ts";
import type { ReportFlags } from "../report-files.ts";

interface RetryFlags extends ConnectionFlags, BudgetFlags, ReportFlags {
  all?: boolean;
  revision?: string;
}

export const retry: CommandDefinition<RetryFlags> = {
  name: "retry",
  description: "play more trials of a run's failed and errored scenarios",
  argument: RUN_ARGUMENT,
  flags: [
    flag("--all", "play more trials of every scenario, including those that passed"),
    SAME_REVISION_FLAG,
    ...budgetFlags(),
    ...CONNECTION_FLAGS,
  ],
  writesReports: true,
  async handler(flags, [id]) {
    const { retryRun } = await import("../../client/runs/rerun.ts");
    const { playAndReport } = await import("../play-and-report.ts");
    return playAndReport(
      flags,
      () => ({ ...connectionOptions(flags), ...budgetOptions(flags), all: flags.all, revision: flags.revision }),
      (options, listener) => retryRun(options, id, listener),
    );
  },
};
