import * as z from "zod";
import type { Attachment, ToolDefinition } from "../../types/messages.ts";
import type { Tokens } from "../../types/usage.ts";
import type { Json, JsonObject } from "../../util/json.ts";

export interface ModelRequest {
  system?: string;
  /** The conversation, in the form that the model's API takes. */
  items: JsonObject[];
  tools?: ToolDefinition[];
  /** Asks for JSON that follows a strict schema. */
  format?: { name: string; schema: JsonObject };
}

export interface ModelToolCall {
  id: string;
  name: string;
  /** As the model wrote them, so they may not be valid JSON. */
  arguments: string;
}

export interface Completion {
  /** The model's messages. A refusal is one too. */
  texts: string[];
  calls: ModelToolCall[];
  /** Set when the model was not allowed to finish. */
  stopped?: "length" | "content_filter";
  /** What this answer adds to the conversation. */
  items: JsonObject[];
  tokens?: Tokens;
  firstOutputAt?: number;
}

/** The request and answer formats of one of OpenAI's two APIs: Chat Completions or Responses. */
export interface ModelApi {
  path: string;
  message(role: "user" | "assistant", text: string): JsonObject;
  messageWithFiles(text: string, files: Attachment[]): JsonObject;
  toolResult(id: string, text: string): JsonObject;
  body(request: ModelRequest, options: JsonObject, stream: boolean): object;
  /** Joins a stream's events into the answer that an unstreamed request gets. Undefined if the stream ended too soon. */
  joinStream(events: AsyncIterable<Json>, onText: (text: string) => void): Promise<unknown>;
  /** Parses an answer. Throws a `ZodError` when it is not in this API's format. */
  read(answer: unknown, request: ModelRequest): Completion;
}

export const DONE = "[DONE]";

/** A tool call's arguments as text. Some servers send an object, and some send nothing for a tool that takes none. */
export const callArguments = z
  .unknown()
  .optional()
  .transform((value) => {
    return typeof value === "string" ? value.trim() || "{}" : JSON.stringify(value ?? {});
  });

/** Returns a function that gives each call in one answer a unique id, since a result refers to its call by id. */
export function callIds(request: ModelRequest): (given: string | null | undefined) => string {
  const taken = new Set<string>();
  return (given) => {
    const id = given && !taken.has(given) ? given : callId(request.items.length * 1000 + taken.size);
    taken.add(id);
    return id;
  };
}

/** The provider lost part of an answer, and reported no error. */
export class IncompleteAnswer extends Error {
  constructor(loss: string) {
    super(`sent an answer that ${loss}`);
  }
}

/** An id for a call that has none. It has nine letters and digits, the one form that every provider accepts. */
export function callId(number: number): string {
  return `c${number.toString(36).padStart(8, "0")}`;
}

export function dataUrl(file: Attachment): string {
  return `data:${file.media_type};base64,${file.base64}`;
}

export function isImage(file: Attachment): boolean {
  return file.media_type.startsWith("image/") && file.media_type !== "image/svg+xml";
}

export function isPdf(file: Attachment): boolean {
  return file.media_type === "application/pdf";
}

/** A text file's content as part of a message. Few servers accept it as a file, and all accept it as text. */
export function inlinedFile(file: Attachment): string {
  const bytes = Uint8Array.from(atob(file.base64), (character) => character.charCodeAt(0));
  return `Attached file ${file.name}:\n${new TextDecoder().decode(bytes)}`;
}
