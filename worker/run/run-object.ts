import type { Standing } from "../../core/gate/floor.ts";
import type { Part, RelayCall } from "../../core/net/relay-protocol.ts";
import { type RetryRequest, resumeRequest, retryRequest } from "../../core/run/request.ts";
import type { Progress, RunSummary, ScenarioPage } from "../../core/types/run.ts";
import type { Entry } from "../../core/types/transcript.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import { decodeMulaw } from "../../core/voice/audio/mulaw.ts";
import type { FirstFault } from "../../report/findings.ts";
import type { Host, ObjectStorage } from "../host.ts";
import { HttpError } from "../http-error.ts";
import { confined, type Ownership, type Principal } from "../principal.ts";
import type { SyncReply, SyncRequest } from "../runner/protocol.ts";
import type { AudioChunk } from "../runner/recorder.ts";
import { type Sealed, secretKeyOf, unseal } from "../storage/sealing.ts";
import { gatherReferences, lessonsOf } from "./conclusion.ts";
import { createRun } from "./creation.ts";
import { Dispatcher } from "./dispatcher.ts";
import { digestOf, readRequest, readStartRequest } from "./intake.ts";
import { News } from "./news.ts";
import type { RecordingStore, StoredRecording } from "./recording-store.ts";
import { type Recordings, recordingsOf } from "./regrade.ts";
import type { RelaySocket } from "./relay.ts";
import { RelayWatch } from "./relay-watch.ts";
import { prepareReopening, retryRun } from "./reopening.ts";
import { buyNextRound, spareBaselineAnOutage } from "./run-gate.ts";
import { faultsOf, type Overview, overviewOf, type TrialInContext, trialAt } from "./run-pages.ts";
import { pageOf, summarizeRun } from "./run-report.ts";
import { type RunRecord, RunStore } from "./run-store.ts";
import type { StoredFiles } from "./uploads.ts";

const LONGEST_POLL_MS = 10_000;
const PROGRESS_PAUSE_MS = 200;
const FINISHED_AT_ONCE = 2000;

/** One per run: its scenarios, its queue of trials and their results. Every change of state is synchronous. */
export class RunObject {
  readonly #storage: ObjectStorage;
  readonly #host: Host;
  readonly #store: RunStore;
  readonly #dispatcher: Dispatcher;
  readonly #relayWatch: RelayWatch;
  readonly #news = new News();
  #closing: Promise<void> | undefined;

  constructor(storage: ObjectStorage, host: Host) {
    this.#storage = storage;
    this.#host = host;
    this.#store = new RunStore(storage);
    this.#relayWatch = new RelayWatch(this.#store);
    this.#dispatcher = new Dispatcher(this.#store, host, this.#relayWatch, (inTouch) => this.#proceed(inTouch));
  }

  /** Parses and validates the upload here, since a Worker on the Free plan has 10 ms of CPU. */
  async start(runId: string, body: Uint8Array, origin: string, principal: Principal): Promise<RunSummary> {
    const request = confined(readStartRequest(body), principal);
    const digest = digestOf(request);
    const isResent = this.#store.record !== undefined;
    if (!isResent) await createRun({ runId, request, origin, principal }, this.#store, this.#host);
    const record = this.#record;
    if (record.digest !== digest)
      throw new HttpError(409, "This Idempotency-Key was already used for another request.");
    if (isResent) await this.#takeUp(request, origin);
    return this.#begin(request.relay_client);
  }

  async retry(body: Uint8Array, key: string, origin: string): Promise<RunSummary> {
    const request = readRequest(retryRequest, body);
    if (this.#record.summary) await this.#closing;
    await retryRun({ request, key, origin }, this.#store, this.#host);
    return this.#begin(request.relay_client);
  }

  async resume(body: Uint8Array, origin: string): Promise<RunSummary> {
    const request = readRequest(resumeRequest, body);
    await this.#takeUp(request, origin);
    return this.#begin(request.relay_client);
  }

  /** Whether this host can read the run's secrets. An embedded host cannot read those of an earlier process. */
  async isPlayable(): Promise<boolean> {
    const sealed = this.#store.record && this.#store.db.get<Sealed>("sealed");
    return sealed !== undefined && (await unseal(sealed, secretKeyOf(this.#host.settings))) !== undefined;
  }

  /** Leases stay as they are, so that each Runner finds the trials that it saved. */
  async #takeUp(brought: Pick<RetryRequest, "secrets" | "files" | "baseline_files">, origin: string): Promise<void> {
    if (this.#record.summary || (await this.isPlayable())) return;
    const restoreSecrets = await prepareReopening(this.#record, brought, origin, this.#store, this.#host);
    if (this.#record.summary) return;
    this.#store.db.transaction(restoreSecrets);
    this.#dispatcher.tellAll();
  }

  /** For a host that closes while a request waits for news. */
  halt(): void {
    this.#news.announce();
  }

  async #begin(relayClient: string | undefined): Promise<RunSummary> {
    if (this.#record.summary) return this.#record.summary;
    this.#relayWatch.expect(relayClient);
    const summary = this.summary();
    await this.#storage.setAlarm(Date.now() + this.#host.settings.watchMs);
    await this.#host.project(summary.project).recordRun(summary);
    this.#proceed();
    return summary;
  }

  ownership(): Ownership {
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

  faults(): (FirstFault | undefined)[] {
    return this.#store.record ? faultsOf(this.#store) : [];
  }

  trialAt(scenario: number, position: number): TrialInContext {
    return trialAt(this.#store, this.#record, scenario, position);
  }

  /** For a later run that compares with this one. */
  transcript(trial: number): Entry[] | undefined {
    return this.#store.record && this.#store.result(trial)?.transcript;
  }

  /** For a regrade of this run. */
  recordings(): Recordings {
    return recordingsOf(this.#store, this.#record);
  }

  trial(id: number): TrialResult | undefined {
    return this.#store.record && this.#store.result(id);
  }

  addAudio(chunk: AudioChunk): boolean {
    return this.#store.record !== undefined && this.#store.audio.add(chunk);
  }

  findAudio(conversation: string): StoredRecording {
    const found = this.#audio.find(conversation);
    if (!found) throw new HttpError(404, "The run has no recording of this conversation.");
    return found;
  }

  /** As 16-bit samples. It is decoded here, since a Worker on the Free plan has 10 ms of CPU. */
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
      if (!over && this.#store.finishedAfter(after, 1).length === 0) await this.#news.next(LONGEST_POLL_MS);
    }
    const { identity, summary } = this.#record;
    const finished = this.#store.finishedAfter(after, FINISHED_AT_ONCE);
    const status = summary && finished.length < FINISHED_AT_ONCE ? summary.status : "running";
    return {
      run_id: identity.run_id,
      status,
      total_trials: this.#store.totalTrials,
      cursor: after + finished.length,
      finished,
    };
  }

  /** Whether the run is over, after waiting for that for a while. */
  async waitForEnd(mostMs: number): Promise<boolean> {
    const deadline = Date.now() + Math.min(mostMs, LONGEST_POLL_MS);
    while (!this.#record.summary && Date.now() < deadline) await this.#news.next(deadline - Date.now());
    return this.#record.summary !== undefined;
  }

  cancel(): RunSummary {
    if (!this.#record.summary) {
      this.#dispatcher.stop({ reason: "cancelled", message: "The run was cancelled." });
      // It may have been stopped already, by a process that died before its Runners knew.
      this.#dispatcher.tellAll();
      this.#proceed();
    }
    return this.summary();
  }

  async delete(): Promise<void> {
    const { identity, summary } = this.#record;
    if (!summary) throw new HttpError(409, "The run is not over. Cancel it first.");
    await this.#host.project(identity.project).forgetRun(identity.run_id);
    await this.#store.db.destroy();
  }

  /** For the Project, which prunes a run whether or not it ever ended. */
  async discard(): Promise<void> {
    const runId = this.#store.record?.identity.run_id;
    if (runId) for (const { runner } of this.#store.queue.loads()) await this.#host.runner(runId, runner).discard();
    await this.#store.db.destroy();
  }

  standings(): Standing[] {
    const played = [...this.#store.scenarios()].filter(({ head }) => head.skip === undefined);
    return played.map(({ head: { name, minPassRate, critical, convicted }, here }) => ({
      name,
      minPassRate,
      critical,
      convicted,
      here,
    }));
  }

  attachRelay(client: string, socket: RelaySocket): void {
    if (this.#record.summary) throw new HttpError(409, "The run is over.");
    this.#relayWatch.attach(client, socket);
    this.#proceed();
  }

  relay(call: RelayCall): Promise<Part[]> {
    return this.#relayWatch.relay.call(call);
  }

  sync(request: SyncRequest): Promise<SyncReply> {
    return this.#dispatcher.sync(request);
  }

  /** The watchdog: it finds lost Runners, and takes up whatever a restart cut short. */
  async alarm(): Promise<void> {
    if (this.#store.record?.summary || !this.#store.record) return;
    await this.#storage.setAlarm(Date.now() + this.#host.settings.watchMs);
    this.#dispatcher.check();
    this.#proceed();
  }

  get #record(): RunRecord {
    const record = this.#store.record;
    if (!record) throw new HttpError(404, "There is no such run.");
    return record;
  }

  /** Reading a run that is gone must not make its tables again. */
  get #audio(): RecordingStore {
    if (!this.#store.record) throw new HttpError(404, "There is no such run.");
    return this.#store.audio;
  }

  /** Hands out what can be played now, or closes the run when nothing is left. */
  #proceed(inTouch?: number): void {
    if (this.#store.queue.isEmpty && !this.#closing && !this.#record.summary) {
      const record = spareBaselineAnOutage(this.#store, this.#record);
      if (!record.stopped) buyNextRound(this.#store, record);
    }
    this.#dispatcher.handOut(inTouch);
    this.#news.announce();
    if (!this.#store.queue.isEmpty) return;
    this.#closing ??= this.#close()
      .catch((error) => this.#host.report(error))
      .finally(() => {
        this.#closing = undefined;
      });
  }

  /** A run reads as over only once its Project knows, so that a client that exits then loses nothing. */
  async #close(): Promise<void> {
    const record = this.#record;
    if (record.summary) return;
    await gatherReferences(this.#store, record, this.#host);
    const summary = summarizeRun(this.#store, record, true);
    await this.#host.project(summary.project).concludeRun(
      summary,
      this.#store.db.transaction(() => lessonsOf(this.#store, record)),
      record.market.baselineTrials,
    );
    await this.#host.project(summary.project).prune(summary, record.retention);
    this.#store.db.transaction(() => {
      this.#store.save({ ...record, summary });
      this.#store.db.remove("sealed");
      this.#store.audio.sweep();
    });
    this.#news.announce();
    this.#relayWatch.relay.reset();
    await this.#storage.deleteAlarm();
  }
}
