import type * as z from "zod";
import type { AudioModelConfig } from "../llm/config.ts";
import type { Io } from "../net/io.ts";
import type {
  AnsweredCall,
  HistoryMessage,
  Interruption,
  Message,
  PendingCall,
  ReportedCall,
  ToolDefinition,
} from "../types/messages.ts";
import type { Persona } from "../types/persona.ts";
import type { AgentMessage, AgentState, Entry } from "../types/transcript.ts";
import type { Capability, TurnRecord } from "../types/trial.ts";
import type { Tokens } from "../types/usage.ts";
import type { Json, JsonObject } from "../util/json.ts";
import type { Scope } from "../util/templates.ts";
import type { CommonConfig } from "./common-config.ts";
import type { Session } from "./session.ts";

export interface AudioContext {
  persona: Persona;
  seed: number;
  models: { speech?: AudioModelConfig; transcription?: AudioModelConfig };
  /** Adds to the trial's recording: 8 kHz μ-law, both of one length, following on from what was last added. */
  record(caller: Uint8Array, agent: Uint8Array): Promise<void>;
}

export interface Exchange {
  conversationId: string;
  turn: number;
  /** What the caller says this turn; null when the agent opens. */
  message: Message | null;
  /** Set when the caller's next message will cut into this turn's answer. */
  interruption?: Interruption;
  /** For an agent that is called with audio. */
  audio?: AudioContext;
  /** Set when the turn goes on: the answers to the last reply's `pendingCalls`, in their order. */
  answeredCalls?: AnsweredCall[];
  /** What the conversation starts from, before the transcript. */
  history: HistoryMessage[];
  /** So far, this turn's message included. */
  transcript: Entry[];
  /** The agent's prompt with its templates filled, and its declared tools. */
  prompt?: string;
  tools?: ToolDefinition[];
  variables: JsonObject;
  channel: "text" | "voice";
  now: string;
  callerId?: string;
  /** Where an agent that runs its own tools finds this conversation's mocks. */
  toolsUrl?: string;
  mcpUrl?: string;
  /** What a template reads besides this turn: the scenario's variables and the session. */
  scope?: Scope;
  /** The last reply's `memory`. It must not be changed in place, since a failed exchange is sent again. */
  memory?: Json;
  /** What is left of this turn's time. */
  timeoutMs: number;
}

export interface Reply {
  messages: AgentMessage[];
  /** Said on a call before this turn's message was, and so part of the turn before. */
  late?: AgentMessage[];
  pendingCalls?: PendingCall[];
  reportedCalls?: ReportedCall[];
  state?: AgentState;
  tokens?: Tokens;
  /** What this reply proves that the connection shows. */
  capabilities?: Capability[];
  /** What the replies so far suggest that it shows. The last reply's counts, since a later one may disprove it. */
  presumedCapabilities?: Capability[];
  /** From a call, which measures the agent's time on the line itself. It replaces the length of the exchange. */
  timing?: Pick<TurnRecord, "first_ms" | "last_ms" | "dead_air_ms" | "barge_in_ms">;
  /** For a streamed reply, `io.now()` at its first words. */
  firstOutputAt?: number;
  /** Values for `{{session.name}}` in later requests. They are kept out of results. */
  session?: Session;
  /** Says which mappings have found nothing so far, which may be why a trial did or did not pass. */
  unmatchedMappings?: string[];
  /** Whatever the next exchange needs. It is saved with the trial. */
  memory?: Json;
}

export interface AgentType<Config extends CommonConfig = CommonConfig> {
  type: string;
  schema: z.ZodType<Config> & z.ZodObject;
  /** Whether a turn may be sent again, so that a trial can go on after a restart. */
  isStateless(config: Config): boolean;
  /** Set for an agent that answers a telephone: what its calls carry. Its channel is always `voice`. */
  call?: "text" | "audio";
  /** Ends a call, however its conversation ended. It never throws. */
  hangUp?(config: Config, conversationId: string, io: Io): Promise<void>;
  /** One outside request. It throws a `Fault` that says whose fault it was. */
  exchange(config: Config, exchange: Exchange, io: Io): Promise<Reply>;
}
