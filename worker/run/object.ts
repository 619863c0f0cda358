import type { DeployStatus } from "../../core/gate/deploy.ts";
import type { RelayCall, ResponsePart } from "../../core/net/relay-protocol.ts";
import { gradedRunRequest } from "../../core/run/graded-logs.ts";
import { resumeRequest, retryRequest, startRequest } from "../../core/run/request.ts";
import type { SuiteOutline } from "../../core/run/test-changes.ts";
import type { Progress, RunSummary, ScenarioPage, ScenarioResult } from "../../core/types/run.ts";
import type { Entry } from "../../core/types/transcript.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import { LIMITS } from "../../core/util/limits.ts";
import { decodeMulaw } from "../../core/voice/audio/mulaw.ts";
import type { HistoryCell } from "../../report/view/history.ts";
import type { Host, ObjectStorage } from "../host.ts";
import { HttpError } from "../http-error.ts";
import { type Principal, type RunOwner, withVerifiedClaims } from "../principal.ts";
import type { SyncReply, SyncRequest } from "../runner/protocol.ts";
import type { AudioChunk } from "../runner/recorder.ts";
import { readRequest } from "../validation.ts";
import { ClientMonitor } from "./client-monitor.ts";
import { requestDigestOf } from "./compile.ts";
import { unsealContext } from "./context.ts";
import { createRun } from "./create.ts";
import { requirePlayed, saveGradedRun } from "./graded-logs.ts";
import { RunLifecycle } from "./lifecycle.ts";
import { briefOf, historyCellsOf, type Overview, overviewOf, type TrialInContext, trialAt } from "./page-data.ts";
import { outlineOfRun } from "./read-history.ts";
import type { RecordingStore, StoredRecording } from "./recording-store.ts";
import { type RegradeSource, regradeSourceOf } from "./regrade.ts";
import type { RelaySocket } from "./relay.ts";
import { type Resent, resumeRun, retryRun } from "./reopen.ts";
import { pageOf, summarizeRun } from "./results.ts";
import { type References, type RunRecord, RunStore } from "./store.ts";
import type { StoredFiles } from "./uploads.ts";

const MAX_POLL_MS = 10_000;
/** Each wait is a call that costs the front Worker some of its CPU time. */
const MAX_WAIT_MS = 60_000;
const PROGRESS_PAUSE_MS = 200;
const FINISHED_AT_ONCE = 2000;

/**
 * The Run object, of which there is one for each run: the methods that the API, Runners and other objects call.
 * Every change of state is synchronous, because the embedded host does not hold other calls back during an `await`.
 */
export class RunObject {
  readonly #storage: ObjectStorage;
  readonly #host: Host;
  readonly #store: RunStore;
  readonly #client: ClientMonitor;
  readonly #lifecycle: RunLifecycle;
  #nextCheckAt = 0;

  constructor(storage: ObjectStorage, host: Host) {
    this.#storage = storage;
    this.#host = host;
    this.#store = new RunStore(storage);
    this.#client = new ClientMonitor(this.#store);
    this.#lifecycle = new RunLifecycle(storage, this.#store, host, this.#client);
  }

  /** Creates the run, or resumes it if the same start is sent again. */
  async start(runId: string, body: Uint8Array, origin: string, principal: Principal): Promise<RunSummary> {
    const request = withVerifiedClaims(readRequest(startRequest, body), principal);
    const digest = requestDigestOf(request);
    const isResent = this.#store.record !== undefined;
    if (!isResent) await createRun({ runId, request, origin, principal }, this.#store, this.#host);
    if (this.#record.digest !== digest)
      throw new HttpError(409, "This Idempotency-Key was already used for another request.");
    if (isResent) await this.#makePlayable(request, origin);
    return this.#begin(request.relay_client);
  }

  /** Creates a run from logs that the client has graded. */
  saveGraded(runId: string, body: Uint8Array, principal: Principal): Promise<RunSummary> {
    // A result wraps what was logged, which may itself be at the limit.
    const request = readRequest(gradedRunRequest, body, 2 * LIMITS.jsonDepth);
    return saveGradedRun(runId, request, principal, this.#store, this.#host);
  }

  async retry(body: Uint8Array, key: string, origin: string): Promise<RunSummary> {
    requirePlayed(this.#record);
    const request = readRequest(retryRequest, body);
    if (this.#record.summary) await this.#lifecycle.closing;
    await retryRun({ store: this.#store, host: this.#host, lifecycle: this.#lifecycle, origin }, request, key);
    return this.#begin(request.relay_client);
  }

  async resume(body: Uint8Array, origin: string): Promise<RunSummary> {
    const request = readRequest(resumeRequest, body);
    await this.#makePlayable(request, origin);
    return this.#begin(request.relay_client);
  }

  /** Whether this host can read the run's secrets. An embedded host cannot read those of an earlier process. */
  async isPlayable(): Promise<boolean> {
    const sealed = this.#store.sealedContext;
    return sealed !== undefined && (await unsealContext(sealed, this.#host)) !== undefined;
  }

  /** Answers the requests that are waiting for a change, so that the host can close. */
  halt(): void {
    this.#lifecycle.changes.notify();
  }

  owner(): RunOwner {
    const { identity, scope } = this.#record;
    return { project: identity.project, scope };
  }

  summary(): RunSummary {
    const record = this.#record;
    return record.summary ?? summarizeRun(this.#store, record, false);
  }

  page(cursor?: string, runUrl?: string | null): ScenarioPage {
    const record = this.#record;
    // One transaction takes its lock once, where thousands of reads would each take their own.
    return this.#store.db.transaction(() => pageOf(this.#store, record, cursor, runUrl));
  }

  overview(): Overview {
    return overviewOf(this.#store, this.#record);
  }

  brief(): Overview<ScenarioResult> {
    return briefOf(this.#store, this.#record);
  }

  historyCells(): HistoryCell[] {
    return historyCellsOf(this.#store, this.#record);
  }

  /** `run` is the summary as the caller has it, since only the host knows whether the run was interrupted. */
  trialAt(run: RunSummary, scenario: number, position: number): TrialInContext {
    return trialAt(this.#store, run, scenario, position);
  }

  /** A trial's transcript, for a later run that compares with this one. */
  transcript(trial: number): Entry[] | undefined {
    return this.#store.record && this.#store.results.get(trial)?.transcript;
  }

  /** The conversations that a scenario was compared with, for a later run that compares with the same. */
  references(scenario: number): References | undefined {
    return this.#store.record && this.#store.references(scenario);
  }

  /** What the run's tests look like, for a pull request to be compared with. */
  outline(): SuiteOutline | undefined {
    const { record } = this.#store;
    return record && outlineOfRun(this.#store, record);
  }

  /** What a regrade of this run needs to know. */
  regradeSource(): RegradeSource {
    requirePlayed(this.#record);
    return regradeSourceOf(this.#store, this.#record);
  }

  trial(id: number): TrialResult | undefined {
    return this.#store.record && this.#store.results.get(id);
  }

  addAudio(chunk: AudioChunk): boolean {
    return this.#store.record !== undefined && this.#store.audio.add(chunk);
  }

  findAudio(conversation: string): StoredRecording {
    const found = this.#audio.find(conversation);
    if (!found) throw new HttpError(404, "The run has no recording of this conversation.");
    return found;
  }

  /** A piece of a recording as 16-bit samples. */
  readAudio(trial: number, start: number): Uint8Array {
    return new Uint8Array(decodeMulaw(this.#audio.read(trial, start)).buffer);
  }

  files(): StoredFiles | undefined {
    return this.#store.record && this.#store.db.get("files");
  }

  /** The trials that finished after the first `after`. With `wait`, it waits a while for some. */
  async progress(after: number, wait: boolean): Promise<Progress> {
    if (wait) {
      // The pause gathers the trials that finish close together into one answer.
      const over = await this.waitForEnd(PROGRESS_PAUSE_MS);
      if (!over && this.#store.results.finishedAfter(after, 1).length === 0)
        await this.#lifecycle.changes.next(MAX_POLL_MS);
    }
    const { identity, summary, reuse } = this.#record;
    const finished = this.#store.results.finishedAfter(after, FINISHED_AT_ONCE);
    const status = summary && finished.length < FINISHED_AT_ONCE ? summary.status : "running";
    return {
      run_id: identity.run_id,
      status,
      total_trials: this.#store.totalTrials,
      replays: reuse?.replays,
      cursor: after + finished.length,
      finished,
    };
  }

  /** Waits a while for the run to end, and returns whether it has. */
  async waitForEnd(timeoutMs: number): Promise<boolean> {
    const deadline = Date.now() + Math.min(timeoutMs, MAX_WAIT_MS);
    while (!this.#record.summary && Date.now() < deadline)
      await this.#lifecycle.changes.next(Math.min(deadline - Date.now(), MAX_POLL_MS));
    return this.#record.summary !== undefined;
  }

  cancel(): RunSummary {
    if (!this.#record.summary) this.#lifecycle.cancel();
    return this.summary();
  }

  async delete(): Promise<void> {
    const { identity, summary } = this.#record;
    if (!summary) throw new HttpError(409, "The run is not over. Cancel it first.");
    await this.#host.project(identity.project).forgetRun(identity.run_id);
    await this.#store.db.destroy();
  }

  /** Deletes the run's data and its Runners', whether or not it ever ended. The Project calls it when it prunes. */
  async discard(): Promise<void> {
    const runId = this.#store.record?.identity.run_id;
    if (runId) for (const { runner } of this.#store.queue.loads()) await this.#host.runner(runId, runner).discard();
    await this.#store.db.destroy();
  }

  /** For the Project's check of whether this run clears a deploy. */
  deployStatuses(): DeployStatus[] {
    const played = [...this.#store.scenarios()].filter(({ info }) => info.skip === undefined);
    const datasets = new Map(this.#record.summary?.datasets?.map((dataset) => [dataset.name, dataset]));
    return played.map(({ info: { name, minPassRate, critical, confirmedFailure, row }, candidate }) => ({
      name,
      minPassRate,
      critical,
      confirmedFailure,
      candidate,
      dataset: row && datasets.get(row.dataset),
    }));
  }

  attachRelay(client: string, socket: RelaySocket): void {
    if (this.#record.summary) throw new HttpError(409, "The run is over.");
    this.#client.attach(client, socket);
    this.#lifecycle.advance();
  }

  relay(call: RelayCall): Promise<ResponsePart[]> {
    return this.#client.relay.call(call);
  }

  sync(request: SyncRequest): Promise<SyncReply> {
    return this.#lifecycle.sync(request);
  }

  /** The periodic check, which runs until the run is over. */
  async alarm(): Promise<void> {
    if (this.#store.record?.summary || !this.#store.record) return;
    // An alarm that the host brought forward is no check: Runners and the client would have had no time to answer.
    if (Date.now() < this.#nextCheckAt) return this.#storage.setAlarm(this.#nextCheckAt);
    await this.#planNextCheck();
    this.#lifecycle.check();
  }

  #planNextCheck(): Promise<void> {
    this.#nextCheckAt = Date.now() + this.#host.settings.watchMs;
    return this.#storage.setAlarm(this.#nextCheckAt);
  }

  get #record(): RunRecord {
    return this.#store.requireRecord();
  }

  /** The recordings of a run that exists. Reading those of a deleted run would create its tables again. */
  get #audio(): RecordingStore {
    this.#store.requireRecord();
    return this.#store.audio;
  }

  async #makePlayable(resent: Resent, origin: string): Promise<void> {
    if (this.#record.summary || (await this.isPlayable())) return;
    await resumeRun({ store: this.#store, host: this.#host, lifecycle: this.#lifecycle, origin }, resent);
  }

  /** Starts playing a stored run, unless it is over. `relayClient` is the secret of the client that will relay. */
  async #begin(relayClient: string | undefined): Promise<RunSummary> {
    if (this.#record.summary) return this.#record.summary;
    this.#client.expect(relayClient);
    const summary = this.summary();
    await this.#planNextCheck();
    await this.#host.project(summary.project).recordRun(summary);
    this.#lifecycle.advance();
    return summary;
  }
}
