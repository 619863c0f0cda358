import { historyCommand, RUN_ID, repeated, withReportFlags } from "../program.ts";

const history = () => import("../commands/history.ts");

historyCommand("runs", "list stored runs, newest first")
  .option("--suite <name>", "only this suite's")
  .option("--branch <name>", "only this branch's")
  .option("--limit <n>", "how many (default: 20)")
  .option("--json", "print JSON")
  .action(async (flags) => {
    process.exitCode = await (await history()).runs(flags);
  });

const show = historyCommand("show", "print a stored run")
  .argument("[run]", RUN_ID)
  .option("--name <name>", "print this scenario, with all of its conversations")
  .action(async (id, flags) => {
    process.exitCode = await (await history()).show(id, flags);
  });
withReportFlags(show);

historyCommand("view", "read a run and the history in a browser")
  .argument("[run]", RUN_ID)
  .option("--port <n>", "serve on this port of 127.0.0.1 (default: a free one)")
  .action(async (id, flags) => {
    process.exitCode = await (await import("../commands/view.ts")).view(id, flags);
  });

historyCommand("cancel", "stop a run that is going on")
  .argument("[run]", RUN_ID)
  .action(async (id, flags) => {
    process.exitCode = await (await history()).cancel(id, flags);
  });

historyCommand("delete", "delete a run and its transcripts")
  .argument("[run]", RUN_ID)
  .option("--suite <name>", "delete all of this suite's runs")
  .action(async (id, flags) => {
    process.exitCode = await (await history()).remove(id, flags);
  });

historyCommand("compare", "set two runs, or versions of the agent, side by side")
  .argument("[runs...]", "two runs (default: the last two) or, with --agent-version, scenario paths")
  .option("--agent-version <name>", 'play this version; repeatable. "current" is the agent as it stands', repeated)
  .option("--trials <n>", "conversations per scenario and version (default: 10)")
  .option("--suite <name>", "the suite (default: the first)")
  .option("--agent <name>", "use this agent, whichever a scenario names")
  .option("--tag <tag>", "only scenarios with this tag; repeatable", repeated)
  .option("--name <name>", "only this scenario; repeatable", repeated)
  .option("--parallelism <n|auto>", "conversations at a time")
  .option("--max-cost <usd>", "the most that each version may spend")
  .option("--max-tokens <n>", "the most that each version may use")
  .option("--seed <n>", "the seed of the runs' random choices")
  .option("--json", "print JSON")
  .action(async (args, flags) => {
    process.exitCode = await (await import("../commands/compare.ts")).compare(args, flags);
  });

historyCommand("verify", "exit 0 only if exactly this agent has cleared the suite")
  .option("--suite <name>", "the suite (default: the first)")
  .option("--agent <name>", "as given to run")
  .option("--agent-version <name>", "as given to run")
  .option("--revision <id>", "as given to run (default: the git tree)")
  .action(async (flags) => {
    process.exitCode = await (await import("../commands/verify.ts")).verify(flags);
  });
