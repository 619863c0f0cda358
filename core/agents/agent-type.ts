// To add an agent type, make a folder whose index.ts exports an `AgentType`, and list it in ./index.ts.
// ./http/index.ts is a short example. These files are there to build on:
//   config.ts    the config keys that all types share
//   input.ts     turns an `AgentInput` into what an agent is sent
//   request.ts   sends an HTTP request, and turns what goes wrong into a `Fault`
//   response.ts  reads JSON and server-sent events
import type * as z from "zod";
import type { Completion, ModelRequest } from "../llm/apis/model-api.ts";
import type { AudioModelConfig, ModelConfig } from "../llm/config.ts";
import type { Io } from "../net/io.ts";
import { Fault } from "../types/fault.ts";
import type {
  AnsweredCall,
  HistoryMessage,
  Interruption,
  Message,
  PendingCall,
  ReportedCall,
  SeenCall,
  ToolDefinition,
} from "../types/messages.ts";
import type { Persona } from "../types/persona.ts";
import type { AgentMessage, AgentState, Entry } from "../types/transcript.ts";
import type { Capability, TurnRecord } from "../types/trial.ts";
import type { Tokens } from "../types/usage.ts";
import type { Json, JsonObject } from "../util/json.ts";
import type { Scope } from "../util/templates.ts";
import type { CallProtocol } from "../voice/call/protocol.ts";
import type { CommonConfig } from "./config.ts";
import type { SessionValues } from "./session.ts";

/** Everything that Tableread knows about one way of talking to an agent. */
export interface AgentType<Config extends CommonConfig = CommonConfig> {
  /** What the config's `type` key says. */
  type: string;
  /**
   * The agent's config: `type`, `commonKeys` and any keys of its own. Validation, the editor's schema and the reference
   * page all come from it, so give every key a description.
   */
  schema: z.ZodType<Config> & z.ZodObject;
  /** Whether a turn is safe to send twice. If so, a trial resumes after a restart. Otherwise it starts over. */
  isStateless(config: Config): boolean;
  /**
   * Sends the caller's message and returns the agent's reply. If the reply has `pendingCalls`, this is called again in
   * the same turn with their results.
   *
   * Reach the network and the clock only through `io`, so that it works on both hosts and over the relay. On failure,
   * throw a `Fault`: one that blames `agent` fails the trial, and any other makes it an error.
   */
  send(config: Config, input: AgentInput, io: Io): Promise<AgentReply>;

  /** Set if the agent is a prompt, whose model Tableread calls. Any other agent is a service. */
  isPrompt?: true;
  /** Set if the client runs the agent itself, so that it has no address. */
  runsInClient?: true;
  /** Set if the agent cannot be reached without a `start`. */
  needsStart?: true;
  /** Set if any tool may hand off when it runs. So a call that the gateway keeps from running may hide a handoff. */
  handsOffInTools?: true;
  /** The parts of a scenario that there is no way to send to the agent. A scenario that has one is refused. */
  cannotBeSent?: ("dtmf" | "attach" | "input" | "history")[];
  /** What takes this type's place when the agent's config has `audio: true`. */
  withAudio?: AgentType<Config>;
  /** Set if a trial needs a client for this agent: says what for, as a clause. */
  needsClient?: string;
  /** The agent's host, as a URL would write it, for a type whose address is not an HTTP or WebSocket URL. */
  hostOf?(config: Config): string;
  /** Set if its calls go over the telephone network, where they cost money and ring real phones. */
  placesRealCalls?: true;
  /** Frees what the client holds for a conversation, once its checks have run. It must not throw. */
  release?(conversationId: string, io: Io): Promise<void>;
  /** Phone agents only: whether their calls carry text or audio. A phone agent's channel is always `voice`. */
  callMedia?: "text" | "audio";
  /** Phone agents only: loads the code that speaks on the call's WebSocket. `CallManager` runs it. */
  callProtocol?(): Promise<CallProtocol<unknown, unknown, unknown>>;
  /** Ends the agent's call or session, however the conversation ended. It must not throw. */
  hangUp?(config: Config, conversationId: string, io: Io, options: HangUpOptions): Promise<void>;
  /** Phone agents only: set if a handoff may come a while after the turn that announced it has ended. */
  mayHandOffLate?: true;
  /** Phone agents only: tells the agent that the call is over, before its state is checked. A `Fault` becomes a note. */
  afterHangUp?(config: Config, call: CallIdentity, io: Io): Promise<void>;
}

export type CallIdentity = Pick<AgentInput, "conversationId" | "callerId" | "memory">;

export interface HangUpOptions {
  /** Whether the scenario seeds, reads or cleans up data, which the agent may still write to as its call ends. */
  usesData: boolean;
}

/** What an agent type is given for one request to its agent. */
export interface AgentInput {
  /** The plan's key for the agent. */
  agent?: string;
  conversationId: string;
  /** Counts from 1. It is 0 when the agent speaks first. */
  turn: number;
  /** What the caller says on this turn, or null when the agent speaks first. */
  message: Message | null;
  /** Whether the script has a step after this turn's. */
  callerHasMore?: boolean;
  /** Set when the caller's next message will interrupt the reply to this one. */
  interruption?: Interruption;
  /** Set when the agent's calls carry audio. */
  audio?: CallAudio;
  /** The results of the last reply's `pendingCalls`, in the same order. When set, send these and not `message`. */
  answeredCalls?: AnsweredCall[];
  /** The scenario's `fixtures.history`: messages that come before the transcript. */
  history: HistoryMessage[];
  /** The conversation so far, including `message`. */
  transcript: Entry[];
  /** The agent's prompt, with its templates filled in. */
  prompt?: string;
  /** The tools that the agent's config declares. */
  tools?: ToolDefinition[];
  /** The scenario's `fixtures.variables`. */
  variables: JsonObject;
  channel: "text" | "voice";
  /** The date and time in the scenario, in ISO 8601. */
  now: string;
  /** The caller's phone number. */
  callerId?: string;
  /** Where an agent that runs its own tools reaches this conversation's mocks over plain HTTP. */
  toolsUrl?: string;
  /** The same mocks, as an MCP server. */
  mcpUrl?: string;
  /** What `{{name}}` can read besides this turn's fields: the scenario's variables and the session values. */
  scope?: Scope;
  /** The last reply's `memory`. Do not change it in place, because a failed request may be retried with it. */
  memory?: Json;
  /** How much of this turn's time is left. */
  timeoutMs: number;
  /** With reuse: a prompt agent makes its model call through this, which records it or answers it from a record. */
  askModel?(config: ModelConfig, request: ModelRequest, send: () => Promise<Completion>): Promise<Completion>;
  /** Takes what is known of the reply so far, which is recorded if `send` then throws. */
  keepIfFailed?(known: PartialReply): void;
}

export type PartialReply = Pick<AgentReply, "timing" | "talkedOver" | "memory">;

/** What the agent did in response to one `AgentInput`. Only `messages` is required. */
export interface AgentReply {
  messages: AgentMessage[];
  /** Messages that arrived on a call before the caller spoke. They are added to the previous turn. */
  lateMessages?: AgentMessage[];
  /** What the agent said while the caller interrupted it. It is added to the interrupted message. */
  talkedOver?: string;
  /** The agent had ended the call before the caller could speak, so the message was never sent. */
  endedBeforeMessage?: boolean;
  /** Tool calls that the agent is waiting on. Tableread answers them from the scenario's mocks. */
  pendingCalls?: PendingCall[];
  /** Tool calls that wait for the caller's approval. They have not run, and a later reply reports them. */
  waitingCalls?: PendingCall[];
  /** Tool calls that the agent has already made by itself. */
  reportedCalls?: SeenCall[];
  /** Variables, structured output, a handoff, the end of the conversation, and the like. */
  state?: AgentState;
  /** The targets of the turn's handoffs, for an agent that may make several. */
  handoffs?: string[];
  tokens?: Tokens;
  /** It reported the usage of a model call, with every count null. */
  hasUncountedCall?: boolean;
  /**
   * What this reply proves that the agent reports, such as `tool_calls`. A check on something that the agent is not
   * known to report is an error. Otherwise `tool_not_called` would pass for an agent that never mentions its tools.
   */
  capabilities?: Capability[];
  /** What the replies so far only suggest that it reports. Each reply's list replaces the last, which it may disprove. */
  presumedCapabilities?: Capability[];
  /** The turn's timings as measured on a call. Without them, Tableread uses the time that the request took. */
  timing?: Pick<
    TurnRecord,
    "first_ms" | "last_ms" | "dead_air_ms" | "barge_in_ms" | "recording_start_ms" | "recording_answer_ms"
  >;
  /** For a streamed reply, `io.now()` when its first text arrived, thinking aside. `SpeechTimer` finds it. */
  firstOutputAt?: number;
  /** Values for `{{session.name}}` in later requests. They are kept out of results. */
  session?: SessionValues;
  /** A message for each `response` mapping that has matched nothing so far. These may explain the trial's result. */
  unmatchedMappings?: string[];
  /** Possible names of tool calls that seem to be in the response and were not read, and why they were not. */
  overlookedCalls?: { names: string[]; cause: string; isMisspelt?: boolean }[];
  /** Anything that the next request needs. It is stored with the trial, so later versions must be able to read it. */
  memory?: Json;
}

/** What an agent type needs to speak, transcribe and record a call's audio. */
export interface CallAudio {
  persona: Persona;
  /** Seeds the noise that is added to the caller's voice. */
  seed: number;
  models: { speech?: AudioModelConfig; transcription?: AudioModelConfig };
  /** Appends to the trial's recording. Both channels are 8 kHz μ-law, and have the same length. */
  record(caller: Uint8Array, agent: Uint8Array): Promise<void>;
}

/**
 * A `Fault` for a reply that failed partway through. Its message quotes the text that had arrived, and it carries the
 * tool calls made so far, so that they still reach the transcript.
 */
export class IncompleteReply extends Fault {
  readonly toolCalls: ReportedCall[];

  constructor({ blame, message, traits }: Fault, texts: string[], toolCalls: ReportedCall[] = []) {
    const said = texts.join("\n");
    super(blame, said.trim() === "" ? message : `${message} Its reply so far: ${said}`, traits);
    this.toolCalls = toolCalls;
  }
}
