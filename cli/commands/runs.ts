import { type CommandDefinition, EXIT_CODES, flag } from "../command.ts";
import { CONNECTION_FLAGS, type ConnectionFlags, connectionOptions, JSON_FLAG, parseWholeNumber } from "../flags.ts";

interface RunsFlags extends ConnectionFlags {
  suite?: string;
  branch?: string;
  limit?: string;
  json?: boolean;
}

export const runs: CommandDefinition<RunsFlags> = {
  name: "runs",
  description: "list stored runs, newest first",
  flags: [
    flag("--suite <name>", "list only the runs of this suite"),
    flag("--branch <name>", "list only the runs of this branch"),
    flag("--limit <n>", "list at most this many runs (default: 20)"),
    JSON_FLAG,
    ...CONNECTION_FLAGS,
  ],
  async handler({ suite, branch, limit, json, ...flags }) {
    const { listRuns } = await import("../../client/runs/history.ts");
    const { renderRuns } = await import("../../report/terminal/history.ts");
    const filter = { suite, branch, limit: parseWholeNumber("--limit", limit, 1) };
    const found = await listRuns(connectionOptions(flags), filter);
    process.stdout.write(json ? `${JSON.stringify(found, null, 2)}\n` : renderRuns(found));
    return EXIT_CODES.passed;
  },
};
