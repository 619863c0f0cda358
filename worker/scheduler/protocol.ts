// What the two halves of the scheduler tell each other when a Runner syncs.
import type { TraceStep, TrialResult } from "../../core/types/trial.ts";
import type { QueuedTrial } from "./queue.ts";

/** What a Runner tells the scheduler. Sending it twice does no harm. */
export interface RunnerStatus {
  runner: number;
  /** The trials that it is playing. Any other trial that is leased to it is sent again, which repairs a restart. */
  playing: number[];
  finished: { id: number; result: TrialResult }[];
  /** The samples that it has taken since its last sync. */
  samples: RequestSample[];
  /** True in its first sync after a crash. */
  restarted?: boolean;
}

/** What the scheduler tells a Runner. */
export interface Instructions {
  start: QueuedTrial[];
  /** The ids of the trials to stop playing. */
  abort: number[];
  quota?: Quota;
}

/** How one request to the agent, the simulator or the judge went. */
export type RequestSample =
  | {
      /** It was answered, or timed out. */
      type: "timed";
      kind: TraceStep["kind"];
      /** The share of its timeout that it took: 1 if it timed out. */
      share: number;
      /** It went to the service under test. Only these raise the limit: a quick simulator says nothing of the agent. */
      primary: boolean;
      /** `Quota.backoffs` when it was sent. */
      backoffs: number;
    }
  /** It got a 429 or a 503. */
  | { type: "throttled"; backoffs: number }
  /** Its Retry-After asks every trial to wait. */
  | { type: "pause"; ms: number };

/** One Runner's share of the run's concurrency. */
export interface Quota {
  /** How many of its trials may send requests. The others wait between two steps. */
  permits: number;
  /** How long all of its trials must wait before their next step. */
  pauseMs: number;
  /** How often the run has lowered its limit because of throttling. */
  backoffs: number;
  /** How many of the run's requests have been answered in time. */
  answered: number;
  /** How soon to report an answered request. It is set only while such a report may let more trials start. */
  reportWithinMs?: number;
}
