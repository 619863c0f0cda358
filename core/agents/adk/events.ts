import * as z from "zod";
import { listOf, parsedJsonObject } from "../../util/json.ts";
import { maybeFlag, maybeJson, maybeText } from "../frameworks/schemas.ts";

const file = z.object({ displayName: maybeText, mimeType: maybeText }).nullish();

const part = z.object({
  text: maybeText,
  thought: maybeFlag,
  functionCall: z.object({ id: maybeText, name: z.string(), args: parsedJsonObject.nullish() }).nullish(),
  functionResponse: z.object({ id: maybeText, name: z.string(), response: maybeJson }).nullish(),
  inlineData: file,
  fileData: file,
});
export type Part = z.infer<typeof part>;

/** A partial event is a piece of a later, whole one. It may hold half a function call, so only its text is read. */
export const partialEvent = z.object({
  partial: z.literal(true),
  author: z.string(),
  errorCode: z.null().optional(),
  content: z.object({ parts: listOf(part.pick({ text: true, thought: true })) }).nullish(),
});

export const wholeEvent = z.object({
  author: z.string(),
  content: z.object({ parts: listOf(part) }).nullish(),
  actions: z
    .object({
      transferToAgent: maybeText,
      stateDelta: parsedJsonObject.nullish(),
      requestedToolConfirmations: parsedJsonObject.nullish(),
    })
    .nullish(),
  longRunningToolIds: listOf(z.string()),
  groundingMetadata: z.object({ groundingChunks: listOf(parsedJsonObject) }).nullish(),
  usageMetadata: maybeJson,
  finishReason: maybeText,
  errorCode: maybeText,
  errorMessage: maybeText,
});
export type WholeEvent = z.infer<typeof wholeEvent>;

/** The text of an event's parts, without the model's thoughts. */
export function speechOf(parts: Pick<Part, "text" | "thought">[] = []): string {
  return parts.map(({ text, thought }) => (thought ? "" : (text ?? ""))).join("");
}
