// Retry and resume. Both must compile the run again from secrets that the client sends anew, since none are kept.
import type { CompiledSuite } from "../../core/config/compile.ts";
import { digestsOf } from "../../core/config/digests.ts";
import { fingerprintOf } from "../../core/config/fingerprint.ts";
import { isUnchanged } from "../../core/gate/evidence.ts";
import { scenarioTrials } from "../../core/gate/extra-trials.ts";
import type { Decision } from "../../core/gate/gate.ts";
import { judged } from "../../core/gate/statistics.ts";
import { overspent } from "../../core/run/budget.ts";
import type { RetryRequest } from "../../core/run/request.ts";
import { digest } from "../../core/util/digest.ts";
import { Secrets } from "../../core/util/secrets.ts";
import type { Host } from "../host.ts";
import { HttpError } from "../http-error.ts";
import { compileUpload, requireClient, requirePrices } from "./compile.ts";
import { sealContext } from "./context.ts";
import { saveAsActive } from "./create.ts";
import { decisionsOf, enqueue, gateStateOf } from "./gate.ts";
import type { RunLifecycle } from "./lifecycle.ts";
import type { RunRecord, RunStore, ScenarioRow } from "./store.ts";
import { restoreFiles, type StoredFiles } from "./uploads.ts";

const RETRIED_NOTE =
  "The run was retried. Its earlier trials still count, and a scenario that already blocked stays blocked.";

/** What a client sends again, because the run could not store it. */
export type Resent = Pick<RetryRequest, "secrets" | "files" | "baseline_files" | "relay_client">;

/** The run to reopen. */
interface RunToReopen {
  store: RunStore;
  host: Host;
  lifecycle: RunLifecycle;
  /** The origin that the request came to, which is where agents reach their mocks. */
  origin: string;
}

/** Reopens a run that is over and queues more trials, once for each `key`. A run with nothing to retry is unchanged. */
export async function retryRun(run: RunToReopen, request: RetryRequest, key: string): Promise<void> {
  const { store, host } = run;
  const receipt = `retry:${digest(key)}`;
  const isDue = () => {
    if (store.db.get(receipt)) return false;
    if (!store.record?.summary) throw new HttpError(409, "The run is not over, so it cannot be retried yet.");
    return true;
  };
  if (!isDue()) return;
  const record = store.requireRecord();
  const original = record.request.regrade_of;
  if (original) throw new HttpError(409, `This run is a regrade and plays nothing. Retry the run ${original} instead.`);
  const decisions = decisionsOf(store, record);
  const needsTrials = (row: ScenarioRow) => trialsToRetry(row, decisions[row.id] as Decision, request.all) > 0;
  if (!record.stopped && ![...store.scenarios()].some(needsTrials)) return;

  const { max_cost = record.request.max_cost, max_tokens = record.request.max_tokens } = request;
  const newRequest = { ...record.request, max_cost, max_tokens, fail_fast: false };
  if (overspent(newRequest, store.spending.total))
    throw new HttpError(409, "The run has spent its budget. Retry it with a higher limit on cost or tokens.");
  const saveContext = await rebuildContext(run, { ...record, request: newRequest }, request);

  await saveAsActive(record.identity, store, host, () => {
    // Another request may have got here first.
    if (!isDue()) return;
    const { summary, policy, notes, createdAt, closedMs } = store.requireRecord();
    const isFirstRetry = closedMs === undefined;
    store.db.put(receipt, true);
    enqueueRetry(store, store.requireRecord(), request.all);
    store.save({
      ...record,
      request: newRequest,
      policy: { ...policy, writesBaseline: false, topUpBudget: 0 },
      notes: isFirstRetry ? [...notes, RETRIED_NOTE] : notes,
      closedMs: Date.now() - createdAt - (summary?.duration_seconds ?? 0) * 1000,
      stopped: null,
      summary: undefined,
    });
    saveContext();
  });
}

/** Makes an unfinished run playable under this host's key. Leases stay, so each Runner finds its saved trials. */
export async function resumeRun(run: RunToReopen, resent: Resent): Promise<void> {
  const { store } = run;
  const saveContext = await rebuildContext(run, store.requireRecord(), resent);
  if (!store.requireRecord().summary) store.db.transaction(saveContext);
}

/**
 * Rebuilds what depends on a run's secrets: its plan, its concealed scenarios and the addresses of its mocks.
 * Returns a function that stores them, to be called inside a transaction.
 */
async function rebuildContext(run: RunToReopen, record: RunRecord, resent: Resent): Promise<() => void> {
  const { store, host, lifecycle, origin } = run;
  const compiled = recompile(run, record, resent);
  if (record.request.max_cost !== undefined) requirePrices(compiled.plan);
  requireClient(compiled.plan, resent.relay_client, host);
  const sealed = await sealContext(compiled, origin, host);
  const secrets = new Secrets(compiled.secrets);
  return () => {
    // The new id also tells each Runner that its context is out of date.
    const contextId = crypto.randomUUID();
    store.save({ ...store.requireRecord(), contextId });
    store.saveSealedContext(sealed.context);
    store.parts.save(sealed.parts, sealed.needs);
    for (const [id, scenario] of compiled.scenarios.entries())
      store.saveScenario(id, secrets.conceal(scenario, contextId));
    lifecycle.reopen();
  };
}

/** Compiles a run again, and refuses if that gives another agent or other scenarios. */
function recompile({ store, host }: RunToReopen, record: RunRecord, resent: Resent): CompiledSuite {
  const { identity, request, createdAt } = record;
  const { project, config } = identity;
  const files = resent.files ?? restoreFiles(store.db.get<StoredFiles>("files") ?? {}, "files");
  // The baseline's stored files take precedence, since its git ref may have moved.
  const stored = store.db.get<StoredFiles>("baseline_files");
  const baseline_files = stored && restoreFiles(stored, "baseline_files", resent.baseline_files);
  const upload = { ...request, project, config, secrets: resent.secrets, baseline_files, files };
  const compiled = compileUpload(upload, host, createdAt);

  const digests = digestsOf(compiled, { config, revision: request.revision });
  if (digests.agent_digest !== identity.agent_digest)
    throw new HttpError(409, "These files and variables give a different agent than the run had. Start a new run.");
  const subject = { config, version: compiled.version, startedAt: new Date(createdAt).toISOString() };
  const fingerprints = compiled.scenarios.map((scenario) => fingerprintOf(scenario, compiled.plan, subject));
  const storedFingerprints = [...store.scenarios()].map(({ info }) => info.fingerprint);
  if (digests.suite_digest !== identity.suite_digest || fingerprints.join() !== storedFingerprints.join())
    throw new HttpError(409, "These files and variables give different scenarios than the run had. Start a new run.");
  return compiled;
}

/** How many trials a retry adds to a scenario: those that it lacks, or a new set if it failed or `all` is asked for. */
function trialsToRetry({ info, candidate }: ScenarioRow, { blocking }: Decision, all: boolean): number {
  if (info.skip !== undefined) return 0;
  if (all) return info.trials;
  if (isUnchanged({ replay: info.replay, candidate })) return 0;
  if (judged(candidate) < info.trials) return info.trials - judged(candidate);
  return candidate.passed === 0 || blocking ? info.trials : 0;
}

function enqueueRetry(store: RunStore, record: RunRecord, all: boolean): void {
  const decisions = decisionsOf(store, record);
  const { rows, scenarios, assessment } = gateStateOf(store, record.policy);
  const stillWanted = scenarioTrials(scenarios, assessment, record.policy);
  for (const row of rows) {
    const decision = decisions[row.id] as Decision;
    const { blocking, settled, blockedBy } = decision;
    // A scenario that already blocked stays blocked. Otherwise retrying often enough would pass it by chance.
    const isDecided =
      (blockedBy !== undefined && blockedBy !== "dataset") || (settled && stillWanted[row.id]?.baseline === 0);
    if (blocking && isDecided) store.setInfo(row.id, { ...row.info, confirmedFailure: true });
    enqueue(store, row, { candidate: trialsToRetry(row, decision, all), baseline: 0 });
  }
}
