// The one exchange between a Runner and its Run: the scheduler's messages, with what it takes to play the trials.
import type { Plan, Scenario } from "../../core/play/plan.ts";
import type { Instructions, RunnerStatus } from "../scheduler/index.ts";
import type { ToolOrigins } from "./tools/address.ts";

/** What a Runner tells its Run. Sending it twice does no harm. */
export interface SyncRequest extends RunnerStatus {
  /** The id of the context that the Runner holds. Unless that is the run's current one, the reply has the context. */
  contextId?: string;
}

export interface SyncReply extends Omit<Instructions, "start"> {
  context?: RunContext;
  /** The trials to start. */
  jobs: Job[];
}

/** What all of a run's trials share. A Runner keeps it only in memory, since it holds the run's secrets. */
export interface RunContext {
  /** Random, and new after a retry or a resume. Concealed secrets in the scenarios are marked with it. */
  id: string;
  plan: Plan;
  secrets: string[];
  toolOrigins?: ToolOrigins;
  /** The agents whose spans the client receives, if the run has a client. */
  tracedInClient?: string[];
  /** Whether the run has a limit on cost or tokens. */
  hasBudget?: boolean;
  /** Whether a client relays requests for local URLs. */
  relayed: boolean;
}

/** One trial to play. */
export interface Job {
  id: number;
  scenario: Scenario;
  seed: number;
  alwaysJudge?: boolean;
  replay?: Replay;
}

/** For a regrade: where the conversation is stored, or why there is none. */
export type Replay = { runId: string; trial: number } | { problem: string };
