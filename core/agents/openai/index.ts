import * as z from "zod";
import type { ModelApi, ModelToolCall } from "../../llm/apis/model-api.ts";
import { apiOf, complete } from "../../llm/complete.ts";
import { modelKeys } from "../../llm/config.ts";
import { providerFault } from "../../llm/provider-errors.ts";
import { toolNames } from "../../llm/tool-names.ts";
import type { AnsweredCall, PendingCall } from "../../types/messages.ts";
import { CONTENT_FILTER } from "../../types/transcript.ts";
import { asText, isObject, type JsonObject, tryParseJson } from "../../util/json.ts";
import { CALL_CUES, textOrCue } from "../../voice/cues.ts";
import type { AgentInput, AgentReply, AgentType } from "../agent-type.ts";
import { commonKeys, promptKeys, toolKeys } from "../config.ts";
import { truncateInterruptedReply } from "../input.ts";

/** Sent as the user's message when the agent speaks first, because most APIs reject a conversation without one. */
const OPENING_CUE = "(The caller is connected and has said nothing yet. You speak first.)";

const schema = z.strictObject({
  type: z.literal("openai").describe("The agent is a prompt and tools on an OpenAI-compatible model API."),
  ...modelKeys,
  ...commonKeys,
  ...promptKeys,
  ...toolKeys,
});

/**
 * A prompt and tools on an OpenAI-compatible API. Its `memory` is the conversation in the API's own format, which
 * keeps what a transcript does not: call ids, reasoning and attached files.
 */
export const openaiAgent: AgentType<z.infer<typeof schema>> = {
  type: "openai",
  schema,
  isPrompt: true,
  isStateless: () => true,

  async send(config, input, io) {
    const model = { config, role: "agent" } as const;
    const api = apiOf(config);
    const names = toolNames(input.tools?.map((tool) => tool.name) ?? []);
    const tools = input.tools?.map((tool) => ({ ...tool, name: names.toProvider(tool.name) }));
    const saved = (input.memory as JsonObject[] | undefined) ?? historyItems(api, input);
    const before = truncateInterruptedReply(saved, input);
    const items = [...before, ...newItems(api, input)];

    const request = { system: systemPrompt(input), items, tools };
    const send = () => complete(model, request, io, input.timeoutMs);
    const completion = await (input.askModel?.(config, request, send) ?? send());
    if (completion.stopped === "length") {
      throw providerFault(model, "was cut off at its limit of tokens. Raise the limit in the agent's `options`.");
    }

    const { texts, tokens, firstOutputAt } = completion;
    const reply: AgentReply = {
      messages: texts.map((text) => ({ text })),
      tokens,
      capabilities: tokens ? ["tool_calls", "handoff", "usage"] : ["tool_calls", "handoff"],
      firstOutputAt,
    };
    if (completion.stopped === "content_filter") {
      // A filtered message that stayed in the conversation would get every later turn filtered too.
      const memory = input.answeredCalls ? items : before;
      return { ...reply, state: { guardrails: [{ name: CONTENT_FILTER, passed: false }] }, memory };
    }
    const calls = completion.calls.map((call) => pendingCall({ ...call, name: names.fromProvider(call.name) }));
    return { ...reply, ...(calls.length > 0 && { pendingCalls: calls }), memory: [...items, ...completion.items] };
  },
};

/** On the voice channel, appends the caller's number to a prompt that does not already contain it. */
function systemPrompt({ prompt, channel, callerId }: AgentInput): string | undefined {
  if (channel !== "voice" || !callerId || prompt?.includes(callerId)) return prompt;
  return [prompt, CALL_CUES.callerId(callerId)].filter(Boolean).join("\n\n");
}

function historyItems(api: ModelApi, { history }: AgentInput): JsonObject[] {
  return history.map(({ role, text }) => api.message(role === "caller" ? "user" : "assistant", text));
}

function newItems(api: ModelApi, { answeredCalls, message, history }: AgentInput): JsonObject[] {
  if (answeredCalls) return answeredCalls.map((call) => api.toolResult(call.id, resultText(call)));
  if (!message) return history.at(-1)?.role === "caller" ? [] : [api.message("user", OPENING_CUE)];
  const text = [textOrCue(message), message.input === undefined ? "" : asText(message.input)]
    .filter(Boolean)
    .join("\n\n");
  return [message.attachments?.length ? api.messageWithFiles(text, message.attachments) : api.message("user", text)];
}

function resultText({ result = "", error }: AnsweredCall): string {
  return asText(error === undefined ? result : { error });
}

function pendingCall(call: ModelToolCall): PendingCall {
  const parsed = tryParseJson(call.arguments);
  if (isObject(parsed)) return { ...call, arguments: parsed };
  return { ...call, invalid: `The arguments are not a JSON object: ${call.arguments}` };
}
