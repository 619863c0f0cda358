import { RATE_LIMIT_RETRIES, throttledDelay } from "../../core/net/retry.ts";
import { agentOf, type Trial } from "../../core/play/state.ts";
import type { StepOutcome, TrialHooks } from "../../core/play/trial.ts";
import { makesRequests } from "../../core/tools/mock.ts";
import type { TraceStep } from "../../core/types/trial.ts";
import type { Settings } from "../host.ts";
import type { Quota, RequestSample } from "./protocol.ts";
import { RequestLimiter } from "./request-limiter.ts";
import { type Permit, StepLimiter } from "./step-limiter.ts";

/** A request that takes more than this share of its timeout is reported within `SLOW_REPORT_MS`. */
const SLOW_SHARE = 0.15;
const SLOW_REPORT_MS = 50;
/** A step that is throttled more often than this no longer lowers the limit: the cause may be its own size. */
const MAX_THROTTLES_REPORTED = 2;
const MAX_FREE_RETRIES = 30;
/** An agent that runs its own tools calls live mocks and mock functions while its own request is still waiting. */
const CONNECTIONS_WITH_LIVE_MOCKS = 2.5;

/** What the scheduler remembers of a trial between its steps. */
interface ScheduledTrial {
  trial: Trial;
  permit: Permit;
  /** The service under test: the agent, or in a regrade the judge. */
  primary: TraceStep["kind"];
  /** How often in a row its present step was throttled. */
  throttles: number;
  /** How many of the run's requests had been answered when its last attempt, which was throttled, began. */
  answeredAtThrottle?: number;
}

/**
 * A Runner's half of the scheduler: it runs trials' steps within the Runner's quota, and samples how their requests
 * went. It waits only between steps, so that no wait counts as the agent's time. See index.ts.
 */
export class StepScheduler {
  /** Every request that leaves the Runner goes through this. */
  readonly requests: RequestLimiter;
  readonly #steps: StepLimiter;
  readonly #syncWithin: (ms: number) => void;
  #quota: Quota = { permits: 0, backoffs: 0, answered: 0, pauseMs: 0 };
  #answeredLocally = 0;
  #samples: RequestSample[] = [];
  /** The services that throttled a step until it gave up, and have answered nothing since. */
  readonly #exhausted = new Set<TraceStep["kind"] | undefined>();

  /** `syncWithin` is called when the Run should get the samples soon. */
  constructor(settings: Pick<Settings, "trialsPerRunner" | "requestsPerAlarm">, syncWithin: (ms: number) => void) {
    this.requests = new RequestLimiter(settings);
    this.#steps = new StepLimiter(settings.trialsPerRunner);
    this.#syncWithin = syncWithin;
  }

  /** Calls `play` with the hook that schedules this trial's steps, and frees the trial's permit afterwards. */
  async run(trial: Trial, play: (schedule: TrialHooks["schedule"]) => Promise<void>): Promise<void> {
    const callsLiveMocks = trial.tools && Object.values(trial.scenario.mocks).some(makesRequests);
    const permit = { connections: callsLiveMocks ? CONNECTIONS_WITH_LIVE_MOCKS : 1, signal: trial.io.signal };
    const primary = trial.state.endedBy === undefined ? "agent" : "judge";
    const scheduled: ScheduledTrial = { trial, permit, primary, throttles: 0 };
    try {
      await play((attempt) => this.#runStep(scheduled, attempt));
    } finally {
      this.#steps.release(permit);
    }
  }

  /** The samples for the next sync. */
  takeSamples(): RequestSample[] {
    return this.#samples.splice(0);
  }

  /** Applies the quota from the last sync. */
  setQuota(quota: Quota): void {
    this.#quota = quota;
    this.#steps.pause(quota.pauseMs);
    this.#steps.setPermits(quota.permits);
  }

  /** Grows whenever a request of this run, on any Runner, is known to have been answered. */
  get #answered(): number {
    return Math.max(this.#quota.answered, this.#answeredLocally);
  }

  async #runStep(scheduled: ScheduledTrial, attempt: () => Promise<StepOutcome>): Promise<StepOutcome> {
    // 1. Wait for a permit, and for an alarm with requests left.
    await this.#steps.acquire(scheduled.permit);
    await this.requests.whenOpen();

    // 2. A trial that was throttled while others were answered has only lost a race, which costs it no retry.
    const { state } = scheduled.trial;
    const answered = this.#answered;
    if (answered > (scheduled.answeredAtThrottle ?? Infinity) && scheduled.throttles <= MAX_FREE_RETRIES)
      state.retries--;
    scheduled.answeredAtThrottle = undefined;

    // 3. Make the attempt, and sample its latency.
    const { backoffs } = this.#quota;
    const { trace } = state;
    const traced = trace.length;
    const outcome = await attempt();
    const { fault, retryInMs } = outcome;
    const step = trace[traced];
    if (!fault?.traits.throttled) {
      scheduled.throttles = 0;
      if (step && !step.fault) this.#exhausted.delete(step.kind);
      if (step && (!step.fault || fault?.traits.timedOut)) this.#sampleLatency(scheduled, step, backoffs);
      return outcome;
    }

    // 4. If it was throttled, slow the whole run down, and this trial further.
    if (++scheduled.throttles <= MAX_THROTTLES_REPORTED) this.#report({ type: "throttled", backoffs }, 0);
    if (retryInMs === undefined) {
      if (scheduled.throttles >= RATE_LIMIT_RETRIES) this.#exhausted.add(step?.kind);
      scheduled.throttles = 0;
      return outcome;
    }
    // The limit has outlasted a minute already. If every trial waited that long again, the run would take hours to stop.
    if (this.#exhausted.has(step?.kind)) state.retries = Math.max(state.retries, RATE_LIMIT_RETRIES - 1);
    const { retryAfterMs = 0 } = fault.traits;
    this.#steps.pause(retryAfterMs);
    this.#report({ type: "pause", ms: retryAfterMs }, 0);
    scheduled.answeredAtThrottle = answered;
    return { fault, retryInMs: Math.max(retryInMs, throttledDelay(scheduled.throttles, Math.random())) };
  }

  #sampleLatency(scheduled: ScheduledTrial, { kind, duration_ms, fault }: TraceStep, backoffs: number): void {
    if (kind !== "agent" && kind !== "simulator" && kind !== "judge") return;
    if (scheduled.trial.reuse?.isInstant) return;
    const config = kind === "agent" ? agentOf(scheduled.trial).config : scheduled.trial.plan.models[kind];
    if (!config) return;
    const share = fault ? 1 : Math.min(1, duration_ms / (config.timeout_seconds * 1000));
    if (share < 1) this.#answeredLocally = this.#answered + 1;
    const primary = kind === scheduled.primary;
    const wantedWithinMs = primary ? this.#quota.reportWithinMs : undefined;
    this.#report(
      { type: "timed", kind, share, primary, backoffs },
      share > SLOW_SHARE ? SLOW_REPORT_MS : wantedWithinMs,
    );
  }

  /** Keeps a sample for the next sync. With `withinMs`, it asks for that sync. */
  #report(sample: RequestSample, withinMs: number | undefined): void {
    this.#samples.push(sample);
    if (withinMs !== undefined) this.#syncWithin(withinMs);
  }
}
