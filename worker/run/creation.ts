import type { StartRequest } from "../../core/run/request.ts";
import { headOf, type ScenarioHead } from "../../core/run/verdict.ts";
import { Secrets } from "../../core/secrets.ts";
import { fingerprintOf } from "../../core/suite/fingerprint.ts";
import type { Host } from "../host.ts";
import { sameOriginForAll } from "../runner/tool-address.ts";
import { seal, secretKeyOf } from "../storage/sealing.ts";
import { compileUpload, digestOf, identityOf, withFiles } from "./intake.ts";
import { marketOf } from "./run-gate.ts";
import type { RunStore } from "./run-store.ts";

interface Start {
  runId: string;
  request: StartRequest;
  /** Where the request came to, which is where agents reach their mocks. */
  origin: string;
}

/** Compiles an upload and stores it as a run, whole or not at all. */
export async function createRun({ runId, request, origin }: Start, store: RunStore, host: Host): Promise<void> {
  const createdAt = Date.now();
  const upload = await withFiles(request, host);
  const compiled = compileUpload(upload, host, createdAt);
  const { plan, scenarios } = compiled;
  const identity = identityOf(runId, upload, compiled);
  const subject = { config: upload.config, version: compiled.version, startedAt: new Date(createdAt).toISOString() };
  const heads = scenarios.map((scenario) => headOf(scenario, fingerprintOf(scenario, plan, subject)));
  const memories = await host.project(identity.project).recall(
    identity,
    heads.map((head) => head.fingerprint),
  );
  const toolOrigins = (await host.listenForTools?.(compiled)) ?? sameOriginForAll(plan, origin);
  const sealed = await seal({ plan, secrets: compiled.secrets, toolOrigins }, secretKeyOf(host.settings));

  const { files, baseline_files, secrets: _, relay_client: __, ...asked } = upload;
  const market = marketOf(asked, compiled.gate, heads.filter((head) => head.skip === undefined).length);
  const secrets = new Secrets(compiled.secrets);
  const mark = crypto.randomUUID();
  store.db.transaction(() => {
    // The same start, sent twice, may have got here first.
    if (store.record) return;
    store.save({
      identity,
      request: asked,
      digest: digestOf(request),
      mark,
      createdAt,
      market,
      notes: [],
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
  });
}
