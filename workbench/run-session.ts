import { runSuite } from "../client/runs/start.ts";
import type { RunOptions } from "../client/types.ts";
import type { Progress, RunResult } from "../core/types/run.ts";
import { reportView } from "../report/view.ts";
import { lookOf } from "./html.tsx";
import { diagnosticsOf } from "./problems.ts";
import type { RunChoice, RunState } from "./protocol.ts";

/** One run that the workbench plays. It goes on when its page is closed. */
export class RunSession {
  /** Settles, and never rejects, once the run is over and its agents have stopped. */
  readonly ended: Promise<void>;
  readonly #stop = new AbortController();
  readonly #trials = new Map<string, RunState["trials"][number][1]>();
  readonly #state: Omit<RunState, "trials">;

  /** The run waits for `ready`, which says that nothing else is using the agent. */
  constructor(choice: RunChoice, options: RunOptions, ready: Promise<void>, report: (error: unknown) => void) {
    this.#state = { ...choice, phase: "starting", finished: 0, total: 0, errors: [] };
    const onProgress = (progress: Progress) => this.#count(progress, !options.apiUrl);
    this.ended = ready
      .then(() => runSuite(options, { signal: this.#stop.signal, onProgress }))
      .then((result) => this.#conclude(result))
      .catch((error) => {
        const wasStopped = this.#stop.signal.aborted;
        const label = wasStopped ? "Stopped before anything was played" : "The run has no result";
        this.#state.outcome = { ...lookOf(wasStopped ? "skipped" : "errored", label), details: [] };
        if (!wasStopped) this.#state.errors = diagnosticsOf(error, report);
      })
      .finally(() => {
        this.#state.phase = "over";
      });
  }

  get isOver(): boolean {
    return this.#state.phase === "over";
  }

  get state(): RunState {
    const isStopping = this.#stop.signal.aborted && !this.isOver;
    return { ...this.#state, phase: isStopping ? "stopping" : this.#state.phase, trials: [...this.#trials] };
  }

  stop(): void {
    this.#stop.abort();
  }

  #count({ run_id, cursor, total_trials, finished }: Progress, isEmbedded: boolean): void {
    // A Worker's page needs a signed link, which comes with the result.
    const url = isEmbedded ? `/runs/${run_id}` : undefined;
    Object.assign(this.#state, { phase: "playing", runId: run_id, url, finished: cursor, total: total_trials });
    for (const { scenario, status } of finished) {
      const tally = this.#trials.get(scenario) ?? { passed: 0, failed: 0, errored: 0 };
      tally[status]++;
      this.#trials.set(scenario, tally);
    }
  }

  #conclude(result: RunResult): void {
    const view = reportView(result);
    const tone = view.passedWithFailures ? "flaky" : view.verdict;
    const details = [
      ...view.tallies,
      ...view.usage,
      ...(view.stop && result.stopped?.reason !== "cancelled" ? [view.stop.message] : []),
    ];
    this.#state.outcome = { ...lookOf(tone, view.headline), details };
    this.#state.url = result.run_url ?? this.#state.url;
  }
}
