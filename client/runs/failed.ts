// Finds the scenarios that are failing, from the stored runs, and selects them in today's files.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { isFiltered } from "../../core/run/gate-policy.ts";
import type { RunSummary, ScenarioResult } from "../../core/types/run.ts";
import { headOfCheckout } from "../project/git.ts";
import { dataDirectory, locateProject } from "../project/locate.ts";
import { prepareSuite } from "../project/prepare.ts";
import { ClientError, type RunOptions } from "../types.ts";
import { shortestNames } from "./dataset-names.ts";
import { listPlayedRuns, loadRun } from "./history.ts";

/** How many runs are searched for the last one of the whole suite. */
const MAX_RUNS = 200;

/** `failed` covers a flaky scenario and an errored one. A scenario is `unplayed` if its run stopped before judging it. */
export type Outcome = "passed" | "failed" | "unplayed";

/** What a run found out about a scenario. It has no outcome if it was marked `skip`, or was only replayed. */
export function outcomeOf(scenario: ScenarioResult, { stopped }: RunSummary): Outcome | undefined {
  const { status, failed_trials, blocking, trials } = scenario;
  if (failed_trials > 0 || blocking) return "failed";
  if (status === "passed") return "passed";
  if (status === "unchanged") return undefined;
  if (trials.some((trial) => trial.status === "errored" && trial.ended_by !== "cancelled")) return "failed";
  return status === "skipped" && stopped?.reason !== "fail_fast" ? undefined : "unplayed";
}

interface LatestOutcomes {
  /** The newest of the runs that were read. */
  run: RunSummary;
  scenarios: Map<string, { outcome: Outcome; file: string }>;
}

/**
 * Each scenario's latest outcome. The last run may have played only a few, so earlier runs of the same suite, agent and
 * version are read too, back to one that played them all. Undefined if there is no run.
 */
async function latestOutcomes(options: RunOptions): Promise<LatestOutcomes | undefined> {
  const runs = await recentRuns(options);
  const isAsked = ({ agent, version }: RunSummary) =>
    (options.agent ?? agent) === agent && (options.version ?? version) === version;
  const run = runs.find(isAsked) ?? runs[0];
  if (!run) return undefined;
  const scenarios: LatestOutcomes["scenarios"] = new Map();
  for (const { run_id } of sinceWholeRun(runs.filter((other) => targetOf(other) === targetOf(run)))) {
    const result = await loadRun(options, run_id);
    for (const scenario of result.scenarios) {
      const outcome = outcomeOf(scenario, result);
      const isOpen = (scenarios.get(scenario.name)?.outcome ?? "unplayed") === "unplayed";
      if (outcome && isOpen) scenarios.set(scenario.name, { outcome, file: scenario.file });
    }
  }
  return { run, scenarios };
}

/** The runs that say how the scenarios stand, newest first. Without a `suite`, those of every suite. */
export async function recentRuns(options: RunOptions): Promise<RunSummary[]> {
  // Opening the embedded engine would create its folder.
  if (!options.apiUrl && !existsSync(dataDirectory(locateProject(options)))) return [];
  return listPlayedRuns(options, { suite: options.suite, branch: await sharedBranchOf(options), limit: MAX_RUNS });
}

/** The runs back to the last one that played the whole suite. Those before it have nothing to add. */
export function sinceWholeRun(runs: RunSummary[]): RunSummary[] {
  const whole = runs.findIndex(({ filtered, status, stopped }) => !filtered && status === "completed" && !stopped);
  return whole < 0 ? runs : runs.slice(0, whole + 1);
}

const targetOf = ({ suite, agent, version }: RunSummary) => JSON.stringify([suite, agent, version]);

/** A Worker also holds the runs of other people and of CI, so there only the branch's own count. */
async function sharedBranchOf(options: RunOptions): Promise<string | undefined> {
  if (!options.apiUrl) return undefined;
  return options.branch ?? (await headOfCheckout(locateProject(options).root, [])).branch;
}

export interface Failures {
  /** The last run. */
  run: RunSummary;
  /** The scenarios to play again. There may be none. */
  names: string[];
  /** Failures that today's selection lacks, because they were renamed, deleted, skipped or filtered out. */
  leftOut: string[];
  /** Plays `names` as the last run did, and writes no baseline. Use it only if there are `names`. */
  options: RunOptions;
}

/** Finds the scenarios that failed, errored or were never reached when last played. Paths, tags and names narrow them. */
export async function findFailures(given: RunOptions): Promise<Failures> {
  const latest = await latestOutcomes(given);
  if (!latest) throw await noRunError(given);
  const { run, scenarios } = latest;
  const { root, configFile } = locateProject(given);
  const { agent = run.selection?.agent, version = run.selection?.version } = given;
  // Only failures are played, which is no fair sample of a branch.
  const options = { ...given, config: configFile, suite: run.suite, agent, version, writeBaseline: false };
  const failing = [...scenarios].filter(([, { outcome }]) => outcome !== "passed");

  let prepared = prepareSuite(options, true);
  // The last run may have been given files that are not the suite's own.
  const outside = failing.flatMap(([, { file }]) =>
    file in prepared.files || !existsSync(join(root, file)) ? [] : file,
  );
  if (outside.length > 0 && !isFiltered(given)) {
    const files = [...prepared.compiled.scenarios.map(({ at }) => at.file), ...failing.map(([, { file }]) => file)];
    options.paths = [...new Set(files)].map((file) => join(root, file)).filter(existsSync);
    prepared = prepareSuite(options, true);
  }

  const played = prepared.compiled.scenarios.filter(({ skip }) => skip === undefined);
  // It may also have asked for a tag that the suite leaves out.
  const excluded = given.tags?.length || given.names?.length ? [] : prepared.compiled.unselected;
  const available = new Set([...played.map(({ name }) => name), ...excluded]);
  const leftOut = failing.filter(([name]) => !available.has(name));
  // A scenario that has never been played, in the file of a failure that is gone, may be that failure renamed.
  const existing = new Set([...prepared.compiled.scenarios.map(({ name }) => name), ...prepared.compiled.unselected]);
  const filesOfGone = new Set(leftOut.flatMap(([name, { file }]) => (existing.has(name) ? [] : file)));
  const renamed = played.filter(({ name, at }) => filesOfGone.has(at.file) && !scenarios.has(name));
  const names = [...failing.flatMap(([name]) => (available.has(name) ? name : [])), ...renamed.map(({ name }) => name)];
  return {
    run,
    names,
    leftOut: leftOut.map(([name]) => name),
    options: { ...options, names: shortestNames(names, played) },
  };
}

async function noRunError(options: RunOptions): Promise<ClientError> {
  const branch = await sharedBranchOf(options);
  const what = options.suite === undefined ? locateProject(options).configPath : `the suite "${options.suite}"`;
  const where = branch === undefined ? "" : ` on the branch ${branch}`;
  return new ClientError(`There is no run of ${what}${where} yet, so there are no failures to play again.`);
}
