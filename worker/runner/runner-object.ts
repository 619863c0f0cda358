import { createIo, sleep } from "../../core/net/host-io.ts";
import { relayedOrigins } from "../../core/run/addresses.ts";
import type { TrialError, TrialResult } from "../../core/types/trial.ts";
import { Secrets } from "../../core/util/secrets.ts";
import type { Host, ObjectStorage } from "../host.ts";
import { Database } from "../storage/database.ts";
import { Outlet } from "./outlet.ts";
import { Pacer } from "./pacer.ts";
import { type Identity, type OpenBriefing, playTrial } from "./play-trial.ts";
import type { Job, SyncReply } from "./protocol.ts";
import { SavedTrials } from "./saved-trials.ts";
import { ToolEndpoints, type ToolRequest, type ToolResponse } from "./tool-endpoints.ts";

const RETRY_SYNC_MS = 1000;
/** With this many trials still in play, a result waits a moment for others to share its message. */
const CROWD = 16;
const GATHER_MS = 10;

/** Plays a few trials of one run at a time. It saves each after every step, and stores nothing once it is idle. */
export class RunnerObject {
  readonly #storage: ObjectStorage;
  readonly #host: Host;
  readonly #db: Database;
  readonly #saved: SavedTrials;
  readonly #outlet: Outlet;
  readonly #pacer: Pacer;
  readonly #tools: ToolEndpoints;
  readonly #playing = new Map<number, AbortController>();
  readonly #finished = new Map<number, TrialResult>();
  #identity: Identity | undefined;
  #briefing: OpenBriefing | undefined;
  #fatal: TrialError | undefined;
  #syncWanted = true;
  #syncing = false;
  #planned: { at: number; timer: ReturnType<typeof setTimeout> } | undefined;
  #inAlarm = false;
  #restarted = false;
  #halted = false;

  constructor(storage: ObjectStorage, host: Host) {
    this.#storage = storage;
    this.#host = host;
    this.#db = new Database(storage, [[]]);
    this.#saved = new SavedTrials(this.#db, host.settings);
    this.#tools = new ToolEndpoints(host.settings);
    this.#outlet = new Outlet(host, () => this.#runId);
    this.#pacer = new Pacer(host.settings.trialsPerRunner, (ms) => this.#syncWithin(ms));
  }

  /** The Run has news: trials to play, a stop, or only the question whether this Runner is alive. */
  async wake(runId: string, index: number): Promise<void> {
    this.#recover();
    if (!this.#identity) this.#db.put("identity", { runId, index });
    this.#identity = { runId, index };
    this.#syncWanted = true;
    if (this.#inAlarm) void this.#sync();
    else await this.#storage.setAlarm(Date.now());
  }

  /** Its run was abandoned long ago, and is being pruned. */
  discard(): Promise<void> {
    return this.#db.destroy();
  }

  /** For a host that closes while trials are in play, as when another process has cancelled their run. */
  halt(): void {
    this.#halted = true;
    for (const trial of this.#playing.values()) trial.abort();
    this.#unplan();
    this.#outlet.window.close();
  }

  serveTools(request: ToolRequest): Promise<ToolResponse | undefined> {
    return this.#tools.serve(request);
  }

  async alarm(): Promise<void> {
    this.#recover();
    if (!this.#identity) return;
    this.#inAlarm = true;
    const closed = this.#outlet.window.open(this.#host.settings.requestsPerAlarm);
    void this.#sync();
    await closed;
    this.#inAlarm = false;
    if (!this.#isIdle) return this.#storage.setAlarm(Date.now());
    this.#identity = undefined;
    await this.#db.destroy();
  }

  /** An idle Runner stores nothing, so an identity that is only in storage is that of one that was cut off. */
  #recover(): void {
    if (this.#identity || !this.#db.exists) return;
    this.#identity = this.#db.get<Identity>("identity");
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
    if (this.#planned && this.#planned.at <= at && ms > 0) return;
    const sync = () => {
      this.#unplan();
      this.#syncWanted = true;
      void this.#sync();
    };
    this.#unplan();
    if (ms === 0) sync();
    else this.#planned = { at, timer: setTimeout(sync, ms) };
  }

  #unplan(): void {
    if (this.#planned) clearTimeout(this.#planned.timer);
    this.#planned = undefined;
  }

  /** One exchange with the Run at a time, each carrying all that has finished since the last. */
  async #sync(): Promise<void> {
    if (this.#syncing || !this.#identity) return;
    const { runId, index } = this.#identity;
    this.#syncing = true;
    while (this.#syncWanted && !this.#halted) {
      this.#syncWanted = false;
      this.#unplan();
      const finished = [...this.#finished].map(([id, result]) => ({ id, result }));
      const request = {
        runner: index,
        playing: [...this.#playing.keys()],
        finished,
        calls: this.#pacer.takeCalls(),
        fatal: this.#fatal,
        briefed: this.#briefing?.mark,
        restarted: this.#restarted,
      };
      this.#restarted = false;
      try {
        this.#take(
          await this.#outlet.control(() => this.#host.run(runId).sync(request)),
          finished.map(({ id }) => id),
        );
      } catch (error) {
        this.#host.report(error);
        this.#syncWanted = true;
        await sleep(RETRY_SYNC_MS);
      }
    }
    this.#syncing = false;
    if (this.#isIdle) this.#outlet.window.close();
  }

  #take({ briefing, orders, jobs, abort }: SyncReply, delivered: number[]): void {
    this.#db.transaction(() => {
      for (const id of delivered) this.#db.remove(`trial:${id}`);
    });
    for (const id of delivered) this.#finished.delete(id);
    if (briefing) {
      this.#briefing = { ...briefing, secrets: new Secrets(briefing.secrets) };
      this.#outlet.routes.relayedOrigins = briefing.relayed ? relayedOrigins(briefing.plan) : new Set();
      this.#fatal = undefined;
    }
    for (const id of abort) this.#playing.get(id)?.abort();
    if (orders) this.#pacer.obey(orders);
    for (const job of jobs) {
      const controller = new AbortController();
      this.#playing.set(job.id, controller);
      // A trial that cannot even be saved is let go; the Run offers it again at the next sync.
      this.#play(job, controller.signal).catch((error) => {
        this.#playing.delete(job.id);
        this.#host.report(error);
      });
    }
  }

  async #play(job: Job, signal: AbortSignal): Promise<void> {
    if (!this.#briefing || !this.#identity) throw new Error("a Runner got trials before its briefing");
    const io = { ...createIo(this.#outlet.transport, signal), trialKey: `${this.#runId} ${job.id}` };
    const result = await playTrial(job, io, {
      host: this.#host,
      savedTrials: this.#saved,
      outlet: this.#outlet,
      pacer: this.#pacer,
      tools: this.#tools,
      identity: this.#identity,
      briefing: this.#briefing,
    });
    this.#playing.delete(job.id);
    this.#finished.set(job.id, result);
    if (result.error?.fatal) this.#fatal ??= result.error;
    this.#syncWithin(this.#playing.size >= CROWD && !this.#fatal ? GATHER_MS : 0);
  }
}
