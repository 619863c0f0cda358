import type { Attachment } from "../../types/messages.ts";
import { isObject, type Json, type JsonObject } from "../../util/json.ts";
import { wordsOf } from "../../voice/cues.ts";
import type { Exchange } from "../agent-type.ts";
import type { AgentRequest } from "../call-agent.ts";
import { circumstances } from "../protocol.ts";
import { type Endpoint, endpointUrl } from "./card.ts";

export type A2aRequest = Omit<AgentRequest, "timeoutMs">;
export type MessageIds = { messageId: string; contextId?: string; taskId?: string };

interface Dialect {
  message(parts: JsonObject[]): JsonObject;
  text(text: string): JsonObject;
  data(data: Json): JsonObject;
  file(file: Attachment): JsonObject;
}

/** Version 0.3 takes only objects as data. */
const asObject = (value: Json) => (isObject(value) ? value : { value });

const CURRENT: Dialect = {
  message: (parts) => ({ role: "ROLE_USER", parts }),
  text: (text) => ({ text }),
  data: (data) => ({ data }),
  file: ({ name, media_type, base64 }) => ({ raw: base64, filename: name, mediaType: media_type }),
};

const OLDER: Record<Endpoint["binding"], Dialect> = {
  JSONRPC: {
    message: (parts) => ({ kind: "message", role: "user", parts }),
    text: (text) => ({ kind: "text", text }),
    data: (data) => ({ kind: "data", data: asObject(data) }),
    file: ({ name, media_type, base64 }) => ({ kind: "file", file: { name, mimeType: media_type, bytes: base64 } }),
  },
  "HTTP+JSON": {
    message: (content) => ({ role: "ROLE_USER", content }),
    text: (text) => ({ text }),
    data: (data) => ({ data: { data: asObject(data) } }),
    file: ({ media_type, base64 }) => ({ file: { mimeType: media_type, fileWithBytes: base64 } }),
  },
};

const METHODS = {
  "1.0": { send: "SendMessage", stream: "SendStreamingMessage", get: "GetTask" },
  "0.3": { send: "message/send", stream: "message/stream", get: "tasks/get" },
};

export function messageRequest(url: string, endpoint: Endpoint, exchange: Exchange, ids: MessageIds): A2aRequest {
  const isOlder = endpoint.version === "0.3";
  const dialect = isOlder ? OLDER[endpoint.binding] : CURRENT;
  const { input, attachments = [] } = exchange.message ?? {};
  const text = exchange.message ? wordsOf(exchange.message) : "";
  const others = [...(input === undefined ? [] : [dialect.data(input)]), ...attachments.map(dialect.file)];
  // A message needs a part, so an agent that opens gets an empty text.
  const parts = text === "" && others.length > 0 ? others : [dialect.text(text), ...others];
  const history = exchange.history.map(({ role, text }) => ({ role: role === "caller" ? "user" : "agent", text }));
  const message = { ...dialect.message(parts), ...ids, metadata: { ...circumstances(exchange), history } };
  const params = { message, ...(isOlder && { configuration: { blocking: true } }) };

  const action = endpoint.streaming ? "stream" : "send";
  const headers = { "a2a-version": endpoint.version, ...(endpoint.streaming && { accept: "text/event-stream" }) };
  if (endpoint.binding === "JSONRPC") return { ...rpc(url, endpoint, action, params), headers };
  return { url: restUrl(url, endpoint, `/message:${action}`), body: params, headers };
}

export function taskRequest(url: string, endpoint: Endpoint, id: string): A2aRequest {
  const headers = { "a2a-version": endpoint.version };
  if (endpoint.binding === "JSONRPC") return { ...rpc(url, endpoint, "get", { id }), headers };
  return { url: restUrl(url, endpoint, `/tasks/${encodeURIComponent(id)}`), method: "GET", headers };
}

function rpc(url: string, endpoint: Endpoint, action: "send" | "stream" | "get", params: JsonObject): A2aRequest {
  const { version, tenant } = endpoint;
  const body = {
    jsonrpc: "2.0",
    id: 1,
    method: METHODS[version][action],
    params: { ...params, ...(tenant && { tenant }) },
  };
  return { url: endpointUrl(url, endpoint), body };
}

function restUrl(url: string, endpoint: Endpoint, path: string): string {
  const prefix = endpoint.version === "0.3" ? "/v1" : endpoint.tenant && `/${encodeURIComponent(endpoint.tenant)}`;
  return endpointUrl(url, endpoint, prefix + path);
}
