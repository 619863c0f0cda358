import { fingerprintOf } from "../../core/config/fingerprint.ts";
import { maxCallsOf } from "../../core/play/plan.ts";
import { gatePolicyOf } from "../../core/run/gate-policy.ts";
import type { StartRequest } from "../../core/run/request.ts";
import { DEFAULT_PROJECT } from "../../core/run/request.ts";
import { type ScenarioInfo, scenarioInfoOf } from "../../core/run/verdict.ts";
import { Secrets } from "../../core/util/secrets.ts";
import type { Host } from "../host.ts";
import { hasRight, type Principal, scopeOf } from "../principal.ts";
import { retentionOf } from "../project/retention.ts";
import { compileUpload, identityOf, requestDigestOf, requirePrices } from "./compile.ts";
import { sealContext } from "./context.ts";
import { asRegrade, enqueueRegrade, findRegradeSource } from "./regrade.ts";
import type { RunRecord, RunStore } from "./store.ts";
import { withFiles, withoutSecrets } from "./uploads.ts";

interface NewRun {
  runId: string;
  request: StartRequest;
  /** The origin that the request came to, which is where agents reach their mocks. */
  origin: string;
  principal: Principal;
}

/** Compiles an upload and stores it as a run, whole or not at all. */
export async function createRun(
  { runId, request, origin, principal }: NewRun,
  store: RunStore,
  host: Host,
): Promise<void> {
  const createdAt = Date.now();
  const { regrade_of, project = DEFAULT_PROJECT } = request;
  const source = regrade_of === undefined ? undefined : await findRegradeSource(regrade_of, project, host);
  const sent = await withFiles({ ...request, suite: source?.record.identity.suite ?? request.suite }, principal, host);
  const upload = source ? asRegrade(sent, source) : sent;
  // What scenarios call `now`, which for a regrade is when the conversations took place.
  const startedAt = source?.record.createdAt ?? createdAt;
  const compiled = compileUpload(upload, host, startedAt);
  const { plan, scenarios } = compiled;
  if (upload.max_cost !== undefined) requirePrices(plan);
  const identity = {
    ...identityOf(runId, upload, compiled),
    ...(source && { agent_digest: source.record.identity.agent_digest }),
  };
  const subject = { config: upload.config, version: compiled.version, startedAt: new Date(startedAt).toISOString() };
  const infos = scenarios.map((scenario) => scenarioInfoOf(scenario, fingerprintOf(scenario, plan, subject)));
  const histories = await host.project(identity.project).scenarioHistories(
    identity,
    infos.map((info) => info.fingerprint),
  );
  const sealed = await sealContext(compiled, source ? undefined : origin, host);

  const { files, baseline_files, secrets: _, relay_client: __, ...storedRequest } = upload;
  const policy = gatePolicyOf(storedRequest, compiled.gate, infos.filter((info) => info.skip === undefined).length);
  const secrets = new Secrets(compiled.secrets);
  const { days, setsRetention } = retentionOf(storedRequest, compiled);
  const contextId = crypto.randomUUID();
  await saveAsActive(identity, store, host, () => {
    // The same start, sent twice, may have got here first.
    if (store.record) return;
    store.save({
      identity,
      request: storedRequest,
      digest: requestDigestOf(request),
      scope: scopeOf(principal),
      contextId,
      createdAt,
      policy,
      maxCalls: source ? undefined : maxCallsOf(plan),
      retention: { days, setsRetention: setsRetention && hasRight(principal, "setsRetention") },
      notes: source
        ? [`The transcripts of the run ${upload.regrade_of} were graded again, and nothing was played.`]
        : [],
      stopped: null,
    });
    store.saveSealedContext(sealed);
    store.db.put("files", withoutSecrets(files, secrets));
    if (baseline_files) store.db.put("baseline_files", withoutSecrets(baseline_files, secrets));
    for (const [id, scenario] of scenarios.entries()) {
      store.addScenario(
        id,
        secrets.conceal(scenario, contextId),
        secrets.redact(infos[id] as ScenarioInfo),
        histories[id] ?? {},
      );
    }
    if (source) enqueueRegrade(store, source);
  });
}

/**
 * Counts a run among its project's active runs, then calls `save` in a transaction. If that fails, it undoes the count.
 */
export async function saveAsActive(
  { project, run_id }: RunRecord["identity"],
  store: RunStore,
  host: Host,
  save: () => void,
): Promise<void> {
  await host.project(project).addActiveRun(run_id);
  try {
    store.db.transaction(save);
  } catch (error) {
    // Another request may have started the same run.
    if (!store.record || store.record.summary) await host.project(project).removeActiveRun(run_id);
    throw error;
  }
}
