// @ts-nocheck: test code has no annotations, and tsc reaches this file only because the scripts import it.

import type { ModelRequest } from "../model.ts";

/** How one provider differs from the plain fake model. Pass one to `startModel` as `profile`. */
export interface Profile {
  /** The path of its base URL. */
  basePath: string;
  /** A model id of its own. */
  model: string;
  hasResponsesApi?: boolean;
  /** It needs no key, as a local server does not. */
  isKeyless?: boolean;
  /** Whether it also refuses all that OpenAI does, such as an unknown field. */
  isAsStrictAsOpenAi?: boolean;
  /** Why it refuses a request: a message for a 400, or a status with one. `issued` has its earlier messages. */
  problems(
    request: ModelRequest,
    issued: object[],
  ): Iterable<string | { status: number; message: unknown; code?: string }>;
  /** Turns a plain message of Chat Completions, with its reasoning in `reasoning_content`, into the provider's own. */
  message?(message: object, request: ModelRequest): object;
  /** The deltas that stream such a message. */
  deltas?(message: object): object[];
  /** A chunk that comes before the first delta. */
  opensStreamWith?: object;
  /** It puts the token counts in the last chunk of every stream, unasked. */
  streamsUsage?: boolean;
  errorBody?(status: number, message: unknown): unknown;
}

export const answersIn = ({ messages = [] }) => messages.filter(({ role }) => role === "assistant");

/** The fields of an object that are not among `known`, which are separated by white space. */
export const unknownFields = (object, known) => Object.keys(object).filter((key) => !known.split(/\s+/).includes(key));

/** The message with each call's id replaced. */
export function withCallIds(message, newId) {
  if (!message.tool_calls) return message;
  return { ...message, tool_calls: message.tool_calls.map((call, index) => ({ ...call, id: newId(index) })) };
}

export const randomLetters = (length) => crypto.randomUUID().replaceAll("-", "").slice(0, length);
