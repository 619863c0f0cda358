import { throttledDelay } from "../../core/net/retry.ts";
import { agentOf, type Trial } from "../../core/play/state.ts";
import type { StepOutcome } from "../../core/play/trial.ts";
import { mayGoLive } from "../../core/tools/mock.ts";
import type { TraceStep } from "../../core/types/trial.ts";
import type { Pacer, Seat } from "./pacer.ts";
import type { RequestWindow } from "./request-window.ts";

/** A step that is refused more often than this may be refused for what it is, such as its size. */
const REFUSALS_THAT_SLOW_THE_RUN = 2;
const MOST_FORGIVEN = 30;
/** An agent that runs its own tools calls live mocks while its own request is still waiting. */
const CONNECTIONS_WITH_LIVE_MOCKS = 2.5;

/** Takes one trial's steps at the run's pace. Every wait lies between steps, so none is the agent's time. */
export class PacedSteps {
  readonly #trial: Trial;
  readonly #pacer: Pacer;
  readonly #window: RequestWindow;
  readonly #seat: Seat;
  /** In a regrade it is the judge. */
  readonly #lead: TraceStep["kind"];
  #refusals = 0;
  #progressAtRefusal: number | undefined;

  constructor(trial: Trial, pacer: Pacer, window: RequestWindow) {
    this.#trial = trial;
    this.#pacer = pacer;
    this.#window = window;
    const connections =
      trial.tools && Object.values(trial.scenario.mocks).some(mayGoLive) ? CONNECTIONS_WITH_LIVE_MOCKS : 1;
    this.#seat = { connections, signal: trial.io.signal };
    this.#lead = trial.state.endedBy === undefined ? "agent" : "judge";
  }

  async run(attempt: () => Promise<StepOutcome>): Promise<StepOutcome> {
    await this.#pacer.turn(this.#seat);
    await this.#window.admit();
    this.#forgiveCrowding();
    const { burst, progress } = this.#pacer;
    const { trace } = this.#trial.state;
    const before = trace.length;
    const outcome = await attempt();
    const { fault, retryInMs } = outcome;
    if (!fault?.traits.throttled) {
      this.#refusals = 0;
      const step = trace[before];
      if (step && (!step.fault || fault?.traits.timedOut)) this.#recordTime(step, burst);
      return outcome;
    }
    if (++this.#refusals <= REFUSALS_THAT_SLOW_THE_RUN) this.#pacer.record({ type: "throttled", burst });
    if (retryInMs === undefined) return outcome;
    const { retryAfterMs = 0 } = fault.traits;
    this.#pacer.record({ type: "pause", ms: retryAfterMs });
    this.#progressAtRefusal = progress;
    return { fault, retryInMs: Math.max(retryInMs, throttledDelay(this.#refusals, Math.random())) };
  }

  end(): void {
    this.#pacer.leave(this.#seat);
  }

  /** A trial that was turned away while others were served has only lost a race, which costs it no retry. */
  #forgiveCrowding(): void {
    const lostRace = this.#progressAtRefusal !== undefined && this.#pacer.progress > this.#progressAtRefusal;
    if (lostRace && this.#refusals <= MOST_FORGIVEN) this.#trial.state.retries--;
    this.#progressAtRefusal = undefined;
  }

  #recordTime({ kind, duration_ms, fault }: TraceStep, burst: number): void {
    if (kind !== "agent" && kind !== "simulator" && kind !== "judge") return;
    const config = kind === "agent" ? agentOf(this.#trial).config : this.#trial.plan.models[kind];
    if (!config) return;
    const share = fault ? 1 : Math.min(1, duration_ms / (config.timeout_seconds * 1000));
    this.#pacer.record({ type: "timed", kind, share, leads: kind === this.#lead, burst });
  }
}
