import type { Standing } from "../../core/gate/floor.ts";
import type { Part, RelayCall } from "../../core/relay/protocol.ts";
import type { Progress, RunSummary, ScenarioPage, Stop } from "../../core/result/run.ts";
import type { Entry } from "../../core/result/transcript.ts";
import type { TrialResult } from "../../core/result/trial.ts";
import { overspent } from "../../core/run/budget.ts";
import { retryRequest } from "../../core/run/request.ts";
import type { FileContent } from "../../core/suite/files.ts";
import { baselineAgentKey } from "../../core/suite/plan.ts";
import type { Host, ObjectStorage } from "../host.ts";
import { Refusal } from "../refusal.ts";
import type { Briefing, Job, SyncReply, SyncRequest } from "../runner/protocol.ts";
import { type Sealed, secretKeyOf, unseal } from "../storage/sealing.ts";
import { gatherReferences, lessonsOf } from "./conclusion.ts";
import { createRun } from "./creation.ts";
import { digestOf, readRequest, readStartRequest } from "./intake.ts";
import { News } from "./news.ts";
import { type Recordings, recordingsOf, replayOf } from "./regrade.ts";
import type { RelaySocket } from "./relay.ts";
import { RelayWatch } from "./relay-watch.ts";
import { retryRun } from "./reopening.ts";
import { buyNextRound, isSettledAsBlocking } from "./run-gate.ts";
import { pageOf, summarizeRun } from "./run-report.ts";
import { type RunRecord, RunStore } from "./run-store.ts";
import { RunnerPool } from "./runner-pool.ts";
import type { Lease } from "./trial-queue.ts";

const AUTO_PARALLELISM = 20;
const LONGEST_POLL_MS = 10_000;
const PROGRESS_PAUSE_MS = 200;
const FINISHED_AT_ONCE = 2000;

/** One per run: its scenarios, its queue of trials and their results. Every change of state is synchronous. */
export class RunObject {
  readonly #storage: ObjectStorage;
  readonly #host: Host;
  readonly #store: RunStore;
  readonly #pool: RunnerPool;
  readonly #relayWatch: RelayWatch;
  readonly #news = new News();
  #closing: Promise<void> | undefined;

  constructor(storage: ObjectStorage, host: Host) {
    this.#storage = storage;
    this.#host = host;
    this.#store = new RunStore(storage);
    this.#relayWatch = new RelayWatch(this.#store);
    this.#pool = new RunnerPool(this.#store, host);
  }

  /** Parses and validates the upload here, since a Worker on the Free plan has 10 ms of CPU. */
  async start(runId: string, body: Uint8Array, origin: string): Promise<RunSummary> {
    const request = readStartRequest(body);
    const digest = digestOf(request);
    if (!this.#store.record) await createRun({ runId, request, origin }, this.#store, this.#host);
    const record = this.#record;
    if (record.digest !== digest) throw new Refusal(409, "This Idempotency-Key was already used for another request.");
    return this.#begin(request.relay_client);
  }

  async retry(body: Uint8Array, key: string, origin: string): Promise<RunSummary> {
    const request = readRequest(retryRequest, body);
    if (this.#record.summary) await this.#closing;
    await retryRun({ request, key, origin }, this.#store, this.#host);
    return this.#begin(request.relay_client);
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

  summary(): RunSummary {
    const record = this.#record;
    return record.summary ?? summarizeRun(this.#store, record, false);
  }

  page(cursor?: string): ScenarioPage {
    return pageOf(this.#store, this.#record, cursor);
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

  files(): Record<string, FileContent> | undefined {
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
      this.#stop({ reason: "cancelled", message: "The run was cancelled." });
      this.#proceed();
    }
    return this.summary();
  }

  async delete(): Promise<void> {
    const { identity, summary } = this.#record;
    if (!summary) throw new Refusal(409, "The run is not over. Cancel it first.");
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
    return played.map(({ head: { name, minPassRate, critical }, here }) => ({ name, minPassRate, critical, here }));
  }

  attachRelay(client: string, socket: RelaySocket): void {
    if (this.#record.summary) throw new Refusal(409, "The run is over.");
    this.#relayWatch.attach(client, socket);
    this.#proceed();
  }

  relay(call: RelayCall): Promise<Part[]> {
    return this.#relayWatch.relay.call(call);
  }

  async sync({ runner, playing, finished, fatal, briefed }: SyncRequest): Promise<SyncReply> {
    const needsBriefing = briefed !== this.#store.record?.mark;
    const briefing = needsBriefing ? await this.#briefing() : undefined;
    if (this.#store.record?.summary || !this.#store.record) return { jobs: [], abort: playing };
    const held = new Set(playing);
    const unheld = () => this.#store.queue.leasesOf(runner).filter(({ id }) => !held.has(id));
    this.#store.db.transaction(() => {
      this.#pool.heardFrom(runner);
      for (const { id, result } of finished) this.#takeResult(id, this.#relayWatch.excuse(result));
      // A fault met under an older briefing is from before a retry.
      if (fatal && !needsBriefing) this.#stop({ reason: "fault", message: fatal.message, source: fatal.source });
      if (this.#record.stopped) for (const { id } of unheld()) this.#store.queue.remove(id);
    });
    const overBudget = overspent(this.#record.request, this.#store.spending.total);
    if (overBudget) this.#stop(overBudget);
    this.#proceed(runner);
    const { identity, stopped } = this.#record;
    const jobs = unheld().map((lease) => this.#jobOf(lease, identity.seed));
    const leased = new Set(this.#store.queue.leasesOf(runner).map(({ id }) => id));
    return { briefing, jobs, abort: playing.filter((id) => stopped || !leased.has(id)) };
  }

  /** The watchdog: it finds lost Runners, and takes up whatever a restart cut short. */
  async alarm(): Promise<void> {
    if (this.#store.record?.summary || !this.#store.record) return;
    await this.#storage.setAlarm(Date.now() + this.#host.settings.watchMs);
    this.#store.db.transaction(() => {
      this.#pool.check();
      const clientGone = this.#relayWatch.check();
      if (clientGone) this.#stop(clientGone);
    });
    this.#proceed();
  }

  get #record(): RunRecord {
    const record = this.#store.record;
    if (!record) throw new Refusal(404, "There is no such run.");
    return record;
  }

  async #briefing(): Promise<Briefing | undefined> {
    const sealed = this.#store.record && this.#store.db.get<Sealed>("sealed");
    if (!sealed) return undefined;
    const opened = await unseal<Pick<Briefing, "plan" | "secrets" | "toolOrigins">>(
      sealed,
      secretKeyOf(this.#host.settings),
    );
    if (opened) return { ...opened, mark: this.#record.mark, relayed: this.#relayWatch.isUsed };
    this.#stop({
      reason: "fault",
      source: "engine",
      message: "The run's secrets cannot be read, because TABLEREAD_SECRET_KEY has changed.",
    });
    return undefined;
  }

  #jobOf(lease: Lease, seed: number): Job {
    const { id, side, ordinal } = lease;
    const scenario = this.#store.scenario(lease.scenario);
    const original = this.#record.request.regrade_of;
    if (original) return { id, scenario, seed, replay: replayOf(this.#store, original, lease) };
    const agent = side === "baseline" ? baselineAgentKey(scenario.agent) : scenario.agent;
    return { id, scenario: { ...scenario, agent }, seed: seed + ordinal };
  }

  #takeResult(trial: number, result: TrialResult): void {
    const slot = this.#store.queue.remove(trial);
    if (!slot) return;
    const { stopped, request, market } = this.#record;
    // Half a conversation tells something only to the person who cancelled it.
    if (result.ended_by === "cancelled" && stopped?.reason !== "cancelled") return;
    this.#store.addResult(trial, slot, result);
    if (request.fail_fast && !stopped && isSettledAsBlocking(this.#store, slot.scenario, market)) {
      this.#stop({ reason: "fail_fast", message: "The run stopped at its first failure." });
    }
  }

  #stop(stopped: Stop): void {
    const record = this.#record;
    if (record.stopped || record.summary) return;
    this.#store.save({ ...record, stopped });
    this.#store.queue.dropWaiting();
    this.#pool.tellAll();
  }

  /** Hands out what can be played now, or closes the run when nothing is left. */
  #proceed(inTouch?: number): void {
    const record = this.#record;
    const { identity, request, stopped } = record;
    if (!stopped && !record.summary && !this.#closing && this.#store.queue.isEmpty) buyNextRound(this.#store, record);
    if (stopped) this.#store.queue.dropWaiting();
    else if (this.#relayWatch.isReady)
      this.#pool.fill(request.parallelism === "auto" ? AUTO_PARALLELISM : request.parallelism, inTouch);
    this.#pool.wake(identity.run_id);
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
    await this.#host
      .project(summary.project)
      .concludeRun(summary, lessonsOf(this.#store, record), record.market.baselineTrials);
    await this.#host.project(summary.project).prune(summary, record.retention);
    this.#store.db.transaction(() => {
      this.#store.save({ ...record, summary });
      this.#store.db.remove("sealed");
    });
    this.#news.announce();
    this.#relayWatch.relay.reset();
    await this.#storage.deleteAlarm();
  }
}
