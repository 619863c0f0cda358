import type { Plan, Scenario } from "../../core/play/plan.ts";
import type { TrialError, TrialResult } from "../../core/types/trial.ts";
import type { Call } from "../scheduler/pace.ts";
import type { ToolOrigins } from "./tool-address.ts";

/** What a Runner tells its Run. Sending it twice does no harm. */
export interface SyncRequest {
  runner: number;
  /** The trials that it is playing. Any other that is leased to it is sent again, which heals a restart. */
  playing: number[];
  finished: { id: number; result: TrialResult }[];
  /** The calls since its last message. */
  calls: Call[];
  /** A fault that every other trial would meet too. */
  fatal?: TrialError;
  /** The mark of the briefing that it holds. Without the run's present one it is briefed. */
  briefed?: string;
  /** It was cut off, and this is its first word since. */
  restarted?: boolean;
}

/** Kept in a Runner's memory only, since it holds the run's secrets. */
export interface Briefing {
  plan: Plan;
  secrets: string[];
  toolOrigins?: ToolOrigins;
  /** Stands for a secret in what is stored. */
  mark: string;
  /** Whether a client relays requests for local URLs. */
  relayed: boolean;
}

/** For a regrade: where the conversation is stored, or why there is none. */
export type Replay = { runId: string; trial: number } | { problem: string };

export interface Job {
  id: number;
  scenario: Scenario;
  seed: number;
  replay?: Replay;
}

/** A Runner's part in the run's pace. */
export interface Orders {
  /** How many of its trials may send requests. The others wait between two steps. */
  allowance: number;
  pauseMs: number;
  burst: number;
  answered: number;
  /** Set while news of an answered call may let more trials begin. */
  reportWithinMs?: number;
}

export interface SyncReply {
  orders?: Orders;
  briefing?: Briefing;
  jobs: Job[];
  /** The trials to stop playing. */
  abort: number[];
}
