import type { CompiledSuite } from "../../core/config/compile.ts";
import { digestsOf } from "../../core/config/digests.ts";
import { fingerprintOf } from "../../core/config/fingerprint.ts";
import { type GatePolicy, purchaseFor } from "../../core/gate/extra-trials.ts";
import { rule } from "../../core/gate/gate.ts";
import { judged } from "../../core/gate/statistics.ts";
import { overspent } from "../../core/run/budget.ts";
import type { RetryRequest } from "../../core/run/request.ts";
import { digest } from "../../core/util/digest.ts";
import { Secrets } from "../../core/util/secrets.ts";
import type { Host } from "../host.ts";
import { HttpError } from "../http-error.ts";
import { admitAndSave, requirePrices, sealBriefing } from "./creation.ts";
import { compileUpload } from "./intake.ts";
import { evidenceOf } from "./run-gate.ts";
import type { RunRecord, RunStore, ScenarioRow } from "./run-store.ts";
import { restored, type StoredFiles } from "./uploads.ts";

const RETRIED_NOTE = "The run was retried. Its earlier trials still count, and what they showed to block still blocks.";

type Brought = Pick<RetryRequest, "secrets" | "files" | "baseline_files">;

interface Retry {
  request: RetryRequest;
  key: string;
  /** Where the request came to, which is where agents reach their mocks. */
  origin: string;
}

/** Opens a run that is over and queues more trials, once for each key. A run with nothing to retry stays as it is. */
export async function retryRun({ request, key, origin }: Retry, store: RunStore, host: Host): Promise<void> {
  const receipt = `retry:${digest(key)}`;
  const isDue = () => {
    if (store.db.get(receipt)) return false;
    if (!store.record?.summary) throw new HttpError(409, "The run is not over, so it cannot be retried yet.");
    return true;
  };
  if (!isDue()) return;
  const record = store.record as RunRecord;
  const original = record.request.regrade_of;
  if (original) throw new HttpError(409, `This run is a regrade and plays nothing. Retry the run ${original} instead.`);
  if (!record.stopped && ![...store.scenarios()].some((row) => trialsFor(row, record.market, request.all) > 0)) return;

  const { max_cost = record.request.max_cost, max_tokens = record.request.max_tokens } = request;
  const asked = { ...record.request, max_cost, max_tokens, fail_fast: false };
  if (overspent(asked, store.spending.total))
    throw new HttpError(409, "The run has spent its budget. Retry it with a higher limit on cost or tokens.");
  const restoreSecrets = await prepareReopening({ ...record, request: asked }, request, origin, store, host);

  await admitAndSave(record.identity, store, host, () => {
    // Another request may have got here first.
    if (!isDue()) return;
    const { summary, market, notes, createdAt } = store.record as RunRecord;
    store.db.put(receipt, true);
    for (const row of [...store.scenarios()]) queueAgain(store, row, market, request.all);
    store.save({
      ...record,
      request: asked,
      market: { ...market, writesBaseline: false, topUpBudget: 0 },
      notes: [...new Set([...notes, RETRIED_NOTE])],
      closedMs: Date.now() - createdAt - (summary?.duration_seconds ?? 0) * 1000,
      stopped: null,
      summary: undefined,
    });
    restoreSecrets();
  });
}

/**
 * Rebuilds what only a run's secrets give: its plan, its concealed scenarios and the addresses of its mocks.
 * The function that it returns stores them, and is to be called inside a transaction.
 */
export async function prepareReopening(
  record: RunRecord,
  brought: Brought,
  origin: string,
  store: RunStore,
  host: Host,
): Promise<() => void> {
  const compiled = recompile(record, brought, store, host);
  if (record.request.max_cost !== undefined) requirePrices(compiled.plan);
  const sealed = await sealBriefing(compiled, origin, host);
  const secrets = new Secrets(compiled.secrets);
  return () => {
    // A new mark also tells each Runner that its briefing is out of date.
    const mark = crypto.randomUUID();
    store.save({ ...(store.record as RunRecord), mark });
    store.db.put("sealed", sealed);
    store.db.remove("relay");
    store.db.remove("losses");
    store.db.run("DELETE FROM runners");
    for (const [id, scenario] of compiled.scenarios.entries())
      store.db.put(`scenario:${id}`, secrets.conceal(scenario, mark));
  };
}

function recompile(
  { identity, request, createdAt }: RunRecord,
  brought: Brought,
  store: RunStore,
  host: Host,
): CompiledSuite {
  const { project, config } = identity;
  const files = brought.files ?? restored(store.db.get<StoredFiles>("files") ?? {}, "files");
  // The stored ones come first, since the ref may have moved.
  const earlier = store.db.get<StoredFiles>("baseline_files");
  const baseline_files = earlier && restored(earlier, "baseline_files", brought.baseline_files);
  const upload = { ...request, project, config, secrets: brought.secrets, baseline_files, files };
  const compiled = compileUpload(upload, host, createdAt);
  const digests = digestsOf(compiled, { config, revision: request.revision });
  if (digests.agent_digest !== identity.agent_digest)
    throw new HttpError(409, "With these files and variables the agent is not that of the run. Start a new run.");
  const subject = { config, version: compiled.version, startedAt: new Date(createdAt).toISOString() };
  const today = compiled.scenarios.map((scenario) => fingerprintOf(scenario, compiled.plan, subject));
  if (
    digests.suite_digest !== identity.suite_digest ||
    today.join() !== [...store.scenarios()].map(({ head }) => head.fingerprint).join()
  )
    throw new HttpError(409, "With these files and variables the scenarios are not those of the run. Start a new run.");
  return compiled;
}

function trialsFor(row: ScenarioRow, market: GatePolicy, all: boolean): number {
  const { head, here } = row;
  if (head.skip !== undefined) return 0;
  if (all) return head.trials;
  if (judged(here) < head.trials) return head.trials - judged(here);
  return here.passed === 0 || rule(evidenceOf(row, market), market).blocking ? head.trials : 0;
}

function queueAgain(store: RunStore, row: ScenarioRow, market: GatePolicy, all: boolean): void {
  const { id, head, here } = row;
  const evidence = evidenceOf(row, market);
  const { blocking, settled } = rule(evidence, market);
  // Pooling the trials is not enough: whoever may stop at any time will one day be lucky.
  if (blocking && settled && purchaseFor(evidence, market).baseline === 0)
    store.setHead(id, { ...head, convicted: true });
  const slot = { scenario: id, side: "here", firstOrdinal: judged(here) + here.errored, urgent: false } as const;
  store.queue.add(slot, trialsFor(row, market, all));
}
