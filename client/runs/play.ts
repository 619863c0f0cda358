import { relayedOrigins } from "../../core/run/addresses.ts";
import type { RunResult, RunSummary } from "../../core/types/run.ts";
import { Secrets } from "../../core/util/secrets.ts";
import { LocalAgents } from "../agents/local-agents.ts";
import { Api } from "../api.ts";
import { openEndpoint } from "../endpoint.ts";
import type { PreparedSuite } from "../project/prepare.ts";
import type { RelayClient } from "../relay/relay-client.ts";
import type { Connection, RunListener } from "../types.ts";
import { withEarlyFailures } from "./early-failures.ts";

/** Starts or reopens a run. `relayClient` is this client's id, if it will relay requests for the run. */
type BeginRun = (api: Api, relayClient: string | undefined, agentsStartedAt: string) => Promise<RunSummary>;

/** Starts the suite's agents, has `begin` start or reopen a run, relays for it, and follows it to its result. */
export function playToEnd(
  prepared: PreparedSuite,
  connection: Connection,
  listener: RunListener,
  begin: BeginRun,
): Promise<RunResult> {
  const { compiled, project } = prepared;
  const agents = new LocalAgents(prepared, connection);
  const origins = connection.apiUrl ? relayedOrigins(compiled.plan, [...agents.traced.keys()]) : new Set<string>();
  const names = compiled.scenarios.map(({ name }) => name);
  return play({ project, agents, origins, names }, connection, listener, begin);
}

/** What the client needs during a run. It leaves out the compiled scenarios, which are large and which the engine has. */
interface LocalSetup {
  project: PreparedSuite["project"];
  agents: LocalAgents;
  /** The origins that the client relays requests to. */
  origins: Set<string>;
  /** The names of the run's scenarios, in order. */
  names: string[];
}

async function play(
  { project, agents, origins, names }: LocalSetup,
  connection: Connection,
  listener: RunListener,
  begin: BeginRun,
): Promise<RunResult> {
  listener.onSecrets?.(agents.secrets);
  const endpoint = await openEndpoint(connection, project, agents.services);
  let relay: RelayClient | undefined;
  try {
    const agentsStartedAt = new Date().toISOString();
    await agents.start(endpoint, listener.signal);
    // The run is cancelled if an agent's command fails, since a cancelled run neither passes nor writes a baseline.
    const signal = AbortSignal.any([agents.failed, listener.signal].filter((each) => each !== undefined));
    listener.signal?.throwIfAborted();
    const api = new Api(endpoint);
    const client = origins.size > 0 ? crypto.randomUUID() : undefined;
    const run = await begin(api, client, agentsStartedAt);
    const runId = run.run_id;
    if (client) {
      const { RelayClient } = await import("../relay/relay-client.ts");
      relay = new RelayClient(endpoint, { runId, client, origins, services: agents.services });
    }
    const secrets = new Secrets(agents.secrets);
    const onProgress = withEarlyFailures(listener, { api, run, names, secrets });
    await followToEnd(api, runId, { signal, onProgress });
    const result = await api.result(runId);
    if (result.verdict !== "passed" && !signal.aborted) await agents.checkAlive();
    const failure = await agents.stop();
    if (failure && !listener.signal?.aborted) throw failure;
    return secrets.redact(result);
  } finally {
    relay?.close();
    await agents.stop();
    endpoint.close();
  }
}

/** Reports progress until the run is over, and cancels the run if the signal aborts. */
async function followToEnd(api: Api, runId: string, { signal, onProgress = () => {} }: RunListener): Promise<void> {
  const cancelFailed = Promise.withResolvers<never>();
  const cancel = () => void api.cancel(runId).catch(cancelFailed.reject);
  if (signal?.aborted) cancel();
  signal?.addEventListener("abort", cancel);
  try {
    await Promise.race([api.follow(runId, onProgress), cancelFailed.promise]);
  } finally {
    signal?.removeEventListener("abort", cancel);
  }
}
