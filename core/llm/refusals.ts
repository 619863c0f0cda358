// Providers disagree on what a request may hold beyond OpenAI's format. So a request goes out whole, and if a provider
// refuses a part that Tableread added by itself, the request is sent again with that part changed.
import { asList, isObject, type JsonObject } from "../util/json.ts";
import { speechIn } from "./apis/chat-message.ts";

/** A change to a request's body. The same refusal always gives the same `name`. */
export interface BodyChange {
  name: string;
  apply(body: JsonObject): JsonObject;
}

const STANDARD_FIELDS = ["role", "content", "tool_calls", "id", "type", "function"];
const MISSING_FIELD = /\b([a-z]+_[a-z_]+)\b[^.]{0,60} must be passed back/;
const USER_AFTER_TOOL = /role '?user'? after role '?tool/;
const NO_REPLY = { role: "assistant", content: "(No reply.)" };

/** The changes to a Chat Completions request that a refusal's words ask for. The user's `options` are never changed. */
export function changesFor(refusal: string, body: JsonObject, options: JsonObject): BodyChange[] {
  const [, missing] = MISSING_FIELD.exec(refusal) ?? [];
  if (missing) return [withEmpty(missing)];
  if (USER_AFTER_TOOL.test(refusal)) return [WITH_REPLIES];
  const words = new Set(refusal.match(/\w+/g));
  const refusesUsage = !options.stream_options && (words.has("stream_options") || words.has("include_usage"));
  const refused = attachedFieldsOf(body).filter((field) => words.has(field));
  return [...(refusesUsage && body.stream_options ? [WITHOUT_USAGE] : []), ...refused.map(without)];
}

/** The body with nothing in its answers but their words and calls. Undefined if they hold no more than that. */
export function plainBody(body: JsonObject): JsonObject | undefined {
  const changes = [...attachedFieldsOf(body).map(without), WITHOUT_PARTS];
  const hasParts = messagesOf(body).some(({ role, content }) => role === "assistant" && Array.isArray(content));
  return hasParts || changes.length > 1 ? withChanges(body, changes) : undefined;
}

export function withChanges(body: JsonObject, changes: BodyChange[]): JsonObject {
  return changes.reduce((changed, { apply }) => apply(changed), body);
}

const WITHOUT_PARTS = changeAnswers("without parts", (message) => ({
  ...message,
  content: speechIn(message.content) || (message.tool_calls ? null : ""),
}));

const WITHOUT_USAGE: BodyChange = { name: "without usage", apply: ({ stream_options: _, ...body }) => body };

/** An agent may say nothing after a tool's result, and some providers want an answer there. */
const WITH_REPLIES: BodyChange = {
  name: "with replies",
  apply: (body) => ({
    ...body,
    messages: messagesOf(body).flatMap((message, at, all) =>
      message.role === "user" && all[at - 1]?.role === "tool" ? [NO_REPLY, message] : message,
    ),
  }),
};

/** For a provider that refuses a field which it attached itself. */
function without(field: string): BodyChange {
  const strip = ({ [field]: _, ...rest }: JsonObject) => rest;
  return changeAnswers(`without ${field}`, (message) => ({
    ...strip(message),
    ...(message.tool_calls && { tool_calls: callsOf(message).map(strip) }),
  }));
}

/** The messages of a scenario's `history` were never the model's, so they lack what it attaches to its own. */
function withEmpty(field: string): BodyChange {
  return changeAnswers(`with ${field}`, (message) => ({ [field]: "", ...message }));
}

function changeAnswers(name: string, change: (message: JsonObject) => JsonObject): BodyChange {
  const changeOne = (message: JsonObject) => (message.role === "assistant" ? change(message) : message);
  return { name, apply: (body) => ({ ...body, messages: messagesOf(body).map(changeOne) }) };
}

function attachedFieldsOf(body: JsonObject): string[] {
  const answers = messagesOf(body).filter(({ role }) => role === "assistant");
  const fields = answers.flatMap((message) => [message, ...callsOf(message)]).flatMap(Object.keys);
  return [...new Set(fields)].filter((field) => !STANDARD_FIELDS.includes(field));
}

const messagesOf = ({ messages }: JsonObject) => asList(messages).filter(isObject);
const callsOf = ({ tool_calls }: JsonObject) => asList(tool_calls).filter(isObject);
