import type { AnsweredCall, AudioContext, Cut, PendingCall } from "../agents/agent-type.ts";
import type { Session } from "../agents/session.ts";
import type { Io } from "../io.ts";
import type { Json } from "../json.ts";
import type { AskState } from "../models/ask-json.ts";
import type { Entry } from "../result/transcript.ts";
import type { Check, Ending, Observable, TraceStep, TrialError, TurnRecord } from "../result/trial.ts";
import type { Usage } from "../result/usage.ts";
import type { Plan, PlannedAgent, Scenario } from "../suite/plan.ts";
import type { SavedCookies } from "./cookies.ts";
import type { ServedTools } from "./served-tools.ts";

export type Phase = "setup" | "caller" | "agent" | "tools" | "teardown" | "grade" | "judge" | "done";

/** All that the agent's service knows a conversation by. */
export interface Conversation {
  conversationId: string;
  session?: Session;
  cookies?: SavedCookies;
}

/** One conversation in progress, as plain JSON that is saved after every step. */
export interface TrialState extends Conversation {
  startedAt: number;
  phase: Phase;
  /** The script step that the caller plays next. */
  step: number;
  /** Whether the simulated caller left the last step because it was done. */
  callerDone?: boolean;
  /** Says what the simulated caller made up, if it did. */
  invention?: string;
  /** Set when the caller's next message is to cut into this turn's answer. */
  cut?: Cut;
  transcript: Entry[];
  /** How many of its entries have been measured, and their length as JSON. */
  measured?: { entries: number; characters: number };
  turns: TurnRecord[];
  shows: Observable[];
  usage: Usage;
  trace: TraceStep[];
  notes: string[];
  checks: Check[];
  /** This turn's rounds of tool calls, the calls that wait for an answer, and the answers so far. */
  toolSteps: number;
  pending: PendingCall[];
  answered: AnsweredCall[];
  /** How often each sequence and each `use: auto` has been called. */
  mockVisits?: Record<string, number>;
  agentMemory?: Json;
  /** Every session value and cookie so far, replaced ones included. No result shows them. */
  credentials?: string[];
  /** The conversation that a restart cut off, until it is torn down. */
  abandoned?: Conversation;
  /** The last reply's `unmatched` and `presumed`. */
  unmatched?: string[];
  presumed?: Observable[];
  asking?: AskState;
  /** How often the present step has been tried in vain. */
  setbacks: number;
  endedBy?: Ending;
  /** The agent's service failed, as opposed to its answers. */
  agentFault?: string;
  error?: TrialError;
}

export interface Trial {
  state: TrialState;
  scenario: Scenario;
  plan: Plan;
  /** Differs between trials, and is the same when a run is played again with its seed. */
  seed: number;
  io: Io;
  /** Set while an agent that runs its own tools can reach the mocks. */
  tools?: ServedTools;
  /** Where the host keeps the audio of a call. */
  record?: AudioContext["record"];
}

export function newTrialState(io: Io): TrialState {
  return {
    conversationId: io.uniqueId(),
    startedAt: io.now(),
    phase: "setup",
    step: 0,
    transcript: [],
    turns: [],
    shows: [],
    usage: {},
    trace: [],
    notes: [],
    checks: [],
    toolSteps: 0,
    pending: [],
    answered: [],
    setbacks: 0,
  };
}

export function agentOf({ plan, scenario }: Pick<Trial, "plan" | "scenario">): PlannedAgent {
  const agent = plan.agents[scenario.agent];
  if (!agent) throw new Error(`the plan has no agent "${scenario.agent}"`);
  return agent;
}

export function currentTurn(state: TrialState): number {
  return state.turns.at(-1)?.turn ?? 0;
}

export function turnsOfStep(state: TrialState, step: number): number[] {
  return state.turns.filter((record) => record.step === step).map((record) => record.turn);
}

export function endConversation(state: TrialState, endedBy: Ending, note?: string): void {
  state.endedBy = endedBy;
  state.phase = "teardown";
  state.asking = undefined;
  markShown(state, state.presumed ?? []);
  if (note) state.notes.push(note);
}

export function markShown(state: TrialState, shown: Observable[]): void {
  state.shows = [...new Set([...state.shows, ...shown])];
}
