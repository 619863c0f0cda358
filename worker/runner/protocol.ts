// The one exchange between a Runner and its Run: the scheduler's messages, with what it takes to play the trials.
import type { ExamplePool } from "../../core/grade/judge/examples.ts";
import type { Plan, PlannedAgent, Scenario } from "../../core/play/plan.ts";
import type { Affected } from "../../core/types/reuse.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import type { Json } from "../../core/util/json.ts";
import type { Instructions, RunnerStatus } from "../scheduler/index.ts";
import type { ToolOrigins } from "./tools/address.ts";

/** What a Runner tells its Run. Sending it twice does no harm. */
export interface SyncRequest extends RunnerStatus {
  /** The id of the context that the Runner holds. Unless that is the run's current one, the reply has the context. */
  contextId?: string;
  /** The positions of that context's parts that it holds. A Runner of an earlier release knows nothing of parts. */
  heldParts?: number[];
}

export interface SyncReply extends Omit<Instructions, "start"> {
  context?: RunContext;
  /** The trials to start. */
  jobs: Job[];
  /** The parts that those need and the Runner does not hold, by position. */
  parts?: [number, PlanPart][];
}

/** A piece of a plan that can be large, and that only some trials may need. */
export type PlanPart =
  | { kind: "attachment"; key: string; value: string }
  | { kind: "examples"; key: string; value: ExamplePool }
  | { kind: "mock file"; key: string; value: Json }
  | { kind: "agent"; key: string; value: Omit<PlannedAgent, "config"> };

/** What all of a run's trials share. A Runner keeps it only in memory, since it holds the run's secrets. */
export interface RunContext {
  /** Random, and new after a retry or a resume. Concealed secrets in the scenarios are marked with it. */
  id: string;
  /** Without its parts. */
  plan: Plan;
  secrets: string[];
  toolOrigins?: ToolOrigins;
  /** The agents whose spans the client receives, if the run has a client. */
  tracedInClient?: string[];
  /** Whether the run has a limit on cost or tokens. */
  hasBudget?: boolean;
  /** Whether a client relays requests for local URLs. */
  relayed: boolean;
  /** Whether the Run can relay a request's body as text. One of an earlier release cannot. */
  relaysText?: true;
}

/** One trial to play. */
export interface Job {
  id: number;
  scenario: Scenario;
  /** The positions of the parts of the plan that it needs. */
  parts?: number[];
  seed: number;
  alwaysJudge?: boolean;
  replay?: Replay;
  reuse?: ReuseJob;
}

/** Whether a trial makes a record, replays one, or is played live and may take the judge's rulings from one. */
export type ReuseJob = { ignore: string[] } & (
  | { use: "record" }
  | { use: "replay" | "rulings"; project: string; branch: string; fingerprint: string; settings: string }
);

/** A trial's result as a Runner delivers it. The Run takes these fields off before it stores the result. */
export interface FinishedTrial extends TrialResult {
  /** From `packRecord`. */
  record?: string;
  /** Why a conversation that passed has no record. */
  unrecorded?: "secret" | "size";
  replay?: Affected | "unchanged";
}

/** For a regrade: where the conversation is stored, or why there is none. */
export type Replay = { runId: string; trial: number } | { problem: string };
