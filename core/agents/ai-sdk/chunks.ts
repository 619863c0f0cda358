// The chunks of the AI SDK's UI message stream. Unknown fields are kept, because the route expects its parts back whole.
import * as z from "zod";
import { parsedJson } from "../../util/json.ts";
import { knownEvents, maybeFlag, maybeJson, maybeText } from "../frameworks/schemas.ts";

const chunkOf = <const Type extends string, Shape extends z.ZodRawShape>(types: Type[], shape: Shape) =>
  z.looseObject({ type: z.literal(types), providerMetadata: maybeJson, ...shape });

const id = z.string();
const toolCallId = z.string();
const call = { toolCallId, toolName: z.string(), input: maybeJson, dynamic: maybeFlag, providerExecuted: maybeFlag };

const known = z.discriminatedUnion("type", [
  chunkOf(["start", "finish", "message-metadata"], {
    messageId: maybeText,
    messageMetadata: maybeJson,
    finishReason: maybeText,
  }),
  chunkOf(["start-step"], {}),
  chunkOf(["reset-step"], {}),
  chunkOf(["text-start", "text-end", "reasoning-start", "reasoning-end"], { id }),
  chunkOf(["text-delta", "reasoning-delta"], { id, delta: z.string() }),
  chunkOf(["tool-input-start", "tool-input-available"], call),
  chunkOf(["tool-input-error"], { ...call, errorText: z.string() }),
  chunkOf(["tool-output-available"], { toolCallId, output: maybeJson, preliminary: maybeFlag }),
  chunkOf(["tool-output-error"], { toolCallId, errorText: z.string() }),
  chunkOf(["tool-output-denied"], { toolCallId }),
  chunkOf(["tool-approval-request"], { toolCallId, approvalId: z.string(), reason: maybeText }),
  chunkOf(["tool-approval-response"], { approvalId: z.string(), approved: z.boolean(), reason: maybeText }),
  chunkOf(["source-url", "source-document", "reasoning-file", "custom", "steering-message"], {}),
  chunkOf(["file"], { mediaType: z.string() }),
  chunkOf(["error"], { errorText: z.string() }),
  chunkOf(["abort"], { reason: maybeText }),
]);
export type Chunk = z.infer<typeof known>;
export const chunk = knownEvents(known);

/** The application's own data, whose type has a name that the application chose. */
export const dataChunk = z.object({
  type: z.string().startsWith("data-"),
  id: z.string().optional(),
  data: parsedJson,
  transient: maybeFlag,
});
export type DataChunk = z.infer<typeof dataChunk>;
