import type { GradeLogsOptions } from "../../client/grade/index.ts";
import { InvalidInput } from "../../core/types/diagnostic.ts";
import { type CommandDefinition, flag, repeatableFlag } from "../command.ts";
import { budgetFlags, CONNECTION_FLAGS, type PlayFlags, parseWith, playOptions, SEED_FLAG } from "../flags.ts";
import type { ReportFlags } from "../report-files.ts";

interface GradeFlags extends PlayFlags, ReportFlags {
  checks?: string;
  sample?: string;
  minPassRate?: string;
  dryRun?: boolean;
  replacePersonalData?: boolean;
}

export const grade: CommandDefinition<GradeFlags> = {
  name: "grade",
  description: "grade recorded conversations, such as production logs, without an agent",
  argument: { syntax: "<logs...>", help: "log files, folders or globs" },
  flags: [
    flag("--checks <file>", "the file with the assertions to check (required)"),
    flag("--sample <n|n%>", "grade only this many conversations, chosen at random"),
    repeatableFlag("--name <name>", "grade only the conversation with this id, or at this file:line"),
    flag("--min-pass-rate <rate>", "pass if this share of the conversations does, such as 0.95 or 95% (default: all)"),
    flag("--replace-personal-data", "report and store emails, phone numbers and card numbers as stand-ins"),
    flag("--parallelism <n|auto>", "grade this many conversations at a time"),
    flag("--dry-run", "count the conversations, and estimate the judge's tokens and cost without calling it"),
    ...budgetFlags(),
    SEED_FLAG,
    ...CONNECTION_FLAGS,
  ],
  writesReports: true,
  async handler(flags, logs) {
    (await import("../small-heap.ts")).keepHeapSmall();
    const { playAndReport, reportDryRun } = await import("../play-and-report.ts");
    const readOptions = () => gradeOptions(logs, flags);
    if (!flags.dryRun)
      return playAndReport(flags, readOptions, (await import("../../client/grade/index.ts")).gradeLogs);
    const { estimateLogs } = await import("../../client/grade/estimate.ts");
    const { logEstimateFacts } = await import("../../report/view/estimate.ts");
    return reportDryRun(flags, readOptions, async (options) => logEstimateFacts(await estimateLogs(options)));
  },
};

async function gradeOptions(logs: string[], flags: GradeFlags): Promise<GradeLogsOptions> {
  const { sampleSize, share } = await import("../../core/util/shares.ts");
  const { checks, replacePersonalData } = flags;
  if (!checks) {
    const hint = "it is YAML, such as: assertions: [{ tool_not_called: issue_refund }]";
    throw new InvalidInput([{ message: "Name a checks file with --checks.", hint }]);
  }
  return {
    ...playOptions([], flags),
    ...{ logs, checks, replacePersonalData },
    sample: parseWith(sampleSize, "--sample", flags.sample),
    minPassRate: parseWith(share, "--min-pass-rate", flags.minPassRate),
  };
}
