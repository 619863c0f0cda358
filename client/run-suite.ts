import { relayedOrigins } from "../core/relay/addresses.ts";
import type { RunResult } from "../core/result/run.ts";
import type { StartBody } from "../core/run/request.ts";
import { Api } from "./api.ts";
import { openEndpoint } from "./endpoint.ts";
import { headOfCheckout } from "./git.ts";
import { LocalAgents } from "./local-agents.ts";
import type { RunListener, RunOptions } from "./options.ts";
import { type PreparedSuite, prepareSuite } from "./prepare.ts";
import { redact } from "./redact.ts";
import type { RelayClient } from "./relay/relay-client.ts";
import { workingTree } from "./revision.ts";

/** Plays a suite from a checkout, on a Worker or embedded. It throws `InvalidInput` or `ClientError`. */
export async function runSuite(options: RunOptions, listener: RunListener = {}): Promise<RunResult> {
  const prepared = prepareSuite(options);
  const agents = new LocalAgents(prepared);
  listener.onSecrets?.(agents.secrets);
  const endpoint = await openEndpoint(options, prepared.project);
  let relay: RelayClient | undefined;
  try {
    const [body] = await Promise.all([startBody(prepared, options), agents.start(listener.signal)]);
    listener.signal?.throwIfAborted();
    const api = new Api(endpoint);
    const origins = options.apiUrl ? relayedOrigins(prepared.compiled.plan) : new Set<string>();
    const client = origins.size > 0 ? crypto.randomUUID() : undefined;
    const { run_id: runId } = await api.start(
      { ...body, relay_client: client },
      options.idempotencyKey ?? crypto.randomUUID(),
    );
    if (client) relay = new (await import("./relay/relay-client.ts")).RelayClient(endpoint, { runId, client, origins });
    await followToEnd(api, runId, listener);
    return redact(await api.result(runId), agents.secrets);
  } finally {
    relay?.close();
    await agents.stop();
    endpoint.close();
  }
}

export async function startBody(
  { project, request, compiled, files, baselineFiles }: PreparedSuite,
  options: RunOptions,
): Promise<StartBody> {
  const { agent, ...selection } = request;
  const head = await headOfCheckout(project.root, Object.keys(files));
  return {
    ...selection,
    agent_id: agent,
    project: options.project,
    files,
    baseline_files: baselineFiles,
    secrets: compiled.variables,
    parallelism: options.parallelism,
    fail_fast: options.failFast,
    max_cost: options.maxCost,
    max_tokens: options.maxTokens,
    fail_on_any: options.failOnAny,
    dirty: head.dirty,
    write_baseline: options.writeBaseline,
    default_branch: options.defaultBranch ?? head.defaultBranch,
    branch: options.branch ?? head.branch,
    base: options.base,
    commit: options.commit ?? head.commit,
    revision: options.revision ?? (await workingTree(project.root)),
    read_only_baseline: options.readOnlyBaseline,
    seed: options.seed,
  };
}

async function followToEnd(api: Api, runId: string, { signal, onProgress }: RunListener): Promise<void> {
  const cancelFailed = Promise.withResolvers<never>();
  const cancel = () => void api.cancel(runId).catch(cancelFailed.reject);
  if (signal?.aborted) cancel();
  signal?.addEventListener("abort", cancel);
  try {
    await Promise.race([api.follow(runId, (progress) => onProgress?.(progress)), cancelFailed.promise]);
  } finally {
    signal?.removeEventListener("abort", cancel);
  }
}
