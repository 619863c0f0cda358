import { createIo, sleep } from "../../core/net/host-io.ts";
import type { EncodedSpan } from "../../core/net/otlp/span.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import { Secrets } from "../../core/util/secrets.ts";
import type { Host, ObjectStorage } from "../host.ts";
import { StepScheduler } from "../scheduler/index.ts";
import { Database } from "../storage/database.ts";
import { HeldParts } from "./held-parts.ts";
import { OutboundClient } from "./outbound.ts";
import { playTrial, type RunnerContext, type RunnerIdentity } from "./play-trial.ts";
import type { Job, SyncReply } from "./protocol.ts";
import { SavedTrials } from "./saved-trials.ts";
import { ToolEndpoints, type ToolRequest, type ToolResponse } from "./tools/endpoints.ts";
import type { RunnerTraces } from "./traces/runner-traces.ts";

const RETRY_SYNC_MS = 1000;
/** While other trials are in play, a result waits for theirs: for this share of its own duration, up to a limit. */
const BATCH_SHARE = 0.05;
const MAX_BATCH_MS = 50;

/**
 * The Runner object: it plays a few trials of one run at a time. It saves those that would be costly to begin again,
 * and stores nothing once it is idle.
 */
export class RunnerObject {
  readonly #storage: ObjectStorage;
  readonly #host: Host;
  readonly #db: Database;
  readonly #saved: SavedTrials;
  readonly #scheduler: StepScheduler;
  readonly #outbound: OutboundClient;
  readonly #tools: ToolEndpoints;
  readonly #playing = new Map<number, AbortController>();
  readonly #finished = new Map<number, TrialResult>();
  /** Loaded for the first trial whose agent has `traces`. */
  #traces: Promise<RunnerTraces> | undefined;
  #identity: RunnerIdentity | undefined;
  #context: RunnerContext | undefined;
  #syncWanted = true;
  #syncing = false;
  #syncTimer: { at: number; timer: ReturnType<typeof setTimeout> } | undefined;
  #inAlarm = false;
  #restarted = false;
  #halted = false;

  constructor(storage: ObjectStorage, host: Host) {
    this.#storage = storage;
    this.#host = host;
    this.#db = new Database(storage, [[]]);
    this.#saved = new SavedTrials(this.#db, host.settings);
    this.#tools = new ToolEndpoints(host.settings);
    this.#scheduler = new StepScheduler(host.settings, (ms) => this.#syncWithin(ms));
    this.#outbound = new OutboundClient(host, this.#scheduler.requests, () => this.#runId);
  }

  /**
   * Makes the Runner sync. The Run calls it when it has trials or a stop for the Runner, or to see that it is alive.
   */
  async wake(runId: string, index: number): Promise<void> {
    this.#recover();
    if (!this.#identity) this.#db.put("identity", { runId, index });
    this.#identity = { runId, index };
    this.#syncWanted = true;
    if (this.#inAlarm) void this.#sync();
    else await this.#storage.setAlarm(Date.now());
  }

  /** Deletes the Runner's data, when its abandoned run is pruned. */
  discard(): Promise<void> {
    return this.#db.destroy();
  }

  /** Aborts the trials in play so that the host can close, as when another process has cancelled their run. */
  halt(): void {
    this.#halted = true;
    for (const trial of this.#playing.values()) trial.abort();
    this.#clearSyncTimer();
    this.#scheduler.requests.closeWindow();
  }

  serveTools(request: ToolRequest): Promise<ToolResponse | undefined> {
    return this.#tools.serve(request);
  }

  /** Takes the spans that were exported to the Worker for this Runner's traces. */
  async addSpans(spans: EncodedSpan[]): Promise<void> {
    (await this.#traces)?.receive(spans);
  }

  /** Keeps the Runner alive for one window of requests, and sets the next alarm unless it is idle by then. */
  async alarm(): Promise<void> {
    this.#recover();
    if (!this.#identity) return;
    this.#inAlarm = true;
    const closed = this.#scheduler.requests.openWindow();
    void this.#sync();
    await closed;
    this.#inAlarm = false;
    if (!this.#isIdle) return this.#storage.setAlarm(Date.now());
    this.#identity = undefined;
    await this.#db.destroy();
  }

  /** Ends the alarm that is under way, so that the next can come. Trials go on under that one. */
  endAlarm(): void {
    this.#scheduler.requests.closeWindowForHeld();
  }

  /**
   * Loads the identity after a crash. An idle Runner stores nothing, so a stored identity means that it was cut off.
   */
  #recover(): void {
    if (this.#identity || !this.#db.exists) return;
    this.#identity = this.#db.get<RunnerIdentity>("identity");
    this.#restarted = this.#identity !== undefined;
  }

  get #runId(): string {
    if (!this.#identity) throw new Error("an idle Runner has no run");
    return this.#identity.runId;
  }

  get #isIdle(): boolean {
    return this.#playing.size + this.#finished.size === 0 && !this.#syncWanted && !this.#syncing;
  }

  #syncWithin(ms: number): void {
    const at = Date.now() + ms;
    if (this.#syncTimer && this.#syncTimer.at <= at && ms > 0) return;
    const sync = () => {
      this.#clearSyncTimer();
      this.#syncWanted = true;
      void this.#sync();
    };
    this.#clearSyncTimer();
    if (ms === 0) sync();
    else this.#syncTimer = { at, timer: setTimeout(sync, ms) };
  }

  #clearSyncTimer(): void {
    if (this.#syncTimer) clearTimeout(this.#syncTimer.timer);
    this.#syncTimer = undefined;
  }

  /**
   * Syncs with the Run until nothing is left to tell. One sync is sent at a time, with all that has finished since the
   * last.
   */
  async #sync(): Promise<void> {
    if (this.#syncing || !this.#identity) return;
    const { runId, index } = this.#identity;
    this.#syncing = true;
    while (this.#syncWanted && !this.#halted) {
      this.#syncWanted = false;
      this.#clearSyncTimer();
      const finished = [...this.#finished].map(([id, result]) => ({ id, result }));
      const request = {
        runner: index,
        playing: [...this.#playing.keys()],
        finished,
        samples: this.#scheduler.takeSamples(),
        contextId: this.#context?.id,
        heldParts: this.#context?.parts.positions ?? [],
        restarted: this.#restarted,
      };
      this.#restarted = false;
      try {
        const reply = await this.#scheduler.requests.sendControl(() => this.#host.run(runId).sync(request));
        this.#apply(reply, finished);
      } catch (error) {
        this.#host.report(error);
        this.#syncWanted = true;
        await sleep(RETRY_SYNC_MS);
      }
    }
    this.#syncing = false;
    if (this.#isIdle) this.#scheduler.requests.closeWindow();
  }

  /** Acts on the Run's reply to a sync that `delivered` these results. */
  #apply({ context, quota, jobs, parts = [], abort }: SyncReply, delivered: { id: number }[]): void {
    for (const { id } of delivered) {
      this.#saved.remove(id);
      this.#finished.delete(id);
    }
    if (context) {
      this.#context = { ...context, secrets: new Secrets(context.secrets), parts: new HeldParts(context.id) };
      this.#outbound.relayFor(context);
    }
    this.#context?.parts.update(parts, jobs, delivered);
    for (const id of abort) this.#playing.get(id)?.abort();
    if (quota) this.#scheduler.setQuota(quota);
    for (const job of jobs) {
      const controller = new AbortController();
      this.#playing.set(job.id, controller);
      // A trial that cannot even be saved is dropped; the Run offers it again at the next sync.
      this.#play(job, controller.signal).catch((error) => {
        this.#playing.delete(job.id);
        this.#host.report(error);
      });
    }
  }

  async #play(job: Job, signal: AbortSignal): Promise<void> {
    if (!this.#context || !this.#identity) throw new Error("a Runner got trials before its context");
    const io = { ...createIo(this.#outbound, signal), trialKey: `${this.#runId} ${job.id}` };
    const result = await playTrial(job, io, {
      host: this.#host,
      savedTrials: this.#saved,
      scheduler: this.#scheduler,
      tools: this.#tools,
      loadTraces: () =>
        (this.#traces ??= import("./traces/runner-traces.ts").then(({ RunnerTraces }) => new RunnerTraces(this.#host))),
      identity: this.#identity,
      context: this.#context,
    });
    this.#playing.delete(job.id);
    this.#finished.set(job.id, result);
    const mayWait = this.#playing.size > 0 && !result.error?.fatal;
    this.#syncWithin(mayWait ? Math.min(MAX_BATCH_MS, result.duration_seconds * 1000 * BATCH_SHARE) : 0);
  }
}
