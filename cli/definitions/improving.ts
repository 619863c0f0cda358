import { historyCommand, RUN_ID, selectingCommand } from "../program.ts";

selectingCommand("audit", "find scenarios that pass against an agent that does nothing, and unused mocks")
  .option("--project <name>", "the project that runs are stored under")
  .option("--api-url <url>", "read the latest run from this Worker (default: TABLEREAD_API_URL)")
  .option("--json", "print JSON")
  .action(async (paths, flags) => {
    process.exitCode = await (await import("../commands/audit.ts")).audit(paths, flags);
  });

historyCommand("suggest", "propose a change to the prompt file from a run's failures")
  .argument("[run]", RUN_ID)
  .option("--agent <name>", "whose failures (default: the first agent that failed)")
  .option("--apply", "write the change as a separate agent version, and play the suite on it")
  .option("--max-cost <usd>", "the most that the run of --apply may spend")
  .option("--max-tokens <n>", "the most that the run of --apply may use")
  .option("--json", "print JSON")
  .action(async (id, flags) => {
    process.exitCode = await (await import("../commands/suggest.ts")).suggest(id, flags);
  });

historyCommand("mcp", "serve these commands to a coding assistant, over stdio").action(async (flags) => {
  (await import("../commands/mcp.ts")).mcp(flags);
});
