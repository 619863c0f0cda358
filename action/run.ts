import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { info } from "@actions/core";
import { isOwnCommit } from "../client/project/commit.ts";
import { runSuite } from "../client/runs/start.ts";
import type { RunListener, RunOptions } from "../client/types.ts";
import { ClientError } from "../client/types.ts";
import { type Diagnostic, InvalidInput } from "../core/types/diagnostic.ts";
import { isOver, type Progress, type RunResult } from "../core/types/run.ts";
import { realCallsNotice } from "../report/view/estimate.ts";
import { JobHistory } from "./history/job-history.ts";
import { connectionOf, idempotencyKeyOf, type Job } from "./job.ts";
import { logUntrusted, progressLogger, type SecretRedactor } from "./log.ts";
import { hasOidc } from "./oidc.ts";
import { saveUnfinishedRun } from "./saved-state.ts";

// A cancelled job gets SIGINT, then SIGTERM 7.5 s later. The run may use half of that, and the report the rest.
const RUN_GRACE_MS = 3500;
const EXIT_DEADLINE_MS = 7000;

export interface Cancellation {
  signal: AbortSignal;
  /** Rejects once a cancelled run has had its time to stop. */
  overdue: Promise<never>;
}

/** Turns SIGINT and SIGTERM into a cancellation, and exits before the runner would kill the step. */
export function listenForCancellation(): Cancellation {
  const controller = new AbortController();
  const { promise: overdue, reject } = Promise.withResolvers<never>();
  // The signal may come while nothing is waiting for the run.
  overdue.catch(() => {});
  const cancel = () => {
    controller.abort();
    sleep(RUN_GRACE_MS).then(() => reject(controller.signal.reason));
    setTimeout(() => process.exit(1), EXIT_DEADLINE_MS);
  };
  // SIGHUP comes when a runner's terminal is closed, and calls must be hung up then too.
  process.on("SIGINT", cancel).on("SIGTERM", cancel).on("SIGHUP", cancel);
  return { signal: controller.signal, overdue };
}

/** How the step's run ended. Only `result` has a verdict. */
export type Outcome =
  /** With `lacksCache`, the run was embedded and the job had restored no history. */
  | { kind: "result"; result: RunResult; lacksCache: boolean }
  | { kind: "invalid"; diagnostics: Diagnostic[] }
  | { kind: "secrets_withheld"; names: string[] }
  | { kind: "error"; message: string }
  | { kind: "cancelled" };

/** Runs the suite. It never throws, because whatever happens has to reach the check and the comment. */
export async function runJob(job: Job, cancellation: Cancellation, redactor: SecretRedactor): Promise<Outcome> {
  const { signal, overdue } = cancellation;
  try {
    const log = progressLogger();
    const onProgress = (progress: Progress) => {
      if (job.inputs["api-url"]) saveUnfinishedRun(isOver(progress.status) ? "" : progress.run_id);
      log(progress);
    };
    const listener: RunListener = {
      signal,
      onSecrets: (values) => redactor.add(values),
      onRealCalls: (estimate) => info(realCallsNotice(estimate)),
      onProgress,
    };
    const lacksCache = JobHistory.of(job)?.isEmpty ?? false;
    return { kind: "result", result: await Promise.race([resultOf(job, listener), overdue]), lacksCache };
  } catch (error) {
    if (signal.aborted) return { kind: "cancelled" };
    if (error instanceof InvalidInput) return invalidOutcome(job, error.diagnostics);
    if (error instanceof ClientError) return { kind: "error", message: error.message };
    if (error instanceof Error && error.stack) logUntrusted(error.stack);
    return { kind: "error", message: `Tableread failed unexpectedly: ${String(error)}` };
  }
}

async function resultOf(job: Job, listener: RunListener): Promise<RunResult> {
  const { logs, checks, sample, ...inputs } = job.inputs;
  if (!logs || !checks) return runSuite(runOptions(job), listener);
  const { gradeLogs } = await import("../client/grade/index.ts");
  const grading = {
    ...{ logs, checks, sample },
    minPassRate: inputs["min-pass-rate"],
    replacePersonalData: !inputs["keep-personal-data"],
    // `.tableread/` goes into the Actions cache, which any pull request can read.
    store: inputs["api-url"] !== undefined,
  };
  return gradeLogs({ ...runOptions(job), ...grading }, listener);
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
    reuse: inputs.reuse,
    maxCost: inputs["max-cost"],
    baseline: baselineOf(job),
    writeBaseline: trigger.representsBranch,
    forcePushed: trigger.forcePushed,
    defaultBranch: trigger.defaultBranch,
    branch: trigger.branch,
    base: trigger.base,
    commit: trigger.commit,
    idempotencyKey: idempotencyKeyOf(job),
  };
}

/**
 * The input `baseline`, unless it names the commit under test. One step serves both pull requests and pushes, and a
 * push that was compared with itself would pass whatever it broke.
 */
function baselineOf({ inputs: { baseline }, trigger, place, project }: Job): string | undefined {
  if (baseline === undefined || trigger.base || !project) return baseline;
  if (!isOwnCommit(project.root, baseline, place.gitCredentials)) return baseline;
  info("The input `baseline` names the commit under test, so this run is compared with its branch's history instead.");
  return undefined;
}

/** An outside contributor cannot supply a secret, so missing secrets are not reported to them as mistakes to fix. */
function invalidOutcome({ trigger }: Job, diagnostics: Diagnostic[]): Outcome {
  const names = diagnostics.flatMap((item) => item.missing_variable ?? []);
  if (!trigger.untrusted || names.length < diagnostics.length) return { kind: "invalid", diagnostics };
  return { kind: "secrets_withheld", names: [...new Set(names)] };
}
