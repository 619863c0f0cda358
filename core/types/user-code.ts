// What the user's own functions are given, and what they may return. The library exports these types.
import type { Json, JsonObject } from "../util/json.ts";
import type { Entry, ToolEntry } from "./transcript.ts";

/** Data whose shape only the user's code knows, such as a tool's arguments. */
// biome-ignore lint/suspicious/noExplicitAny: with `unknown`, every check would begin with casts.
type Data = any;

/** One call of a tool, as a check sees it. */
export interface ToolCall extends Pick<ToolEntry, "name" | "turn" | "error" | "origin"> {
  arguments: Data;
  /** What the tool returned. It is absent if the call failed, or if the agent did not report it. */
  result?: Data;
}

/** What a `check` function is given. In a step's `expect`, it covers that step's turns. */
export interface Conversation<State = Record<string, Data>> {
  /** The id that the agent was sent. */
  conversation_id: string;
  /** The messages, tool calls and state changes, in order. */
  transcript: Entry[];
  /** In a step's `expect`: the transcript before that step. Otherwise it is empty. */
  earlier: Entry[];
  /** The agent's tool calls, in order. Reading this errors the check if the agent is not known to report them. */
  tool_calls: ToolCall[];
  /** The text of the agent's last answer. */
  reply: string;
  /** The scenario's variables, with those that the agent collected in their place. */
  variables: Record<string, Data>;
  /** Only the variables that the agent collected. */
  collected: Record<string, Data>;
  /** The latest structured output or, if there is none, the JSON of the last answer. */
  output?: Data;
  /** The date and time that the agent was told, in ISO 8601. */
  now: string;
  /** The values that `setup` captured, by name. */
  session: Data;
  /** What the trial's mock functions left in their `state`. */
  state: State;
}

/** A check's verdict, with the reason and the turn that a report shows. */
export interface CheckResult {
  pass: boolean;
  reason?: string;
  turn?: number;
}

/** A function that `check` names. It passes by returning nothing, and may fail by throwing an assertion error. */
export type CheckFunction<With = Data, State = Record<string, Data>> = (
  conversation: Conversation<State>,
  value: With,
  // biome-ignore lint/suspicious/noConfusingVoidType: a function without `return` has this type.
) => void | boolean | CheckResult | Promise<void | boolean | CheckResult>;

/** What a mock function is given beside the call's arguments. */
export interface MockContext<State = Record<string, Data>> {
  /** Shared by the trial's mock functions, and empty at its start. It may hold plain data, Maps, Sets and Dates. */
  state: State;
  /** The name of the tool that was called. */
  tool: string;
  conversation_id: string;
  /** The scenario's variables. */
  variables: Record<string, Data>;
  /** The date and time that the agent was told, in ISO 8601. */
  now: string;
  /** Ends the function, and fails the tool call with this message. Any other exception errors the trial. */
  fail(message: string): never;
}

/** A function that a mock's `run` names. What it returns is the tool's result. */
export type MockFunction<Arguments = Data, State = Record<string, Data>> = (
  args: Arguments,
  context: MockContext<State>,
) => unknown;

/** What the default export of a `type: module` agent is given on each turn. */
export interface Turn {
  conversation_id: string;
  /** Counts from 1. It is 0 when the agent speaks first. */
  turn: number;
  /** What the caller said. It is empty when the agent speaks first. */
  message: string;
  /** The conversation so far, including `message`. */
  messages: { role: "user" | "assistant"; content: string }[];
  /** The scenario's variables. */
  variables: Record<string, Data>;
  /** The values that `setup` captured, by name. */
  session: Data;
  channel: "text" | "voice";
  /** The date and time in the scenario, in ISO 8601. */
  now: string;
  caller_id: string | null;
  /** The step's structured `input`, or null. */
  input: Data;
  attachments: { name: string; media_type: string; base64: string }[];
  /** The scenario's mocks, as an MCP server. */
  mcp_url: string | null;
  /** The same mocks, over plain HTTP. */
  tools_url: string | null;
  /** Calls the scenario's mock of a tool, and gives its result. It rejects if the call fails or has no mock. */
  call_tool(name: string, args?: object): Promise<Data>;
}

/** An answer with more than text. Its fields are those of an `http` agent's. */
export interface Answer {
  reply?: string | string[] | null;
  /** The calls that the agent made by itself. Those made with `call_tool` are known already. */
  tool_calls?: { name: string; arguments?: unknown; result?: unknown; error?: unknown }[];
  buttons?: (string | { label: string })[];
  cards?: { title?: string }[];
  sources?: Json[];
  variables?: Record<string, unknown>;
  output?: unknown;
  outcome?: string;
  handoff?: string | boolean;
  guardrails?: { name: string; passed?: boolean }[];
  scores?: JsonObject;
  end?: boolean;
  usage?: object;
}

/** The default export of a `type: module` agent. */
export type AgentFunction = (turn: Turn) => string | Answer | Promise<string | Answer>;
