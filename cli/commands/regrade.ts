import type { CommandDefinition } from "../command.ts";
import {
  type BudgetFlags,
  budgetFlags,
  budgetOptions,
  CONNECTION_FLAGS,
  type ConnectionFlags,
  connectionOptions,
  RUN_ARGUMENT,
} from "../flags.ts";
import type { ReportFlags } from "../report-files.ts";

export const regrade: CommandDefinition<ConnectionFlags & BudgetFlags & ReportFlags> = {
  name: "regrade",
  description: "grade a run's conversations again with the current assertions, without calling the agent",
  argument: RUN_ARGUMENT,
  flags: [...budgetFlags(), ...CONNECTION_FLAGS],
  writesReports: true,
  async handler(flags, [id]) {
    const { regradeRun } = await import("../../client/runs/rerun.ts");
    const { playAndReport } = await import("../play-and-report.ts");
    return playAndReport(
      flags,
      () => ({ ...connectionOptions(flags), ...budgetOptions(flags) }),
      (options, listener) => regradeRun(options, id, listener),
    );
  },
};
