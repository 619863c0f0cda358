import { Command, CommanderError } from "commander";
import manifest from "../package.json" with { type: "json" };
import { formats } from "../report/formats.ts";
import { printable, withoutLogCommands } from "../report/text.ts";
import { EXIT_CODES } from "./exit-codes.ts";

const program = new Command("tableread")
  .description(manifest.description)
  .version(manifest.version)
  .enablePositionalOptions()
  .showHelpAfterError("Add --help to see what it takes.")
  .configureOutput({ outputError: (text, write) => write(withoutLogCommands(printable(text))) })
  .exitOverride();

function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function selectingCommand(name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .argument("[paths...]", "scenario files, folders or globs (default: the suite's)")
    .option("--config <file>", "the config file (default: the nearest tableread.yaml)")
    .option("--suite <name>", "the suite (default: the first)")
    .option("--agent <name>", "use this agent, whichever a scenario names")
    .option("--agent-version <name>", "use one of the agent's named versions")
    .option("--tag <tag>", "only scenarios with this tag; repeatable", repeated)
    .option("--name <name>", "only this scenario, even if it is skipped; repeatable", repeated);
}

/** A command that works on stored runs. `connectionOf` reads its flags. */
function historyCommand(name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .option("--config <file>", "the config file (default: the nearest tableread.yaml)")
    .option("--project <name>", "the project that runs are stored under")
    .option("--api-url <url>", "use this Worker (default: TABLEREAD_API_URL, or else the embedded engine)");
}

const run = selectingCommand("run", "play scenarios against the agent")
  .option("--trials <n>", "conversations per scenario")
  .option("--parallelism <n|auto>", "conversations at a time")
  .option("--fail-fast", "stop at the first scenario that blocks")
  .option("--fail-on-any", "let any failed trial block, and play no extra trials")
  .option("--baseline <version|git:ref>", "play that version live on the scenarios that fail, and compare")
  .option("--dry-run", "estimate conversations, tokens and cost, and call nothing")
  .option("--max-cost <usd>", "stop the run, as errored, once it has spent more than this")
  .option("--max-tokens <n>", "stop the run, as errored, once it has used more than this")
  .option("--branch <name>", "the run's own branch (default: from git)")
  .option("--base <name>", "the branch to compare with, as for a pull request")
  .option("--revision <id>", "what names the agent's code, for verify (default: the git tree)")
  .option("--project <name>", "the project that the run is stored under")
  .option("--seed <n>", "the seed of the run's random choices")
  .option("--api-url <url>", "run on this Worker (default: TABLEREAD_API_URL, or else in this process)")
  .action(async (paths, flags) => {
    const command = flags.dryRun
      ? (await import("./commands/dry-run.ts")).dryRun
      : (await import("./commands/run.ts")).run;
    process.exitCode = await command(paths, flags);
  });
for (const { name, title } of formats) run.option(`--${name} <file>`, `write the result as ${title}`);

const retry = historyCommand("retry", "play more trials of a run's failed and errored scenarios")
  .option("--all", "of every scenario")
  .option("--revision <id>", "what names the agent's code, if the run was given one")
  .action(async (id, flags) => {
    process.exitCode = await (await import("./commands/retry.ts")).retry(id, flags);
  });
const regrade = historyCommand("regrade", "grade a run's transcripts by today's assertions, without the agent").action(
  async (id, flags) => {
    process.exitCode = await (await import("./commands/regrade.ts")).regrade(id, flags);
  },
);
for (const command of [retry, regrade]) {
  command
    .argument("[id]", "a run's id, or its start (default: the latest run)")
    .option("--max-cost <usd>", "stop the run, as errored, once it has spent more than this")
    .option("--max-tokens <n>", "stop the run, as errored, once it has used more than this");
  for (const { name, title } of formats) command.option(`--${name} <file>`, `write the result as ${title}`);
}

const resume = historyCommand("resume", "finish a run whose process died, or attach to a Worker's")
  .argument("[id]", "a run's id, or its start (default: the latest run)")
  .option("--revision <id>", "what names the agent's code, if the run was given one")
  .action(async (id, flags) => {
    process.exitCode = await (await import("./commands/resume.ts")).resume(id, flags);
  });
for (const { name, title } of formats) resume.option(`--${name} <file>`, `write the result as ${title}`);

selectingCommand("validate", "check the config and scenarios without calling anything").action(async (paths, flags) => {
  process.exitCode = await (await import("./commands/validate.ts")).validate(paths, flags);
});

const RUN_ID = "a run's id, or its start (default: the latest run)";
const history = () => import("./commands/history.ts");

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
for (const { name, title } of formats) show.option(`--${name} <file>`, `write the result as ${title}`);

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
    process.exitCode = await (await import("./commands/compare.ts")).compare(args, flags);
  });

historyCommand("verify", "exit 0 only if exactly this agent has cleared the suite")
  .option("--suite <name>", "the suite (default: the first)")
  .option("--agent <name>", "as given to run")
  .option("--agent-version <name>", "as given to run")
  .option("--revision <id>", "as given to run (default: the git tree)")
  .action(async (flags) => {
    process.exitCode = await (await import("./commands/verify.ts")).verify(flags);
  });

// A reader such as `head` may leave early, which must not cost the run its reports or its exit code.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) {
    process.exitCode = EXIT_CODES.errored;
    (await import("./problems.ts")).explain(error);
  } else if (error.exitCode !== 0) {
    process.exitCode = EXIT_CODES.errored;
    (await import("./report-files.ts")).replaceReports(
      { ...run.opts(), ...retry.opts(), ...regrade.opts(), ...resume.opts() },
      [{ message: error.message.replace(/^error: /, "") }],
    );
  }
}
