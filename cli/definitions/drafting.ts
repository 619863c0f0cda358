import { historyCommand, program, repeated } from "../program.ts";

historyCommand("import", "turn a stored trial, a chat log, a CSV or a list of messages into scenarios")
  .argument("[source]", "a file, or a run's id (default: the latest run)")
  .option("--name <name>", "the run's scenario (default: the first that failed)")
  .option("--trial <n>", "that scenario's trial, from 1 (default: its first failure)")
  .option("--conversation", "send a list's messages in one conversation")
  .option("--var <name=value>", "set one of the agent's variables; repeatable", repeated)
  .option("--suite <name>", "the suite to add to (default: the run's, or the first)")
  .option("--agent <name>", "the agent that the scenarios test")
  .option("--out <file>", "save to this new file (default: one named after the first scenario)")
  .option("--print", "print the scenarios and save nothing")
  .action(async (source, flags) => {
    process.exitCode = await (await import("../commands/import.ts")).importCommand(source, flags);
  });

program
  .command("generate")
  .description("have a model draft scenarios from the agent's prompt, tools and documents")
  .option("--focus <focus>", "prompt, tools, transfer or knowledge (default: prompt)")
  .option("--count <n>", "how many drafts, up to 20 (default: 5)")
  .option("--from <documents...>", "text files to draw on")
  .option("--config <file>", "the config file (default: the nearest tableread.yaml)")
  .option("--suite <name>", "the suite to add to (default: the first)")
  .option("--agent <name>", "the agent that the scenarios test")
  .option("--save", "save the drafts instead of printing them")
  .option("--out <file>", "save them to this new file")
  .action(async (flags) => {
    process.exitCode = await (await import("../commands/generate.ts")).generate(flags);
  });
