import * as z from "zod";
import { asText, type Json, parsedJson, tryParseJson } from "../util/json.ts";
import { DONE } from "./dialect.ts";

const callDelta = z.object({
  index: z.number().nullish(),
  id: z.string().nullish(),
  function: z.object({ name: z.string().nullish(), arguments: parsedJson.optional() }).nullish(),
  extra_content: parsedJson.optional(),
});
type CallDelta = z.infer<typeof callDelta>;

const choiceDelta = z.object({
  index: z.number().nullish(),
  delta: z
    .object({
      content: z.string().nullish(),
      refusal: z.string().nullish(),
      reasoning_content: z.string().nullish(),
      tool_calls: z.array(callDelta).nullish(),
    })
    .nullish(),
  finish_reason: z.string().nullish(),
});

const chatChunk = z.object({ choices: z.array(choiceDelta).nullish(), usage: parsedJson.optional() });

interface GrowingCall extends Omit<CallDelta, "function"> {
  function: { name: string; arguments: string };
}

export async function joinChatStream(events: AsyncIterable<Json>, onWords: () => void): Promise<unknown> {
  const message = { content: "", refusal: "", reasoning_content: "", tool_calls: [] as GrowingCall[] };
  let finish: string | undefined;
  let usage: Json | undefined;
  for await (const event of events) {
    if (event === DONE) {
      finish ??= "stop";
      break;
    }
    const chunk = chatChunk.parse(event);
    const choice = chunk.choices?.find(({ index }) => !index);
    usage = chunk.usage ?? usage;
    finish = choice?.finish_reason || finish;
    const delta = choice?.delta;
    if (delta?.content || delta?.refusal) onWords();
    message.content += delta?.content ?? "";
    message.refusal += delta?.refusal ?? "";
    message.reasoning_content += delta?.reasoning_content ?? "";
    for (const piece of delta?.tool_calls ?? []) addPiece(message.tool_calls, piece);
  }
  return finish && { choices: [{ message, finish_reason: finish }], usage };
}

function addPiece(calls: GrowingCall[], piece: CallDelta): void {
  let call = calls.findLast((open) => continues(open, piece));
  if (!call) {
    call = { index: piece.index, id: piece.id, function: { name: "", arguments: "" } };
    calls.push(call);
  }
  call.function.name ||= piece.function?.name ?? "";
  call.function.arguments += asText(piece.function?.arguments ?? "");
  call.extra_content ??= piece.extra_content;
}

/** The index alone cannot tell: some servers give every call index 0, and some give none. */
function continues(call: GrowingCall, piece: CallDelta): boolean {
  if (piece.index != null && call.index != null && piece.index !== call.index) return false;
  if (piece.id && call.id && piece.id !== call.id) return false;
  const name = piece.function?.name;
  if (!name || !call.function.name) return true;
  // A name that comes again is a repeat within one call, unless that call's arguments are already whole.
  const opensArguments = asText(piece.function?.arguments ?? "").startsWith("{");
  const startsOver = opensArguments && tryParseJson(call.function.arguments) !== undefined;
  return name === call.function.name && !startsOver;
}
