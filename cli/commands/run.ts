import { isCi } from "../../client/ci.ts";
import type { RunOptions } from "../../client/types.ts";
import { InvalidInput } from "../../core/types/diagnostic.ts";
import { type CommandDefinition, flag } from "../command.ts";
import {
  budgetFlags,
  CONNECTION_FLAGS,
  PARALLELISM_FLAG,
  PATHS_ARGUMENT,
  type PlayFlags,
  playOptions,
  SEED_FLAG,
  SELECTION_FLAGS,
} from "../flags.ts";
import type { ReportFlags } from "../report-files.ts";

interface RunFlags extends PlayFlags, ReportFlags {
  failed?: boolean;
  watch?: boolean;
  failFast?: boolean;
  failOnAny?: boolean;
  reuse?: boolean;
  baseline?: string;
  dryRun?: boolean;
  branch?: string;
  base?: string;
  revision?: string;
  writeBaseline?: boolean;
  topUp?: boolean;
}

export const run: CommandDefinition<RunFlags> = {
  name: "run",
  description: "play scenarios against the agent and grade them",
  argument: PATHS_ARGUMENT,
  flags: [
    ...SELECTION_FLAGS,
    flag("--failed", "select only the scenarios that failed or errored when they were last played"),
    flag("--watch", "keep running, and play again the scenarios that a saved file affects"),
    flag("--trials <n>", "play this many conversations for each scenario"),
    PARALLELISM_FLAG,
    flag("--fail-fast", "stop at the first scenario that blocks"),
    flag("--fail-on-any", "let any failed trial block, and play no extra trials"),
    flag(
      "--reuse",
      "record model calls or, with --base, replay them and play only what is affected (default: gate.reuse)",
    ),
    flag("--no-reuse", "record nothing, and play every scenario live"),
    flag("--baseline <version|git:ref>", "also play the failing scenarios on this version or commit, and compare"),
    flag("--dry-run", "estimate conversations, tokens, cost and call minutes without calling the agent or a model"),
    ...budgetFlags(),
    flag("--branch <name>", "record the run under this branch (default: the branch that is checked out)"),
    flag("--base <name>", "compare with this branch's baseline, as for a pull request"),
    flag(
      "--write-baseline",
      "outside CI: write this branch's baseline even on a Worker, or if its commit did better before",
    ),
    flag("--top-up", "play more trials to fill this branch's baseline (default: only in CI, on a base branch)"),
    flag("--no-top-up", "play no trials to fill the baseline"),
    flag("--revision <id>", "identify the agent's code by this id, for verify (default: the git tree)"),
    SEED_FLAG,
    ...CONNECTION_FLAGS,
  ],
  writesReports: true,
  async handler(flags, paths) {
    if (flags.dryRun) return dryRun(flags, paths);
    if (!flags.watch) return playOnce(flags, paths);
    return (await import("../watch.ts")).watchAndReport(flags, () => runOptions(paths, flags));
  },
};

async function playOnce(flags: RunFlags, paths: string[]): Promise<number> {
  const [{ runSuite }, { exitCodeOf, playAndShow }, { watchInterruption }] = await Promise.all([
    import("../../client/runs/start.ts"),
    import("../play-and-report.ts"),
    import("../interruption.ts"),
  ]);
  const signal = watchInterruption();
  const isChosen = Boolean(paths.length > 0 || flags.name || flags.tag || flags.failed);
  const showsFailuresEarly = isChosen && !isCi(process.env);
  const result = await playAndShow(flags, () => runOptions(paths, flags), runSuite, {
    signal,
    showsFailuresEarly,
    isLatest: true,
  });
  if (flags.failed && result?.verdict === "passed")
    process.stdout.write("Only the earlier failures were played. Run without --failed to check the rest.\n");
  return exitCodeOf(result, signal);
}

async function runOptions(paths: string[], flags: RunFlags): Promise<RunOptions> {
  checkCombination(flags);
  const { failFast, failOnAny, reuse, baseline, branch, base, revision, writeBaseline, topUp } = flags;
  const options = {
    ...playOptions(paths, flags),
    failFast,
    failOnAny,
    reuse,
    baseline,
    branch,
    base,
    revision,
    writeBaseline,
    topUp,
  };
  return flags.failed ? (await import("../failed.ts")).narrowToFailures(options) : options;
}

function checkCombination({ failed, watch, dryRun, writeBaseline, topUp }: RunFlags): void {
  const replaying = watch ? "--watch" : failed && "--failed";
  const recording = writeBaseline ? "--write-baseline" : topUp && "--top-up";
  const message =
    (replaying && recording && `${replaying} writes no baseline, so it cannot be used with ${recording}.`) ||
    (watch && dryRun && "--dry-run plays nothing, so it cannot be used with --watch.") ||
    (watch && isCi(process.env) && "--watch would never end in CI. If this is not a CI job, set CI=false.");
  if (message) throw new InvalidInput([{ message }]);
}

async function dryRun(flags: RunFlags, paths: string[]): Promise<number> {
  const { estimateSuite } = await import("../../client/runs/start.ts");
  const { estimateFacts } = await import("../../report/view/estimate.ts");
  const { reportDryRun } = await import("../play-and-report.ts");
  return reportDryRun(
    flags,
    () => runOptions(paths, flags),
    async (options) => estimateFacts(await estimateSuite(options)),
  );
}
