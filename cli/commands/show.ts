import { type CommandDefinition, EXIT_CODES, flag } from "../command.ts";
import { CONNECTION_FLAGS, type ConnectionFlags, connectionOptions, RUN_ARGUMENT } from "../flags.ts";
import type { ReportFlags } from "../report-files.ts";

export const show: CommandDefinition<ConnectionFlags & ReportFlags & { name?: string }> = {
  name: "show",
  description: "print a stored run's result",
  argument: RUN_ARGUMENT,
  flags: [flag("--name <name>", "print only this scenario, with all of its conversations"), ...CONNECTION_FLAGS],
  writesReports: true,
  async handler(flags, [id]) {
    (await import("../small-heap.ts")).keepHeapSmall();
    const { loadRun, scenarioNamed } = await import("../../client/runs/history.ts");
    const { renderRuns, renderScenario } = await import("../../report/terminal/history.ts");
    const { prepareReports, writeErrorReports, writeReports } = await import("../report-files.ts");
    const { printError, printReport, rerunFlags, viewpointOf } = await import("../terminal.ts");
    try {
      await prepareReports(flags);
      const options = connectionOptions(flags);
      const result = await loadRun(options, id);
      const scenario = flags.name === undefined ? undefined : scenarioNamed(result, flags.name);
      process.stdout.write(`${renderRuns([result])}\n`);
      if (scenario) process.stdout.write(renderScenario(scenario));
      else printReport(result, { ...viewpointOf(options), extraFlags: rerunFlags(flags) }, flags);
      await writeReports(flags, result, options);
      return EXIT_CODES.passed;
    } catch (error) {
      await writeErrorReports(flags, printError(error));
      return EXIT_CODES.errored;
    }
  },
};
