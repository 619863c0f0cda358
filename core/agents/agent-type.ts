import type * as z from "zod";
import type { Io } from "../io.ts";
import type { Json, JsonObject } from "../json.ts";
import type { Scope } from "../language/templates.ts";
import type { AgentMessage, AgentState, Entry, ToolEntry } from "../result/transcript.ts";
import type { Observable } from "../result/trial.ts";
import type { Tokens } from "../result/usage.ts";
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

export interface AnsweredCall extends Pick<ToolEntry, "name" | "result" | "error"> {
  id: string;
}

export interface Exchange {
  conversationId: string;
  turn: number;
  /** What the caller says this turn; null when the agent opens. */
  message: { text: string; input?: Json; attachments?: Attachment[] } | null;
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
  pendingCalls?: PendingCall[];
  /** Calls that the agent made by itself. */
  reportedCalls?: Pick<ToolEntry, "name" | "arguments" | "result" | "error">[];
  state?: AgentState;
  tokens?: Tokens;
  /** What this reply proves that the connection shows. */
  shows?: Observable[];
  /** For a streamed reply, `io.now()` at its first words. */
  firstOutputAt?: number;
  /** Values for `{{session.name}}` in later requests. They are kept out of results. */
  session?: Session;
  /** Says which mappings have found nothing so far, which may be why a trial did not pass. */
  unmatched?: string[];
  /** Whatever the next exchange needs. It is saved with the trial. */
  memory?: Json;
}

export interface AgentType<Config extends CommonConfig = CommonConfig> {
  type: string;
  schema: z.ZodType<Config> & z.ZodObject;
  /** Whether a turn may be sent again, so that a trial can go on after a restart. */
  isStateless(config: Config): boolean;
  /** One outside request. It throws a `Fault` that says whose fault it was. */
  exchange(config: Config, exchange: Exchange, io: Io): Promise<Reply>;
}
