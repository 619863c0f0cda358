import * as z from "zod";
import { asText, type Json, type JsonObject, parsedJson, parsedJsonObject, tryParseJson } from "../../util/json.ts";
import { speechIn } from "./chat-message.ts";
import { joinFields } from "./deltas.ts";
import { DONE } from "./model-api.ts";

const callDelta = z
  .object({
    index: z.number().nullish(),
    id: z.string().nullish(),
    function: z.object({ name: z.string().nullish() }).catchall(parsedJson).nullish(),
  })
  .catchall(parsedJson);
type CallDelta = z.infer<typeof callDelta>;
const callDeltas = z.array(callDelta).nullish();

const choiceDelta = z.object({
  index: z.number().nullish(),
  delta: parsedJsonObject.nullish(),
  finish_reason: z.string().nullish(),
});

const chatChunk = z.object({ choices: z.array(choiceDelta).nullish(), usage: parsedJson.optional() });

interface PartialCall extends Pick<CallDelta, "index" | "id"> {
  name: string;
  arguments: string;
  /** The other fields of the call, and of its `function`. */
  attached: JsonObject;
  attachedToFunction: JsonObject;
}

/** Builds a message of Chat Completions from its deltas. */
export class StreamedMessage {
  #fields: JsonObject = {};
  readonly #calls: PartialCall[] = [];

  get hasCalls(): boolean {
    return this.#calls.length > 0;
  }

  /** Throws a `ZodError` if the delta's tool calls cannot be read. */
  add({ tool_calls, ...fields }: JsonObject): void {
    this.#fields = joinFields(this.#fields, fields);
    for (const fragment of callDeltas.parse(tool_calls) ?? []) this.#addCallDelta(fragment);
  }

  /** The message so far, in the form of one that was not streamed. */
  whole(): JsonObject {
    const tool_calls = this.#calls.map((call) => ({
      ...call.attached,
      id: call.id ?? null,
      function: { ...call.attachedToFunction, name: call.name, arguments: call.arguments },
    }));
    return { ...this.#fields, ...(this.hasCalls && { tool_calls }) };
  }

  #addCallDelta(fragment: CallDelta): void {
    const { index, id, function: called, ...attached } = fragment;
    const { name, arguments: args, ...attachedToFunction } = called ?? ({} as NonNullable<typeof called>);
    let call = this.#calls.findLast((open) => continues(open, fragment));
    if (!call) {
      call = { index, name: "", arguments: "", attached: {}, attachedToFunction: {} };
      this.#calls.push(call);
    }
    call.id ||= id;
    call.name ||= name ?? "";
    call.arguments += asText(args ?? "");
    call.attached = joinFields(call.attached, attached);
    call.attachedToFunction = joinFields(call.attachedToFunction, attachedToFunction);
  }
}

/** Whether a fragment belongs to this call. The index is not enough: some servers give every call 0, and some none. */
function continues(call: PartialCall, fragment: CallDelta): boolean {
  if (fragment.index != null && call.index != null && fragment.index !== call.index) return false;
  if (fragment.id && call.id && fragment.id !== call.id) return false;
  const name = fragment.function?.name;
  if (!name || !call.name) return true;
  // A name that comes again is a repeat within one call, unless that call's arguments are already whole.
  const opensArguments = asText(fragment.function?.arguments ?? "").startsWith("{");
  const startsOver = opensArguments && tryParseJson(call.arguments) !== undefined;
  return name === call.name && !startsOver;
}

/** Joins the chunks of a Chat Completions stream into one answer. Undefined if the stream ended too soon. */
export async function joinChatStream(events: AsyncIterable<Json>, onText: (text: string) => void): Promise<unknown> {
  const message = new StreamedMessage();
  let finish: string | undefined;
  let usage: Json | undefined;
  let isDone = false;
  for await (const event of events) {
    isDone = event === DONE;
    if (isDone) break;
    const chunk = chatChunk.parse(event);
    const choice = chunk.choices?.find(({ index }) => !index);
    usage = chunk.usage ?? usage;
    finish = choice?.finish_reason || finish;
    if (!choice?.delta) continue;
    onText(speechIn(choice.delta.content) || speechIn(choice.delta.refusal));
    message.add(choice.delta);
  }
  return finish || isDone ? { choices: [{ message: message.whole(), finish_reason: finish }], usage } : undefined;
}
