import { affordableTrials } from "../../core/run/budget.ts";
import { nextOutage, stopForOutage } from "../../core/run/outage.ts";
import type { Stop } from "../../core/types/run.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import type { Orders } from "../runner/protocol.ts";
import { type Call, FIRST_PACE, limitWithinBudget, nextPace, reportWithinMs } from "../scheduler/pace.ts";
import type { RunnerLoad } from "../scheduler/schedule.ts";
import type { RunRecord, RunStore } from "./run-store.ts";

/** Refusals of one burst arrive a little apart, and each would otherwise wake every Runner again. */
const PAUSE_SLACK_MS = 250;

type Request = RunRecord["request"];

/** A run's pace, and what each Runner knows of it. It is not stored: after a restart the run starts modestly again. */
export class Pacemaker {
  readonly #store: RunStore;
  readonly #told = new Map<number, { allowance: number; pausedUntil: number }>();
  #pace = FIRST_PACE;
  #outage: number[] = [];
  #loads: RunnerLoad[] = [];
  #allowances = new Map<number, number>();

  constructor(store: RunStore) {
    this.#store = store;
  }

  hear(calls: Call[]): void {
    const moment = { now: Date.now(), inPlay: this.#inPlay };
    for (const call of calls) this.#pace = nextPace(this.#pace, call, moment);
    if (calls.some((call) => call.type === "timed" && call.leads)) this.#outage = [];
  }

  /** Gives the reason to stop when trial after trial gets no answer. */
  watch(scenario: number, result: TrialResult): Stop | undefined {
    this.#outage = nextOutage(this.#outage, scenario, result);
    const stop = stopForOutage(this.#outage, result);
    return stop && this.#store.queue.waitingUpTo(1) > 0 ? stop : undefined;
  }

  trialsToLease(request: Request): number {
    const limit = this.#limit(request);
    if (request.parallelism !== "auto" || (request.max_cost ?? request.max_tokens) === undefined) return limit;
    const { total, trials } = this.#store.spending;
    return Math.min(limit, limitWithinBudget(trials, affordableTrials(request, total, trials)));
  }

  /** Shares the limit among the Runners, and names those whose orders are out of date. */
  allot(request: Request, loads: RunnerLoad[]): number[] {
    let left = this.#limit(request);
    this.#loads = loads;
    this.#allowances = new Map();
    const { pausedUntil } = this.#pace;
    return loads.flatMap(({ runner, trials }) => {
      const allowance = Math.min(left, trials);
      left -= allowance;
      this.#allowances.set(runner, allowance);
      const told = this.#told.get(runner);
      const missesPause = pausedUntil > Math.max(Date.now(), (told?.pausedUntil ?? 0) + PAUSE_SLACK_MS);
      return told && (missesPause || Math.min(told.allowance, trials) !== allowance) ? runner : [];
    });
  }

  ordersFor(runner: number, request: Request): Orders {
    const { burst, answered, pausedUntil } = this.#pace;
    const allowance = this.#allowances.get(runner) ?? 0;
    this.#told.set(runner, { allowance, pausedUntil });
    const isHeldBack =
      request.parallelism === "auto" && (this.#inPlay > this.#pace.limit || this.#store.queue.waitingUpTo(1) > 0);
    return {
      allowance,
      burst,
      answered,
      pauseMs: Math.max(0, pausedUntil - Date.now()),
      reportWithinMs: isHeldBack ? reportWithinMs(this.#pace) : undefined,
    };
  }

  /** For a run that is stopped. A retry of it starts afresh. */
  reset(): void {
    this.#pace = { ...FIRST_PACE, answered: this.#pace.answered };
    this.#outage = [];
  }

  #limit({ parallelism }: Request): number {
    return parallelism === "auto" ? Math.floor(this.#pace.limit) : parallelism;
  }

  get #inPlay(): number {
    return this.#loads.reduce((sum, load) => sum + load.trials, 0);
  }
}
