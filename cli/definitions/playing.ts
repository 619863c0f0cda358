import { historyCommand, RUN_ID, selectingCommand, withReportFlags } from "../program.ts";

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
      ? (await import("../commands/dry-run.ts")).dryRun
      : (await import("../commands/run.ts")).run;
    process.exitCode = await command(paths, flags);
  });
withReportFlags(run);

const retry = historyCommand("retry", "play more trials of a run's failed and errored scenarios")
  .option("--all", "of every scenario")
  .option("--revision <id>", "what names the agent's code, if the run was given one")
  .action(async (id, flags) => {
    process.exitCode = await (await import("../commands/retry.ts")).retry(id, flags);
  });
const regrade = historyCommand("regrade", "grade a run's transcripts by today's assertions, without the agent").action(
  async (id, flags) => {
    process.exitCode = await (await import("../commands/regrade.ts")).regrade(id, flags);
  },
);
for (const command of [retry, regrade]) {
  command
    .argument("[id]", RUN_ID)
    .option("--max-cost <usd>", "stop the run, as errored, once it has spent more than this")
    .option("--max-tokens <n>", "stop the run, as errored, once it has used more than this");
  withReportFlags(command);
}

const resume = historyCommand("resume", "finish a run whose process died, or attach to a Worker's")
  .argument("[id]", RUN_ID)
  .option("--revision <id>", "what names the agent's code, if the run was given one")
  .action(async (id, flags) => {
    process.exitCode = await (await import("../commands/resume.ts")).resume(id, flags);
  });
withReportFlags(resume);

selectingCommand("validate", "check the config and scenarios without calling anything").action(async (paths, flags) => {
  process.exitCode = await (await import("../commands/validate.ts")).validate(paths, flags);
});

/** After a usage error, the report files of these must not stay green. */
export const playingCommands = [run, retry, regrade, resume];
