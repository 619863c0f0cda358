import { withStartVariables } from "../../core/config/digests.ts";
import { estimateRun } from "../../core/run/estimate.ts";
import { gatePolicyOf } from "../../core/run/gate-policy.ts";
import { estimateRealCalls } from "../../core/run/real-calls.ts";
import type { StartBody } from "../../core/run/request.ts";
import { startRequest } from "../../core/run/request.ts";
import type { Diagnostic } from "../../core/types/diagnostic.ts";
import type { Estimate } from "../../core/types/estimate.ts";
import type { RunResult } from "../../core/types/run.ts";
import { secretsToSend } from "../agents/local-agents.ts";
import { isCi } from "../ci.ts";
import { commitOrder, headOfCheckout } from "../project/git.ts";
import { pathFrom, resolveIn } from "../project/locate.ts";
import { type PreparedSuite, prepareSuite } from "../project/prepare.ts";
import { workingTree } from "../project/revision.ts";
import { unusedFileWarnings } from "../project/unused-files.ts";
import type { RunListener, RunOptions } from "../types.ts";
import { playToEnd } from "./play.ts";

/** Plays a suite from a checkout, on a Worker or embedded. It throws `InvalidInput` or `ClientError`. */
export async function runSuite(options: RunOptions, listener: RunListener = {}): Promise<RunResult> {
  const prepared = prepareSuite(options);
  return runPrepared(prepared, options, listener, unusedFileWarnings(prepared));
}

/** Plays a suite that has been compiled. `moreWarnings` are reported with those that the engine finds. */
export async function runPrepared(
  prepared: PreparedSuite,
  options: RunOptions,
  listener: RunListener,
  moreWarnings?: Promise<Diagnostic[]>,
): Promise<RunResult> {
  const [body, warnings] = await Promise.all([startBody(prepared, options), moreWarnings]);
  const gateOptions = { failOnAny: body.fail_on_any === true, live: body.baseline !== undefined };
  const realCalls = estimateRealCalls(prepared.compiled, gateOptions);
  if (realCalls) listener.onRealCalls?.(realCalls);
  return playToEnd(prepared, options, listener, (api, relay_client, agents_started_at) =>
    api.start({ ...body, warnings, relay_client, agents_started_at }, options.idempotencyKey ?? crypto.randomUUID()),
  );
}

/** The body of the request that starts a run. */
export async function startBody(prepared: PreparedSuite, options: RunOptions): Promise<StartBody> {
  const { project, request, files, baselineFiles, compiled, environment } = prepared;
  const { agent, ...selection } = request;
  const head = await headOfCheckout(project.root, Object.keys(files));
  const commit = options.commit ?? head.commit;
  const order = commit && !options.base ? await commitOrder(project.root, commit) : {};
  const fromRoot = (path: string) => pathFrom(project.root, resolveIn(project.root, options.cwd, path));
  const inCi = isCi(options.env);
  return {
    ...selection,
    path_patterns: options.paths?.length ? options.paths.map(fromRoot) : undefined,
    agent_id: agent,
    project: options.project,
    adopt_default: options.projectIsImplied,
    files,
    baseline_files: baselineFiles,
    secrets: secretsToSend(prepared, options),
    parallelism: options.parallelism,
    fail_fast: options.failFast,
    max_cost: options.maxCost,
    max_tokens: options.maxTokens,
    fail_on_any: options.failOnAny,
    reuse: options.reuse,
    dirty: head.dirty,
    write_baseline: options.writeBaseline,
    outside_ci: !inCi && !options.writeBaseline,
    top_up: options.topUp ?? (inCi ? undefined : false),
    default_branch: options.defaultBranch ?? head.defaultBranch,
    branch: options.branch ?? head.branch,
    base: options.base,
    commit,
    committed_at: order.time,
    commit_parents: order.parents,
    force_pushed: options.forcePushed,
    revision: withStartVariables(options.revision ?? (await workingTree(project.root)), compiled, environment),
    seed: options.seed,
  };
}

/** Estimates what `runSuite` would play and cost with these options. It needs no key and starts nothing. */
export async function estimateSuite(options: RunOptions): Promise<Estimate> {
  const prepared = prepareSuite(options, true);
  const { scenarios, gate } = prepared.compiled;
  const request = startRequest.parse(await startBody(prepared, options));
  const { failOnAny, live, topUpBudget } = gatePolicyOf(request, gate, scenarios.length);
  const topsUp = topUpBudget > 0 && !(options.apiUrl && request.outside_ci);
  return estimateRun(prepared.compiled, { failOnAny, live, topsUp });
}
