// What a trial and the model gateway say to each other. The gateway runs in the client, and knows the model APIs. The
// trial runs in the engine, and knows the mocks.
//
// 1. The trial opens a turn, and waits until the gateway can tell that turn's requests from all others.
// 2. The trial sends the turn to the agent, whose model requests go through the gateway.
// 3. Whenever the model calls tools, the gateway asks the trial which it answers, and which the agent may run.
// 4. The trial closes the turn, and gets what the gateway saw.
import * as z from "zod";
import { partValues, seenRequest } from "../types/reuse.ts";
import { modelInput } from "../types/trial.ts";
import { tokens } from "../types/usage.ts";
import { parsedJson } from "../util/json.ts";

export const OPEN_TURN_PATH = "/gateway/open";
export const CLOSE_TURN_PATH = "/gateway/close";

/** The entry of the `baggage` header that holds the turn's trace id, for an agent that forwards only that header. */
export const BAGGAGE_KEY = "tableread.trace";

/** A provider's response: its content type, its body, and after how many ms each piece of so many bytes came. */
const answer = z.object({ type: z.string(), text: z.string(), pace: z.array(z.tuple([z.number(), z.number()])) });
const recordedAnswer = z.object({ request: seenRequest.omit({ parts: true }), answer });
export type RecordedAnswer = z.infer<typeof recordedAnswer>;

/** Asks the gateway to record a conversation or, with `answers`, to replay it. Only its first turn's counts. */
const reuseRequest = z.object({
  ignore: z.array(z.string()),
  answers: z.array(recordedAnswer).optional(),
  /** Whether each answer is to come at its recorded pace, and not at once. */
  isPaced: z.boolean().optional(),
});
export type ReuseRequest = z.infer<typeof reuseRequest>;

const reuseReport = z.object({
  /** A replay reports only each `request`. `joined` is a streamed answer in one piece. */
  exchanges: z.array(
    z.object({
      request: seenRequest,
      answer: answer.optional(),
      joined: parsedJson.optional(),
      ms: z.number().optional(),
    }),
  ),
  values: partValues,
  /** Whether an answer was left out because it holds the request's own key. */
  holdsKey: z.boolean(),
});
export type ReuseReport = z.infer<typeof reuseReport>;

export const openTurnRequest = z.object({
  agent: z.string(),
  /** Stays the same when the trial begins again, so that a turn which it left open can be dropped. */
  trial: z.string(),
  conversation: z.string(),
  turn: z.number(),
  traceId: z.string(),
  /** What the caller says. Empty for a greeting or a silence. */
  message: z.string(),
  timeoutMs: z.number(),
  /** Where on the engine's API the gateway posts the model's tool calls. */
  callsPath: z.string(),
  reuse: reuseRequest.optional(),
});
export type OpenTurnRequest = z.infer<typeof openTurnRequest>;

export const openTurnResponse = z.object({
  /** Why the turn had to wait, if that was because the agent forwards no header. */
  heldBack: z.string().optional(),
  /** Set when the agent is known to bypass the gateway. The turn must not be sent. */
  bypassed: z.string().optional(),
});
export type OpenTurnResponse = z.infer<typeof openTurnResponse>;

export const closeTurnRequest = openTurnRequest.pick({ agent: true, conversation: true }).extend({
  /** After `refused` the agent has done nothing, and after `abandoned` it may still be working on the turn. */
  outcome: z.enum(["answered", "failed", "refused", "abandoned"]),
});
export type CloseTurnRequest = z.infer<typeof closeTurnRequest>;

const modelCall = z.object({
  /** The name that the agent asked for, and then the one that the provider answered with, if that differs. */
  models: z.array(z.string()),
  /** Counted from the opening of the turn. */
  startMs: z.number(),
  durationMs: z.number(),
  tokens: tokens.optional(),
  /** Set if the model began to answer, and so used tokens, but never said how many. */
  isUncounted: z.boolean().optional(),
  /** Set if it was answered from a record. */
  isRecorded: z.boolean().optional(),
  fault: z.string().optional(),
  /** Positions among all of the conversation's `inputs`. */
  sent: z.array(z.number()),
});
export type ModelCall = z.infer<typeof modelCall>;

const toolResult = z.object({ text: z.string(), isError: z.boolean().optional() });
export type ToolResult = z.infer<typeof toolResult>;

export const closeTurnResponse = z.object({
  modelCalls: z.array(modelCall),
  /** The messages and tool definitions that the conversation had not sent before. */
  inputs: z.array(modelInput),
  /** What the agent told the model that its real tools returned, by each call's `key`. */
  results: z.array(toolResult.extend({ key: z.number() })),
  reuse: reuseReport.optional(),
  /** Why the turn proves nothing about the agent, if it does not. */
  problem: z
    .object({
      kind: z.enum(["bypassed", "unattributed", "provider", "unsupported"]),
      message: z.string(),
      transient: z.boolean().optional(),
      throttled: z.boolean().optional(),
      overloaded: z.boolean().optional(),
      retryAfterMs: z.number().optional(),
      endsRun: z.boolean().optional(),
    })
    .optional(),
});
export type CloseTurnResponse = z.infer<typeof closeTurnResponse>;
export type TurnProblem = NonNullable<CloseTurnResponse["problem"]>;

const modelToolCall = z.object({
  /** Unique in the conversation, which a provider's own ids are not always. */
  key: z.number(),
  name: z.string(),
  arguments: z.string(),
  /** How the request described the tool. */
  description: z.string().optional(),
  /** Set if the request lists its tools, and this is none of them. */
  isUndeclared: z.boolean().optional(),
  /** Set if the agent answered the caller while it was still waiting for this answer of the model. */
  isAfterAnswer: z.boolean().optional(),
  /** Set for a call that the provider has already run, such as a web search. */
  hostedResult: toolResult.optional(),
});
export type ModelToolCall = z.infer<typeof modelToolCall>;

/** The tool calls of one answer of the model, and the names of the tools that it could choose from. */
export const toolCallsRequest = z.object({ calls: z.array(modelToolCall), declared: z.array(z.string()) });
export type ToolCallsRequest = z.infer<typeof toolCallsRequest>;

/** For each call its result, or null if the agent is to run it. */
export const toolCallsResponse = z.object({ results: z.array(toolResult.nullable()) });
