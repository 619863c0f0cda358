import type { AgentReply, AgentType, CallAudio } from "../agents/agent-type.ts";
import { findAgentType } from "../agents/index.ts";
import type { SessionValues } from "../agents/session.ts";
import type { Grade } from "../grade/grade.ts";
import type { AskState } from "../llm/ask-json.ts";
import { type CodeFunction, labelOf } from "../net/code-protocol.ts";
import type { SavedCookies } from "../net/cookies.ts";
import type { Io } from "../net/io.ts";
import type { ConversationRecord } from "../reuse/record.ts";
import type { Conversation } from "../types/conversation.ts";
import { Fault, type FaultTraits } from "../types/fault.ts";
import type { AnsweredCall, Interruption, PendingCall } from "../types/messages.ts";
import {
  type Capability,
  type Ending,
  type MockState,
  type ModelInput,
  type Note,
  turnsOfStep,
} from "../types/trial.ts";
import type { Json } from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";
import type { TrialGateway } from "./gateway.ts";
import type { Plan, PlannedAgent, Scenario } from "./plan.ts";
import type { TrialReuse } from "./reuse/trial-reuse.ts";
import type { ServedTools } from "./tool-calls/served.ts";
import type { TrialTraces } from "./traces/index.ts";

const MAX_PRINTED_NOTES = 20;

/** What a trial does next. The first five play the conversation. */
export type Phase = "setup" | "caller" | "agent" | "tools" | "teardown" | "grade" | "done";

/** All that identifies a conversation to the agent's service. */
export interface AgentSession {
  conversationId: string;
  session?: SessionValues;
  cookies?: SavedCookies;
  /** How many of its teardown requests have been dealt with. None is repeated. */
  teardownsDone?: number;
}

/** A trial in progress, as plain JSON that can be saved after any request. A change to it needs a step in `upgradeState`. */
export interface TrialState
  extends AgentSession,
    Pick<
      Conversation,
      "transcript" | "turns" | "capabilities" | "usage" | "trace" | "notes" | "agentFault" | "error" | "readings"
    > {
  version: 2;
  startedAt: number;
  phase: Phase;
  /** How many of the setup requests have succeeded. None is repeated. */
  setupsDone?: number;
  /** Set once all that grading needs has been gathered, so that a teardown may change it. */
  hasEndState?: true;
  /** The script step that the caller plays next. */
  step: number;
  /** Whether the simulated caller left the last step because it was done. */
  callerDone?: boolean;
  /** Set when the caller's next message is to interrupt this turn's answer. */
  interruption?: Interruption;
  /** How many transcript entries have been counted against the size limit, and their length as JSON. */
  measured?: { entries: number; characters: number };
  /** This turn's rounds of tool calls, the calls that wait for an answer, and the answers so far. */
  toolSteps: number;
  pending: PendingCall[];
  answered: AnsweredCall[];
  /** How often each sequence and each `use: auto` has been called. */
  mockVisits?: Record<string, number>;
  mockStates?: MockState[];
  checkResponses?: Conversation["checkResponses"];
  agentMemory?: Json;
  /** The calls with an id in the agent's last answer, as digests. */
  reportedCalls?: string[];
  modelInputs?: ModelInput[];
  unpricedModels?: string[];
  /** Set while the spans of a turn are only in a receiver's memory. */
  hasUnreadTraces?: true;
  /** Every session value and cookie so far, replaced ones included. No result shows them. */
  credentials?: string[];
  /** The conversation that a restart cut off, until it is torn down. */
  abandoned?: AgentSession;
  /** As the last reply gave them. */
  unmatchedMappings?: string[];
  presumedCapabilities?: Capability[];
  /** Set while the simulator or the judge is asked again after an unusable answer. */
  askState?: AskState;
  /** How many attempts at the present step have failed. */
  retries: number;
  /** The turn's timings as of a request to the agent that failed. They count only if it is not tried again. */
  failedTiming?: AgentReply["timing"];
  endedBy?: Ending;
  /** Set if the conversation was not played, but read from a list of messages. */
  onlyMessages?: true;
  isLog?: true;
  /** Set once the phase is `done`. */
  grade?: Grade;
}

/** One playing of a scenario: its state, and all that it needs from its host. */
export interface Trial {
  state: TrialState;
  scenario: Scenario;
  plan: Plan;
  /** Differs between trials, and is the same when a run is played again with its seed. */
  seed: number;
  /** Asks the judge even if another check has failed. */
  alwaysJudge?: boolean;
  /** Set for a chat. It offers every shared mock, whichever agent it talks to, so to bypass one is no error. */
  onlyOffersMocks?: boolean;
  /** Set if the conversation will not be graded, so that nothing is gathered for its checks. */
  isUngraded?: boolean;
  io: Io;
  /** Set while an agent that runs its own tools can reach the mocks. */
  tools?: ServedTools;
  /** Set if the agent's model calls go through the gateway. */
  gateway?: TrialGateway;
  /** Set if the agent's spans are received. */
  traces?: TrialTraces;
  /** Set if a provider's failure ended the conversation in the middle of a turn: the traits of the failed request. */
  cutShortBy?: FaultTraits;
  /** Set if the conversation is recorded for reuse, or is a replay. */
  reuse?: TrialReuse;
  /** Set with reuse: the judge's rulings that need not be asked for again, or that are to be recorded. */
  rulings?: ConversationRecord["rulings"];
  /** Where the host keeps the audio of a call. */
  record?: CallAudio["record"];
}

export function newTrialState(io: Io): TrialState {
  return {
    version: 2,
    conversationId: io.uniqueId(),
    startedAt: io.now(),
    phase: "setup",
    step: 0,
    transcript: [],
    turns: [],
    capabilities: [],
    usage: {},
    trace: [],
    notes: [],
    toolSteps: 0,
    pending: [],
    answered: [],
    retries: 0,
  };
}

export function agentOf({ plan, scenario }: Pick<Trial, "plan" | "scenario">): PlannedAgent {
  const agent = plan.agents[scenario.agent];
  if (!agent) throw new Error(`the plan has no agent "${scenario.agent}"`);
  return agent;
}

export function agentTypeOf(trial: Pick<Trial, "plan" | "scenario">): AgentType {
  const { config } = agentOf(trial);
  const type = findAgentType(config.type, config.audio);
  if (!type) throw new Error(`unknown agent type "${config.type}"`);
  return type;
}

export function currentTurn(state: TrialState): number {
  return state.turns.at(-1)?.turn ?? 0;
}

/** Whether the evidence for a check is to be gathered by now: its step was sent and is over, or the conversation is. */
export function isDue(state: TrialState, step: number | undefined): boolean {
  const isOver = state.endedBy !== undefined;
  return step === undefined ? isOver : turnsOfStep(state, step).length > 0 && (isOver || step < state.step);
}

export function endConversation(state: TrialState, endedBy: Ending, note?: Note): void {
  if (state.failedTiming) Object.assign(state.turns.at(-1) ?? {}, state.failedTiming, { unfinished: true });
  state.failedTiming = undefined;
  state.endedBy = endedBy;
  state.phase = "teardown";
  state.askState = undefined;
  addCapabilities(state, state.presumedCapabilities ?? []);
  if (note) state.notes.push(note);
}

/** Keeps what one of the user's functions printed, which is how people debug them. */
export function notePrinted(state: TrialState, source: CodeFunction, printed: string | undefined): void {
  if (!printed || state.notes.filter(({ kind }) => kind === "printed").length >= MAX_PRINTED_NOTES) return;
  state.notes.push({ kind: "printed", message: `${labelOf(source)} printed: ${printed}` });
}

export function addCapabilities(state: TrialState, shown: Capability[]): void {
  state.capabilities = [...new Set([...state.capabilities, ...shown])];
}

/** Holds the transcript to its size limit. An entry that passes it is dropped with all after it, and the trial errors. */
export function limitTranscript(state: TrialState): void {
  state.measured ??= { entries: 0, characters: 0 };
  const { transcript, measured } = state;
  for (; measured.entries < transcript.length; measured.entries++) {
    const characters = measured.characters + JSON.stringify(transcript[measured.entries]).length;
    if (characters > LIMITS.transcriptCharacters) {
      transcript.length = measured.entries;
      throw new Fault("engine", `The transcript grew past the limit of ${LIMITS.transcriptCharacters} characters.`);
    }
    measured.characters = characters;
  }
}
