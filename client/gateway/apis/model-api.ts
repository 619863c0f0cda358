// To add a model API, make a file that exports a `ModelApi`, and list it in ./index.ts.
import * as z from "zod";
import type { ToolResult } from "../../../core/net/gateway-protocol.ts";
import type { Tokens } from "../../../core/types/usage.ts";
import { asList, isObject, type Json, type JsonObject, parsedJson } from "../../../core/util/json.ts";

/** All that the gateway knows about one model API. An item is one entry of a request's conversation. */
export interface ModelApi {
  /** Whether a POST to this path asks for a model's answer. */
  servesPath(path: string): boolean;
  /** Throws a `ZodError` if the body is not a request of this API. */
  readRequest(body: JsonObject, path: string): ModelRequest;
  /** Throws a `ZodError` if the body is not an answer of this API, or an `IncompleteAnswer`. */
  readAnswer(body: Json, request: JsonObject): ModelAnswer;
  readItems(items: JsonObject[]): Message[];

  withItems(request: JsonObject, items: JsonObject[]): JsonObject;
  /** The request that goes on after an answer whose calls have these results. It leaves the model free to answer. */
  followUp(request: JsonObject, answer: ModelAnswer, results: JsonObject[]): JsonObject;
  /** For an API that stores answers: the request, going on from this one. */
  withPreviousId?(request: JsonObject, id: string): JsonObject;
  /** The request with token counts asked for, if they would not come otherwise. */
  withUsage?(request: JsonObject): JsonObject | undefined;
  callItems(calls: ToolCall[]): JsonObject[];
  resultItems(results: CallResult[]): JsonObject[];
  /** Puts further results among the items that hold the results of the same answer, in the order of `calls`. */
  addResults(items: JsonObject[], added: CallResult[], calls: ToolCall[]): JsonObject[];

  /** An answer that was not streamed, with only the calls that `isKept` marks. */
  keepCalls(answer: JsonObject, isKept: boolean[]): JsonObject;
  readStream(): StreamReader;
  /** `request` is as the agent sent it. */
  editStream(request: JsonObject): StreamEditor;
}

export interface ModelRequest {
  model?: string;
  system: string;
  items: JsonObject[];
  tools: DeclaredTool[];
  /** False if the model may have further tools, as with a stored prompt or a tool search. */
  listsAllTools: boolean;
  /** Whether the answer must be JSON. */
  wantsJson: boolean;
  /** The id of a stored answer that the request goes on from. */
  previousId?: string;
  /** A feature of the request with which tool calls could reach the agent unseen. */
  unsupported?: string;
}

export interface DeclaredTool {
  name: string;
  description?: string;
  parameters?: Json;
}

export interface ModelAnswer {
  id?: string;
  model?: string;
  /** The answer as a later request would send it back. */
  items: JsonObject[];
  /** The calls that wait for a result. */
  calls: ToolCall[];
  /** The calls that the provider ran itself. */
  hostedCalls: (Omit<ToolCall, "id"> & { result: ToolResult })[];
  /** The names of calls that wait for a result in a form that the gateway cannot give. */
  unsupportedCalls: string[];
  tokens?: Tokens;
}

export interface ToolCall {
  id: string;
  name: string;
  /** As JSON, unless the model got that wrong. */
  arguments: string;
  /** Set for a tool that takes plain text, which `arguments` holds under `input`. */
  isCustom?: boolean;
}

export interface CallResult extends ToolResult {
  call: ToolCall;
}

/** An item in the same form for every API. */
export interface Message {
  role: "system" | "user" | "assistant" | "tool";
  text: string;
  /** The item's own id, where it has one. */
  id?: string;
  calls: ToolCall[];
  results: (ToolResult & { id: string })[];
}

/** Follows one streamed answer. */
export interface StreamReader {
  /**
   * Says what an event is. From the first `call` or `ending`, events are held back until the gateway knows what becomes
   * of the calls. `last` ends the stream.
   */
  add(event: JsonObject): "content" | "call" | "ending" | "last";
  /** The answer so far, in the form of one that was not streamed. */
  answer(): JsonObject;
}

/** What becomes of the answer that an event belongs to. */
export interface Round {
  /** How many answers the same stream has held before. */
  number: number;
  /** For each of its calls, whether the agent gets it. Empty until the answer is whole. */
  isKept: boolean[];
  /** Set if the model is asked again, so that the stream must stay open. */
  goesOn: boolean;
  /** Set once the answer is whole. */
  answer?: ModelAnswer;
}

/** Turns the events of several answers into one stream. It gives nothing for an event that the agent must not get. */
export type StreamEditor = (event: JsonObject, round: Round) => JsonObject | undefined;

export const optionalText = z
  .string()
  .nullish()
  .transform((text) => text ?? undefined);

export const objectList = z.array(z.record(z.string(), parsedJson));

/** The objects of a field that may hold a list of them. */
export function objectsIn(value: Json | undefined): JsonObject[] {
  return asList(value).filter(isObject);
}

export function stringIn(value: Json | undefined): string {
  return typeof value === "string" ? value : "";
}

/** The words of a content that is a string or a list of parts. */
export function textOf(content: Json | undefined): string {
  const parts = asList(content).map((part) => stringIn(isObject(part) ? (part.text ?? part.refusal) : part));
  return parts.filter(Boolean).join("\n");
}

/** Sorts things that each hold the result of one call into the order of the calls. Anything else goes last. */
export function inOrderOf<T>(calls: ToolCall[], holders: T[], idOf: (holder: T) => Json | undefined): T[] {
  const rank = (holder: T) => {
    const index = calls.findIndex(({ id }) => id === idOf(holder));
    return index < 0 ? calls.length : index;
  };
  return holders.toSorted((a, b) => rank(a) - rank(b));
}

/** Leaves out of a list the calls that `isKept` does not mark. */
export function withKeptCalls<T>(list: T[], isCall: (item: T) => boolean, isKept: boolean[]): T[] {
  let position = 0;
  return list.filter((item) => !isCall(item) || isKept[position++] !== false);
}

/** Returns a function that puts a blank line before the first words of an answer, if an earlier one had words too. */
export function paragraphBreaks(): (text: string, round: Round) => string {
  let lastRound: number | undefined;
  return (text, { number }) => {
    if (text === "") return text;
    const follows = lastRound !== undefined && lastRound < number;
    lastRound = number;
    return follows ? `\n\n${text}` : text;
  };
}

/**
 * Returns a function that numbers the parts of several answers as one. It takes a part's index in its own answer, and
 * gives its position in the agent's stream, or nothing for a call that the agent does not get.
 */
export function streamPositions(): (round: Round, index: number, isCall: boolean) => number | undefined {
  const positions = new Map<string, number | undefined>();
  const callsByRound: number[] = [];
  let next = 0;
  return ({ number, isKept }, index, isCall) => {
    const key = `${number} ${index}`;
    if (!positions.has(key)) {
      const calls = callsByRound[number] ?? 0;
      if (isCall) callsByRound[number] = calls + 1;
      positions.set(key, isCall && isKept[calls] === false ? undefined : next++);
    }
    return positions.get(key);
  };
}

/** Whether a field such as `response_format` asks for JSON. */
export function isJsonFormat(format: Json | undefined): boolean {
  return stringIn(objectsIn(format)[0]?.type).startsWith("json");
}
