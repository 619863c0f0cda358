import type { Stop } from "../../core/types/run.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import type { Host } from "../host.ts";
import type { Database } from "../storage/database.ts";
import { adapt, INITIAL_CONCURRENCY, limitWithinBudget, reportWithinMs, sharePermits } from "./concurrency.ts";
import { nextStreak, outageStop, type Streak } from "./outage.ts";
import type { Instructions, Quota, RunnerStatus } from "./protocol.ts";
import { type QueuedTrial, TrialQueue } from "./queue.ts";
import { GIVEN_UP, RunnerPool, totalTrials } from "./runner-pool.ts";

/** The 429s of one burst arrive a little apart. A pause that grows by less than this wakes no Runner again. */
const PAUSE_SLACK_MS = 250;

/** All that the scheduler knows of its run. */
export interface RunState {
  runId: string;
  stopped: boolean;
  parallelism: number | "auto";
  /** A hard cap on the trials in play. With 0, no trial starts. */
  maxInPlay: number;
  /** A hard cap on the trials in play of each agent that has one, such as its number of phone lines. */
  agentLimits: number[];
  /** How much data a trial of each scenario may send, and how much is `allowed` in play, in characters. */
  sizes?: { allowed: number; largest: number; of(scenario: number): number };
  /** For a run with a budget: how many trials have finished, and how many more the budget pays for. */
  budget?: { played: number; affordable: number };
}

/** What the scheduler needs from the Run. */
interface ScheduledRun {
  state(): RunState;
  /** Called once for each trial that finishes, inside a transaction. With `outage`, the run should stop for it. */
  onResult(trial: QueuedTrial, result: TrialResult, outage?: Stop): void;
}

/** The Run's half of the scheduler: it hands queued trials to Runners and collects their results. See index.ts. */
export class Scheduler {
  readonly #db: Database;
  readonly #run: ScheduledRun;
  readonly #queue: TrialQueue;
  readonly #pool: RunnerPool;
  #concurrency = INITIAL_CONCURRENCY;
  #streak: Streak = [];
  /** The leased trials, and each Runner's permits, as of the last dispatch. */
  #inPlay = 0;
  #permits = new Map<number, number>();
  /** What each Runner was last told, to wake it only when that is out of date. */
  readonly #lastSent = new Map<number, { permits: number; pausedUntil: number }>();

  constructor(db: Database, host: Host, run: ScheduledRun) {
    this.#db = db;
    this.#run = run;
    this.#queue = new TrialQueue(db);
    this.#pool = new RunnerPool(db, this.#queue, host);
  }

  /** Leases as many trials as may be in play, and wakes the Runners that must know. `syncing` needs no waking. */
  dispatch(syncing?: number): void {
    const state = this.#run.state();
    const { runId, stopped, parallelism, maxInPlay, agentLimits, budget } = state;
    if (stopped) this.#queue.dropWaiting();
    else {
      const limit = parallelism === "auto" ? Math.floor(this.#concurrency.limit) : parallelism;
      const affordable = parallelism === "auto" && budget ? limitWithinBudget(budget) : Infinity;
      const allowed = this.#limitWithinMemory(Math.min(limit, maxInPlay, affordable), state);
      const loads = this.#db.transaction(() => this.#pool.fill(allowed, agentLimits, syncing));
      this.#inPlay = totalTrials(loads);
      this.#permits = sharePermits(limit, loads);
      for (const { runner, trials } of loads)
        if (runner !== syncing && this.#hasStaleQuota(runner, trials)) this.#pool.wakeSoon(runner);
    }
    this.#pool.sendWakeUps(runId);
  }

  /** Takes in a Runner's samples and results. Call `dispatch` next, and then `instructionsFor`. */
  receive({ runner, playing, finished, samples, restarted }: RunnerStatus): void {
    const moment = { now: Date.now(), inPlay: this.#inPlay };
    for (const sample of samples) this.#concurrency = adapt(this.#concurrency, sample, moment);
    if (samples.some((sample) => sample.type === "timed" && sample.primary)) this.#streak = [];

    const unstarted = () => except(this.#queue.leasedTo(runner), playing);
    this.#db.transaction(() => {
      this.#pool.markAlive(runner);
      for (const { id, result } of finished) this.#finish(id, result);
      if (restarted) this.#recordCrash(unstarted());
      if (this.#run.state().stopped) for (const { id } of unstarted()) this.#queue.remove(id);
    });
  }

  /** What a Runner that has just synced is to do next. */
  instructionsFor({ runner, playing }: RunnerStatus): Instructions {
    const state = this.#run.state();
    const leased = this.#queue.leasedTo(runner);
    const leasedIds = new Set(leased.map(({ id }) => id));
    return {
      start: this.#pool.startable(except(leased, playing), playing),
      abort: playing.filter((id) => state.stopped || !leasedIds.has(id)),
      quota: this.#issueQuota(runner, state),
    };
  }

  /** Takes back the trials of Runners that no longer answer, and makes the next `dispatch` wake the others. */
  checkRunners(): void {
    for (const orphans of this.#pool.check()) this.#recordCrash(orphans);
  }

  /** For a run that has stopped: drops the waiting trials, and makes the next `dispatch` have the others aborted. */
  stop(): void {
    this.#queue.dropWaiting();
    this.#pool.wakeAllSoon();
    // A retry starts with a low limit again. Runners compare `answered` with their own count, so it never goes back.
    this.#concurrency = { ...INITIAL_CONCURRENCY, answered: this.#concurrency.answered };
  }

  /** For a run that is retried or resumed: forgets past crashes, and makes the next `dispatch` wake busy Runners. */
  reopen(): void {
    this.#streak = [];
    this.#pool.forgetFailures();
    this.#pool.wakeAllSoon();
  }

  /** Lowers a limit to the trials in play and those next in line whose data fits in the host's memory. */
  #limitWithinMemory(limit: number, { sizes, agentLimits }: RunState): number {
    if (!sizes || sizes.largest * limit <= sizes.allowed) return limit;
    let room = sizes.allowed;
    for (const [count, scenario] of this.#queue.scenariosInLine(limit, agentLimits).entries()) {
      room -= sizes.of(scenario);
      if (room < 0) return Math.max(1, count);
    }
    return limit;
  }

  #finish(id: number, result: TrialResult): void {
    // A trial is aborted in a run that goes on only because its lease has moved. Its new Runner will finish it.
    if (result.ended_by === "cancelled" && !this.#run.state().stopped) return;
    const trial = this.#queue.remove(id);
    if (!trial) return;
    this.#streak = nextStreak(this.#streak, trial.scenario, result);
    const outage = outageStop(this.#streak, result);
    // Stopping saves nothing once every trial has started.
    this.#run.onResult(trial, result, outage && this.#queue.hasWaiting ? outage : undefined);
  }

  #recordCrash(leased: QueuedTrial[]): void {
    for (const id of this.#pool.recordCrash(leased)) this.#finish(id, GIVEN_UP);
  }

  #hasStaleQuota(runner: number, trials: number): boolean {
    const sent = this.#lastSent.get(runner);
    if (!sent) return false;
    const missesPause = this.#concurrency.pausedUntil > Math.max(Date.now(), sent.pausedUntil + PAUSE_SLACK_MS);
    return missesPause || Math.min(sent.permits, trials) !== this.#permits.get(runner);
  }

  #issueQuota(runner: number, { parallelism, agentLimits }: RunState): Quota {
    const { limit, backoffs, answered, pausedUntil } = this.#concurrency;
    const permits = this.#permits.get(runner) ?? 0;
    this.#lastSent.set(runner, { permits, pausedUntil });
    const isHeldBack = parallelism === "auto" && (this.#inPlay > limit || this.#queue.next(1, agentLimits).length > 0);
    return {
      permits,
      backoffs,
      answered,
      pauseMs: Math.max(0, pausedUntil - Date.now()),
      reportWithinMs: isHeldBack ? reportWithinMs(this.#concurrency) : undefined,
    };
  }
}

function except(trials: QueuedTrial[], ids: number[]): QueuedTrial[] {
  const excluded = new Set(ids);
  return trials.filter(({ id }) => !excluded.has(id));
}
