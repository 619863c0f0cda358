import { mostCallsOf } from "../../core/calls/phone-config.ts";
import { unpricedModels } from "../../core/run/budget.ts";
import { marketOf } from "../../core/run/market.ts";
import type { StartRequest } from "../../core/run/request.ts";
import { retentionOf } from "../../core/run/retention.ts";
import { headOf, type ScenarioHead } from "../../core/run/verdict.ts";
import { Secrets } from "../../core/secrets.ts";
import type { CompiledSuite } from "../../core/suite/compile.ts";
import { fingerprintOf } from "../../core/suite/fingerprint.ts";
import type { Plan } from "../../core/suite/plan.ts";
import type { Host } from "../host.ts";
import { may, type Principal, scopeOf } from "../principal.ts";
import { Refusal } from "../refusal.ts";
import { sameOriginForAll } from "../runner/tool-address.ts";
import { type Sealed, seal, secretKeyOf } from "../storage/sealing.ts";
import { compileUpload, digestOf, identityOf, withAllSecrets, withFiles } from "./intake.ts";
import { asRegrade, findRecordings, queueRegrade } from "./regrade.ts";
import type { RunStore } from "./run-store.ts";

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
  const ready = request.regrade_of === undefined ? host.compiled : undefined;
  const createdAt = ready ? Date.parse(ready.startedAt) : Date.now();
  const sent = await withFiles(request, host);
  const recordings =
    sent.regrade_of === undefined ? undefined : await findRecordings(sent.regrade_of, sent.project, host);
  const upload = recordings ? asRegrade(sent, recordings) : sent;
  // What scenarios call `now`, which for a regrade is when the conversations took place.
  const startedAt = recordings?.record.createdAt ?? createdAt;
  const compiled = ready ? withAllSecrets(ready, upload, host) : compileUpload(upload, host, startedAt);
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
  await host.project(identity.project).admit(runId);

  const { files, baseline_files, secrets: _, relay_client: __, ...asked } = upload;
  const market = marketOf(asked, compiled.gate, heads.filter((head) => head.skip === undefined).length);
  const secrets = new Secrets(compiled.secrets);
  const { days, setsRetention } = retentionOf(asked, compiled);
  const mark = crypto.randomUUID();
  store.db.transaction(() => {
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
      mostCalls: recordings ? undefined : mostCallsOf(plan),
      retention: { days, setsRetention: setsRetention && may(principal, "setsRetention") },
      notes: recordings
        ? [`The transcripts of the run ${upload.regrade_of} were graded again, and nothing was played.`]
        : [],
      stopped: null,
    });
    store.db.put("sealed", sealed);
    store.db.put("files", secrets.redact(files));
    if (baseline_files) store.db.put("baseline_files", secrets.redact(baseline_files));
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
  if (problems.length > 0) throw new Refusal(422, "The request is invalid.", problems);
}
