import * as z from "zod";
import { Fault } from "../../types/fault.ts";
import { isObject, type Json, type JsonObject, own, parsedJson } from "../../util/json.ts";
import { parseOrFault } from "../response.ts";
import type { Endpoint } from "./card.ts";

// These schemas read 1.0 and both bindings of 0.3. Protocol Buffers' JSON omits empty fields.
const maybeText = z.string().nullish();
const list = <T extends z.ZodType>(item: T) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);

/** One part of a message or an artifact. Only a file's name is kept, not its content. */
export type A2aPart = { text: string } | { data: Json } | { file: string };

const part = z
  .object({
    text: maybeText,
    data: parsedJson.optional(),
    filename: maybeText,
    file: z.object({ name: maybeText }).nullish(),
  })
  .transform(({ text, data, filename, file }): A2aPart => {
    if (typeof text === "string") return { text };
    return data === undefined ? { file: filename || file?.name || "file" } : { data };
  });

const message = z
  .object({ messageId: maybeText, contextId: maybeText, role: maybeText, parts: list(part), content: list(part) })
  .transform(({ parts, content, ...rest }) => ({ ...rest, parts: [...parts, ...content] }));
export type A2aMessage = z.infer<typeof message>;

const state = maybeText.transform((name) =>
  (name ?? "unspecified").replace("TASK_STATE_", "").toLowerCase().replace("_", "-").replace("cancelled", "canceled"),
);
const status = z.object({ state, message: message.nullish() });
export type TaskStatus = z.infer<typeof status>;

const artifact = z.object({ artifactId: z.string(), parts: list(part) });
const task = z.object({
  id: z.string(),
  contextId: maybeText,
  status,
  artifacts: list(artifact),
  history: list(message),
});
const update = { taskId: z.string(), contextId: maybeText };

const event = z
  .object({
    message: message.optional(),
    task: task.optional(),
    statusUpdate: z.object({ ...update, status }).optional(),
    artifactUpdate: z.object({ ...update, artifact, append: z.boolean().nullish() }).optional(),
  })
  .refine((found) => Object.keys(found).length > 0, "expected a message, a task or an update of one");
export type A2aEvent = z.infer<typeof event>;

const KINDS = {
  message: "message",
  task: "task",
  "status-update": "statusUpdate",
  "artifact-update": "artifactUpdate",
};

/** Parses a response body or one event of a stream. Throws a `Fault` if it is an error or is invalid. */
export function parseEvent(body: Json, { binding }: Endpoint, who: string): A2aEvent {
  if (isObject(body) && body.error) throw errorFault(body.error, who);
  // The REST binding of 0.3 does not wrap its errors in `error`.
  if (isObject(body) && typeof body.code === "number") throw errorFault(body, who);
  const result = binding === "JSONRPC" && isObject(body) ? (body.result ?? body) : body;
  return parseOrFault(event, isObject(result) ? wrapByKind(result) : result, who, "a valid A2A answer");
}

/** Wraps a result in a key that names its kind, as version 1.0 does for everything but a polled task. */
function wrapByKind(result: JsonObject): JsonObject {
  const key = own(KINDS, String(result.kind)) ?? ("id" in result && "status" in result ? "task" : undefined);
  return key ? { [key]: result } : result;
}

/** Like an HTTP 4xx, these codes mean that the request was wrong for this server. They do not fail the agent. */
const REQUEST_ERROR_CODES = new Set([-32700, -32600, -32601, -32602, -32004, -32005, -32008, -32009]);

function errorFault(error: Json, who: string): Fault {
  const code = isObject(error) ? Number(error.code) : Number.NaN;
  const sent = `It sent: ${JSON.stringify(error)}`;
  if (REQUEST_ERROR_CODES.has(code) || (code >= 400 && code < 500)) {
    return new Fault(
      "agent_connection",
      `${who} refused the A2A request. Check its \`url\`, its \`headers\` and its card. ${sent}`,
    );
  }
  return new Fault("agent", `${who} answered with an A2A error. Look in its log. ${sent}`);
}
