import { statSync } from "node:fs";
import { info } from "@actions/core";
import { ClientError } from "../client/client-error.ts";
import { isOwnCommit } from "../client/commit.ts";
import type { RunOptions } from "../client/options.ts";
import { runSuite } from "../client/run-suite.ts";
import { type Diagnostic, InvalidInput } from "../core/types/diagnostic.ts";
import { isOver, type Progress, type RunResult } from "../core/types/run.ts";
import type { Cancellation } from "./cancellation.ts";
import { connectionOf, type Job } from "./job.ts";
import { logUntrusted, progressLogger } from "./log.ts";
import type { Masks } from "./masks.ts";
import { hasOidc } from "./oidc.ts";
import { idempotencyKeyOf, saveUnfinishedRun } from "./unfinished-run.ts";

export type Outcome =
  | { kind: "result"; result: RunResult }
  | { kind: "invalid"; diagnostics: Diagnostic[] }
  | { kind: "secrets_withheld"; names: string[] }
  | { kind: "fault"; message: string }
  | { kind: "cancelled" };

/** Never throws: whatever happens has to reach the check and the comment. */
export async function play(job: Job, cancellation: Cancellation, masks: Masks): Promise<Outcome> {
  const { signal, overdue } = cancellation;
  try {
    const log = progressLogger();
    const onProgress = (progress: Progress) => {
      if (job.inputs["api-url"]) saveUnfinishedRun(isOver(progress.status) ? "" : progress.run_id);
      log(progress);
    };
    const listener = { signal, onSecrets: (values: string[]) => masks.add(values), onProgress };
    return { kind: "result", result: await Promise.race([runSuite(runOptions(job), listener), overdue]) };
  } catch (error) {
    if (signal.aborted) return { kind: "cancelled" };
    if (error instanceof InvalidInput) return refusal(job, error.diagnostics);
    if (error instanceof ClientError) return { kind: "fault", message: error.message };
    if (error instanceof Error && error.stack) logUntrusted(error.stack);
    return { kind: "fault", message: `Tableread failed unexpectedly: ${String(error)}` };
  }
}

function runOptions(job: Job): RunOptions {
  const { inputs, trigger, place } = job;
  if (!statSync(place.cwd, { throwIfNoEntry: false })?.isDirectory()) {
    const message = `The input \`working-directory\` names no folder: ${inputs["working-directory"]}`;
    throw new InvalidInput([{ message, hint: "Is the repository checked out in an earlier step?" }]);
  }
  if (inputs["api-url"] && !inputs["api-token"] && !hasOidc()) {
    const message = "The input `api-url` is set, but `api-token` is empty and the job has no OIDC token.";
    const hint =
      "Add id-token: write to the workflow's permissions, or pass the Worker's token as the input api-token.";
    throw new InvalidInput([{ message, hint, missing_variable: "api-token" }]);
  }
  return {
    ...place,
    ...connectionOf(job),
    paths: inputs.scenarios,
    suite: inputs.suite,
    agent: inputs.agent,
    version: inputs["agent-version"],
    trials: inputs.trials,
    parallelism: inputs.parallelism,
    failFast: inputs["fail-fast"],
    failOnAny: inputs["fail-on-any"],
    maxCost: inputs["max-cost"],
    baseline: baselineOf(job),
    writeBaseline: trigger.speaksForBranch,
    defaultBranch: trigger.defaultBranch,
    branch: trigger.branch,
    base: trigger.base,
    commit: trigger.commit,
    idempotencyKey: idempotencyKeyOf(job),
  };
}

/** One step serves pull requests and pushes alike, and a push held to itself would excuse whatever it broke. */
function baselineOf({ inputs: { baseline }, trigger, place }: Job): string | undefined {
  if (baseline === undefined || trigger.base || !isOwnCommit(place.root ?? place.cwd, baseline)) return baseline;
  info("The input `baseline` names the commit under test, so this run is held to its branch's history instead.");
  return undefined;
}

/** An outside contributor cannot supply a secret, but can and should hear of any other mistake. */
function refusal({ trigger }: Job, diagnostics: Diagnostic[]): Outcome {
  const names = diagnostics.flatMap((item) => item.missing_variable ?? []);
  if (!trigger.outsider || names.length < diagnostics.length) return { kind: "invalid", diagnostics };
  return { kind: "secrets_withheld", names: [...new Set(names)] };
}
