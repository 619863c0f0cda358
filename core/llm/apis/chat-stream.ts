import * as z from "zod";
import { asText, type Json, parsedJson, tryParseJson } from "../../util/json.ts";
import { DONE } from "./model-api.ts";

export const callDelta = z.object({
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

export interface PartialToolCall extends Omit<CallDelta, "function"> {
  function: { name: string; arguments: string };
}

/** Joins the chunks of a Chat Completions stream into one answer. Undefined if the stream ended too soon. */
export async function joinChatStream(events: AsyncIterable<Json>, onText: (text: string) => void): Promise<unknown> {
  const message = { content: "", refusal: "", reasoning_content: "", tool_calls: [] as PartialToolCall[] };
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
    onText(delta?.content || delta?.refusal || "");
    message.content += delta?.content ?? "";
    message.refusal += delta?.refusal ?? "";
    message.reasoning_content += delta?.reasoning_content ?? "";
    for (const fragment of delta?.tool_calls ?? []) addCallDelta(message.tool_calls, fragment);
  }
  return finish && { choices: [{ message, finish_reason: finish }], usage };
}

export function addCallDelta(calls: PartialToolCall[], fragment: CallDelta): void {
  let call = calls.findLast((open) => continues(open, fragment));
  if (!call) {
    call = { index: fragment.index, id: fragment.id, function: { name: "", arguments: "" } };
    calls.push(call);
  }
  call.function.name ||= fragment.function?.name ?? "";
  call.function.arguments += asText(fragment.function?.arguments ?? "");
  call.extra_content ??= fragment.extra_content;
}

/** Whether a fragment belongs to this call. The index is not enough: some servers give every call 0, and some none. */
function continues(call: PartialToolCall, fragment: CallDelta): boolean {
  if (fragment.index != null && call.index != null && fragment.index !== call.index) return false;
  if (fragment.id && call.id && fragment.id !== call.id) return false;
  const name = fragment.function?.name;
  if (!name || !call.function.name) return true;
  // A name that comes again is a repeat within one call, unless that call's arguments are already whole.
  const opensArguments = asText(fragment.function?.arguments ?? "").startsWith("{");
  const startsOver = opensArguments && tryParseJson(call.function.arguments) !== undefined;
  return name === call.function.name && !startsOver;
}
