import { baselineAgentKey } from "../../core/play/plan.ts";
import { overspent } from "../../core/run/budget.ts";
import { gotNoAnswer } from "../../core/run/outage.ts";
import type { Stop } from "../../core/types/run.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import type { Host } from "../host.ts";
import { HttpError } from "../http-error.ts";
import type { Briefing, Job, SyncReply, SyncRequest } from "../runner/protocol.ts";
import { type Sealed, secretKeyOf, unseal } from "../storage/sealing.ts";
import { GIVEN_UP, Losses } from "./losses.ts";
import { Pacemaker } from "./pacemaker.ts";
import { replayOf } from "./regrade.ts";
import type { RelayWatch } from "./relay-watch.ts";
import { asBaselineTrial, isSettledAsBlocking } from "./run-gate.ts";
import type { RunRecord, RunStore } from "./run-store.ts";
import { RunnerPool } from "./runner-pool.ts";
import type { Lease } from "./trial-queue.ts";

/** A Run's dealings with its Runners: it briefs them, hands out trials, takes in results and calls a stop. */
export class Dispatcher {
  readonly #store: RunStore;
  readonly #host: Host;
  readonly #relayWatch: RelayWatch;
  readonly #pool: RunnerPool;
  readonly #pacemaker: Pacemaker;
  readonly #losses: Losses;
  readonly #proceed: (inTouch: number) => void;

  constructor(store: RunStore, host: Host, relayWatch: RelayWatch, proceed: (inTouch: number) => void) {
    this.#store = store;
    this.#host = host;
    this.#relayWatch = relayWatch;
    this.#pool = new RunnerPool(store, host);
    this.#pacemaker = new Pacemaker(store);
    this.#losses = new Losses(store.db);
    this.#proceed = proceed;
  }

  async sync({ runner, playing, finished, calls, fatal, briefed, restarted }: SyncRequest): Promise<SyncReply> {
    const needsBriefing = briefed !== this.#store.record?.mark;
    const briefing = needsBriefing ? await this.#briefing() : undefined;
    if (this.#store.record?.summary || !this.#store.record) return { jobs: [], abort: playing };
    const held = new Set(playing);
    const unheld = (leases: Lease[]) => leases.filter(({ id }) => !held.has(id));
    // A fault met under an older briefing is from before a retry.
    const ending: Stop | undefined =
      fatal && !needsBriefing
        ? { reason: "fault", cause: "fatal_error", message: fatal.message, source: fatal.source }
        : undefined;
    this.#pacemaker.hear(calls);
    this.#store.db.transaction(() => {
      this.#pool.heardFrom(runner);
      for (const { id, result } of finished) {
        this.#takeResult(id, this.#relayWatch.excuse(result));
        if (ending && result.error?.fatal) this.stop(ending);
      }
      if (ending) this.stop(ending);
      if (restarted) this.#blame(unheld(this.#store.queue.leasesOf(runner)));
      if (this.#record.stopped)
        for (const { id } of unheld(this.#store.queue.leasesOf(runner))) this.#store.queue.remove(id);
    });
    const overBudget = overspent(this.#record.request, this.#store.spending.total);
    if (overBudget) this.stop(overBudget);
    this.#proceed(runner);
    const { identity, request, stopped } = this.#record;
    const leases = this.#store.queue.leasesOf(runner);
    const playable = this.#losses.playable(unheld(leases), playing);
    const jobs = this.#store.db.transaction(() =>
      playable.map((lease) => this.#jobOf(lease, identity.seed, request.regrade_of)),
    );
    const leased = new Set(leases.map(({ id }) => id));
    const orders = this.#pacemaker.ordersFor(runner, request);
    return { briefing, orders, jobs, abort: playing.filter((id) => stopped || !leased.has(id)) };
  }

  /** Leases what can be played now. `inTouch` is the Runner that waits for a reply. */
  handOut(inTouch?: number): void {
    const { identity, request, stopped, mostCalls = Infinity } = this.#record;
    if (stopped) this.#store.queue.dropWaiting();
    else {
      const trials = this.#relayWatch.isReady ? Math.min(mostCalls, this.#pacemaker.trialsToLease(request)) : 0;
      const loads = this.#pool.fill(trials, inTouch);
      for (const runner of this.#pacemaker.allot(request, loads)) if (runner !== inTouch) this.#pool.tell(runner);
    }
    this.#pool.wake(identity.run_id);
  }

  /** Looks for Runners that are lost, and for a relaying client that is. */
  check(): void {
    this.#store.db.transaction(() => {
      for (const orphans of this.#pool.check()) this.#blame(orphans);
      const clientGone = this.#relayWatch.check();
      if (clientGone) this.stop(clientGone);
    });
  }

  tellAll(): void {
    this.#pool.tellAll();
  }

  stop(stopped: Stop): void {
    const record = this.#record;
    if (record.stopped || record.summary) return;
    this.#store.save({ ...record, stopped });
    this.#store.queue.dropWaiting();
    this.#pacemaker.reset();
    this.#pool.tellAll();
  }

  get #record(): RunRecord {
    const record = this.#store.record;
    if (!record) throw new HttpError(404, "There is no such run.");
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
    this.stop({
      reason: "fault",
      cause: "key_changed",
      source: "engine",
      message: "The run's secrets cannot be read, because TABLEREAD_SECRET_KEY has changed.",
    });
    return undefined;
  }

  #jobOf(lease: Lease, seed: number, original: string | undefined): Job {
    const { id, side, ordinal } = lease;
    const scenario = this.#store.scenario(lease.scenario);
    if (original) return { id, scenario, seed, replay: replayOf(this.#store, original, lease) };
    const agent = side === "baseline" ? baselineAgentKey(scenario.agent) : scenario.agent;
    return { id, scenario: { ...scenario, agent }, seed: seed + ordinal };
  }

  /** Of one Runner's leases, only those that it was allowed to play can have killed it. */
  #blame(leases: Lease[]): void {
    for (const id of this.#losses.blame(this.#losses.playable(leases, []))) this.#takeResult(id, GIVEN_UP);
  }

  #takeResult(trial: number, result: TrialResult): void {
    const slot = this.#store.queue.remove(trial);
    if (!slot) return;
    const { stopped, request, market } = this.#record;
    // Half a conversation tells something only to the person who cancelled it.
    if (result.ended_by === "cancelled" && stopped?.reason !== "cancelled") return;
    // The fault that ended the run is told once, not by every trial that was under way.
    if (stopped && repeats(result, stopped)) return;
    this.#store.addResult(trial, slot, slot.side === "baseline" ? asBaselineTrial(this.#store, result) : result);
    const outage = this.#pacemaker.watch(slot.scenario, result);
    if (outage) this.stop(outage);
    if (request.fail_fast && !stopped && isSettledAsBlocking(this.#store, slot.scenario, market)) {
      this.stop({ reason: "fail_fast", message: "The run stopped at its first failure." });
    }
  }
}

/** Whether a trial ended in the error that stopped the run. */
function repeats(result: TrialResult, { source, cause }: Stop): boolean {
  if (!result.error || result.error.source !== source) return false;
  return cause === "fatal_error" ? result.error.fatal === true : cause === "outage" && gotNoAnswer(result);
}
