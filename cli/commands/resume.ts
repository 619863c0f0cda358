import type { CommandDefinition } from "../command.ts";
import {
  CONNECTION_FLAGS,
  type ConnectionFlags,
  connectionOptions,
  RUN_ARGUMENT,
  SAME_REVISION_FLAG,
} from "../flags.ts";
import type { ReportFlags } from "../report-files.ts";

export const resume: CommandDefinition<ConnectionFlags & ReportFlags & { revision?: string }> = {
  name: "resume",
  description: "finish a run whose process died, or attach to a run on a Worker",
  argument: RUN_ARGUMENT,
  flags: [SAME_REVISION_FLAG, ...CONNECTION_FLAGS],
  writesReports: true,
  async handler(flags, [id]) {
    const { resumeRun } = await import("../../client/runs/rerun.ts");
    const { playAndReport } = await import("../play-and-report.ts");
    return playAndReport(
      flags,
      () => ({ ...connectionOptions(flags), revision: flags.revision }),
      (options, listener) => resumeRun(options, id, listener),
    );
  },
};
