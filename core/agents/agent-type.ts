import type * as z from "zod";
import type { Io } from "../io.ts";
import type { Json, JsonObject } from "../json.ts";
import type { Persona } from "../language/scenario-schema.ts";
import type { Scope } from "../language/templates.ts";
import type { AgentMessage, AgentState, Entry, ToolEntry } from "../result/transcript.ts";
import type { Observable, TurnRecord } from "../result/trial.ts";
import type { Tokens } from "../result/usage.ts";
import type { Plan } from "../suite/plan.ts";
import type { CommonConfig } from "./common-config.ts";
import type { Session } from "./session.ts";

export interface ToolDefinition {
  name: string;
  description?: string;
  parameters?: JsonObject;
  strict?: boolean;
}

export interface Attachment {
  name: string;
  media_type: string;
  base64: string;
}

export interface HistoryMessage {
  role: "caller" | "agent";
  text: string;
}

/** A tool call that the agent waits for Tableread to answer. */
export interface PendingCall {
  id: string;
  name: string;
  arguments: Json;
  /** Why the call cannot be made, such as arguments that are not JSON. The agent gets this as the call's error. */
  invalid?: string;
}

/** A call that the agent made by itself. */
export interface ReportedCall extends Pick<ToolEntry, "name" | "arguments" | "result" | "error"> {
  /** Where no arguments were found: the report's other fields that could be them. */
  unread?: JsonObject;
}

export interface AnsweredCall extends Pick<ToolEntry, "name" | "result" | "error"> {
  id: string;
}

export interface Message {
  /** Empty for a silence or key presses. */
  text: string;
  input?: Json;
  attachments?: Attachment[];
  /** The caller says nothing for this long. */
  silenceMs?: number;
  dtmf?: string;
  /** It cuts into the last answer, of which the caller had heard this much. */
  interrupts?: { afterMs: number; heard: string };
}

export interface Cut {
  /** From the answer's first word. */
  afterMs: number;
  /** What the caller will say, where the script fixes it, so that it can be ready in time. */
  text?: string;
}

export interface AudioContext {
  persona: Persona;
  seed: number;
  models: Pick<Plan["models"], "speech" | "transcription">;
  /** Adds to the trial's recording: 8 kHz μ-law, both of one length, following on from what was last added. */
  record(caller: Uint8Array, agent: Uint8Array): Promise<void>;
}

export interface Exchange {
  conversationId: string;
  turn: number;
  /** What the caller says this turn; null when the agent opens. */
  message: Message | null;
  /** Set when the caller's next message will cut into this turn's answer. */
  cut?: Cut;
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
  shows?: Observable[];
  /** What the replies so far suggest that it shows. The last reply's counts, since a later one may disprove it. */
  presumed?: Observable[];
  /** From a call, which measures the agent's time on the line itself. It replaces the length of the exchange. */
  timing?: Pick<TurnRecord, "first_ms" | "last_ms" | "dead_air_ms" | "barge_in_ms">;
  /** For a streamed reply, `io.now()` at its first words. */
  firstOutputAt?: number;
  /** Values for `{{session.name}}` in later requests. They are kept out of results. */
  session?: Session;
  /** Says which mappings have found nothing so far, which may be why a trial did or did not pass. */
  unmatched?: string[];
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
