import type { Transport } from "../../core/io.ts";
import { followingRedirects } from "../../core/redirects.ts";
import { relayedOrigins } from "../../core/relay/addresses.ts";
import type { TrialError, TrialResult } from "../../core/result/trial.ts";
import { Secrets } from "../../core/secrets.ts";
import type { Host, ObjectStorage } from "../host.ts";
import { Database } from "../storage/database.ts";
import { realIo, sleep } from "./io.ts";
import { type Identity, type OpenBriefing, playTrial } from "./play-trial.ts";
import type { Job, SyncReply } from "./protocol.ts";
import { relayTransport } from "./relay-transport.ts";
import { RequestWindow } from "./request-window.ts";
import { type Routes, routeTo } from "./routing.ts";
import { ToolEndpoints, type ToolRequest, type ToolResponse } from "./tool-endpoints.ts";

const RETRY_SYNC_MS = 1000;

/** Plays a few trials of one run at a time. It saves each after every step, and stores nothing once it is idle. */
export class RunnerObject {
  readonly #storage: ObjectStorage;
  readonly #host: Host;
  readonly #db: Database;
  readonly #window = new RequestWindow();
  readonly #routes: Routes;
  readonly #transport: Transport;
  readonly #tools: ToolEndpoints;
  readonly #playing = new Map<number, AbortController>();
  readonly #finished = new Map<number, TrialResult>();
  #identity: Identity | undefined;
  #briefing: OpenBriefing | undefined;
  #fatal: TrialError | undefined;
  #syncWanted = true;
  #syncing = false;
  #inAlarm = false;

  constructor(storage: ObjectStorage, host: Host) {
    this.#storage = storage;
    this.#host = host;
    this.#db = new Database(storage, [[]]);
    this.#tools = new ToolEndpoints(host.settings);
    this.#routes = {
      direct: {
        fetch: (url, request) => {
          this.#window.count();
          return host.transport.fetch(url, request);
        },
      },
      relay: relayTransport(async (call) => {
        this.#window.count();
        return host.run(this.#runId).relay(call);
      }),
      relayedOrigins: new Set(),
      reachesPrivate: host.settings.reachesPrivate,
    };
    this.#transport = followingRedirects({
      fetch: async (url, request) => routeTo(url, this.#routes).fetch(url, request),
    });
  }

  /** The Run has news: trials to play, a stop, or only the question whether this Runner is alive. */
  async wake(runId: string, index: number): Promise<void> {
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
    for (const trial of this.#playing.values()) trial.abort();
    this.#window.close();
  }

  serveTools(request: ToolRequest): Promise<ToolResponse | undefined> {
    return this.#tools.serve(request);
  }

  async alarm(): Promise<void> {
    this.#identity ??= this.#db.exists ? this.#db.get<Identity>("identity") : undefined;
    if (!this.#identity) return;
    this.#inAlarm = true;
    const closed = this.#window.open(this.#host.settings.requestsPerAlarm);
    void this.#sync();
    await closed;
    this.#inAlarm = false;
    if (!this.#isIdle) return this.#storage.setAlarm(Date.now());
    this.#identity = undefined;
    await this.#db.destroy();
  }

  get #runId(): string {
    if (!this.#identity) throw new Error("an idle Runner has no run");
    return this.#identity.runId;
  }

  get #isIdle(): boolean {
    return this.#playing.size + this.#finished.size === 0 && !this.#syncWanted && !this.#syncing;
  }

  /** One exchange with the Run at a time, each carrying all that has finished since the last. */
  async #sync(): Promise<void> {
    if (this.#syncing || !this.#identity) return;
    const { runId, index } = this.#identity;
    this.#syncing = true;
    while (this.#syncWanted) {
      this.#syncWanted = false;
      const finished = [...this.#finished].map(([id, result]) => ({ id, result }));
      const request = {
        runner: index,
        playing: [...this.#playing.keys()],
        finished,
        fatal: this.#fatal,
        briefed: this.#briefing?.mark,
      };
      try {
        this.#take(
          await this.#host.run(runId).sync(request),
          finished.map(({ id }) => id),
        );
      } catch (error) {
        this.#host.report(error);
        this.#syncWanted = true;
        await sleep(RETRY_SYNC_MS);
      }
    }
    this.#syncing = false;
    if (this.#isIdle) this.#window.close();
  }

  #take({ briefing, jobs, abort }: SyncReply, delivered: number[]): void {
    this.#db.transaction(() => {
      for (const id of delivered) this.#db.remove(`trial:${id}`);
    });
    for (const id of delivered) this.#finished.delete(id);
    if (briefing) {
      this.#briefing = { ...briefing, secrets: new Secrets(briefing.secrets) };
      this.#routes.relayedOrigins = briefing.relayed ? relayedOrigins(briefing.plan) : new Set();
      this.#fatal = undefined;
    }
    for (const id of abort) this.#playing.get(id)?.abort();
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
    const result = await playTrial(job, realIo(this.#transport, signal), {
      host: this.#host,
      db: this.#db,
      window: this.#window,
      tools: this.#tools,
      identity: this.#identity,
      briefing: this.#briefing,
      onFatal: (error) => {
        this.#fatal ??= error;
      },
    });
    this.#playing.delete(job.id);
    this.#finished.set(job.id, result);
    this.#syncWanted = true;
    await this.#sync();
  }
}
