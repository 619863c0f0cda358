import type { CompiledSuite } from "../../core/config/compile.ts";
import { fingerprintOf } from "../../core/config/fingerprint.ts";
import type { Plan } from "../../core/play/plan.ts";
import { maxCallsOf } from "../../core/play/plan.ts";
import { unpricedModels } from "../../core/run/budget.ts";
import { gatePolicyOf } from "../../core/run/gate-policy.ts";
import type { StartRequest } from "../../core/run/request.ts";
import { retentionOf } from "../../core/run/retention.ts";
import { headOf, type ScenarioHead } from "../../core/run/verdict.ts";
import { Secrets } from "../../core/util/secrets.ts";
import type { Host } from "../host.ts";
import { HttpError } from "../http-error.ts";
import { may, type Principal, scopeOf } from "../principal.ts";
import { sameOriginForAll } from "../runner/tool-address.ts";
import { type Sealed, seal, secretKeyOf } from "../storage/sealing.ts";
import { compileUpload, DEFAULT_PROJECT, digestOf, identityOf } from "./intake.ts";
import { asRegrade, findRecordings, queueRegrade } from "./regrade.ts";
import type { RunRecord, RunStore } from "./run-store.ts";
import { withFiles, withoutSecrets } from "./uploads.ts";

interface Start {
  runId: string;
  request: StartRequest;
  /** Where the request came to, which is where agents reach their mocks. */
  origin: string;
  principal: Principal;
}

/** Compiles an upload and stores it as a run, whole or not at all. */
export async function createRun(
  { runId, request, origin, principal }: Start,
  store: RunStore,
  host: Host,
): Promise<void> {
  const createdAt = Date.now();
  const { regrade_of, project = DEFAULT_PROJECT } = request;
  const recordings = regrade_of === undefined ? undefined : await findRecordings(regrade_of, project, host);
  const sent = await withFiles(
    { ...request, suite: recordings?.record.identity.suite ?? request.suite },
    principal,
    host,
  );
  const upload = recordings ? asRegrade(sent, recordings) : sent;
  // What scenarios call `now`, which for a regrade is when the conversations took place.
  const startedAt = recordings?.record.createdAt ?? createdAt;
  const compiled = compileUpload(upload, host, startedAt);
  const { plan, scenarios } = compiled;
  if (upload.max_cost !== undefined) requirePrices(plan);
  const identity = {
    ...identityOf(runId, upload, compiled),
    ...(recordings && { agent_digest: recordings.record.identity.agent_digest }),
  };
  const subject = { config: upload.config, version: compiled.version, startedAt: new Date(startedAt).toISOString() };
  const heads = scenarios.map((scenario) => headOf(scenario, fingerprintOf(scenario, plan, subject)));
  const memories = await host.project(identity.project).recall(
    identity,
    heads.map((head) => head.fingerprint),
  );
  const sealed = await sealBriefing(compiled, recordings ? undefined : origin, host);

  const { files, baseline_files, secrets: _, relay_client: __, ...asked } = upload;
  const market = gatePolicyOf(asked, compiled.gate, heads.filter((head) => head.skip === undefined).length);
  const secrets = new Secrets(compiled.secrets);
  const { days, setsRetention } = retentionOf(asked, compiled);
  const mark = crypto.randomUUID();
  await admitAndSave(identity, store, host, () => {
    // The same start, sent twice, may have got here first.
    if (store.record) return;
    store.save({
      identity,
      request: asked,
      digest: digestOf(request),
      scope: scopeOf(principal),
      mark,
      createdAt,
      market,
      mostCalls: recordings ? undefined : maxCallsOf(plan),
      retention: { days, setsRetention: setsRetention && may(principal, "setsRetention") },
      notes: recordings
        ? [`The transcripts of the run ${upload.regrade_of} were graded again, and nothing was played.`]
        : [],
      stopped: null,
    });
    store.db.put("sealed", sealed);
    store.db.put("files", withoutSecrets(files, secrets));
    if (baseline_files) store.db.put("baseline_files", withoutSecrets(baseline_files, secrets));
    for (const [id, scenario] of scenarios.entries()) {
      store.addScenario(
        id,
        secrets.conceal(scenario, mark),
        secrets.redact(heads[id] as ScenarioHead),
        memories[id] ?? {},
      );
    }
    if (recordings) queueRegrade(store, recordings);
  });
}

/** Takes one of the project's places for a run, and gives it back if `save`, a transaction, fails. */
export async function admitAndSave(
  { project, run_id }: RunRecord["identity"],
  store: RunStore,
  host: Host,
  save: () => void,
): Promise<void> {
  await host.project(project).admit(run_id);
  try {
    store.db.transaction(save);
  } catch (error) {
    // Another request may have set the same run going.
    if (!store.record || store.record.summary) await host.project(project).release(run_id);
    throw error;
  }
}

/** What Runners need, encrypted. Without an `origin` no mocks are served. */
export async function sealBriefing(compiled: CompiledSuite, origin: string | undefined, host: Host): Promise<Sealed> {
  const { plan, secrets } = compiled;
  const toolOrigins =
    origin === undefined ? {} : ((await host.listenForTools?.(compiled)) ?? sameOriginForAll(plan, origin));
  return seal({ plan, secrets, toolOrigins }, secretKeyOf(host.settings));
}

/** A limit on cost that cannot see what is spent would never stop anything. */
export function requirePrices(plan: Plan): void {
  const unpriced = unpricedModels(plan);
  const hint = "add it under `prices` in the config, or limit the tokens instead";
  const problems = unpriced.map((model) => ({ message: `a limit on cost needs a price for "${model}"`, hint }));
  if (problems.length > 0) throw new HttpError(422, "The request is invalid.", problems);
}
