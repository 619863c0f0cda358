import type { Attachment } from "../../types/messages.ts";
import { isObject, type Json, type JsonObject } from "../../util/json.ts";
import { textOrCue } from "../../voice/cues.ts";
import type { AgentInput } from "../agent-type.ts";
import { contextFields } from "../input.ts";
import type { AgentRequest } from "../request.ts";
import { type Endpoint, endpointUrl } from "./card.ts";

export type A2aRequest = Omit<AgentRequest, "timeoutMs">;
export type MessageIds = { messageId: string; contextId?: string; taskId?: string };

/** How one version and binding of A2A writes a message and its parts. */
interface MessageFormat {
  message(parts: JsonObject[]): JsonObject;
  text(text: string): JsonObject;
  data(data: Json): JsonObject;
  file(file: Attachment): JsonObject;
}

/** Version 0.3 takes only objects as data. */
const asObject = (value: Json) => (isObject(value) ? value : { value });

const FORMAT_1_0: MessageFormat = {
  message: (parts) => ({ role: "ROLE_USER", parts }),
  text: (text) => ({ text }),
  data: (data) => ({ data }),
  file: ({ name, media_type, base64 }) => ({ raw: base64, filename: name, mediaType: media_type }),
};

const FORMATS_0_3: Record<Endpoint["binding"], MessageFormat> = {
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

/** The request that sends the caller's message. */
export function messageRequest(url: string, endpoint: Endpoint, input: AgentInput, ids: MessageIds): A2aRequest {
  const isVersion03 = endpoint.version === "0.3";
  const format = isVersion03 ? FORMATS_0_3[endpoint.binding] : FORMAT_1_0;
  const { input: data, attachments = [] } = input.message ?? {};
  const text = input.message ? textOrCue(input.message) : "";
  const others = [...(data === undefined ? [] : [format.data(data)]), ...attachments.map(format.file)];
  // A message needs a part, so an agent that speaks first gets an empty text.
  const parts = text === "" && others.length > 0 ? others : [format.text(text), ...others];
  const history = input.history.map(({ role, text }) => ({ role: role === "caller" ? "user" : "agent", text }));
  const message = { ...format.message(parts), ...ids, metadata: { ...contextFields(input), history } };
  const params = { message, ...(isVersion03 && { configuration: { blocking: true } }) };

  const action = endpoint.streaming ? "stream" : "send";
  const headers = { "a2a-version": endpoint.version, ...(endpoint.streaming && { accept: "text/event-stream" }) };
  if (endpoint.binding === "JSONRPC") return { ...rpc(url, endpoint, action, params), headers };
  return { url: restUrl(url, endpoint, `/message:${action}`), body: params, headers };
}

/** The request that polls a task. */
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
