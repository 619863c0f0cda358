import * as z from "zod";
import { complete, dialectOf } from "../../llm/complete.ts";
import { modelKeys } from "../../llm/config.ts";
import type { Dialect, ModelCall } from "../../llm/dialect.ts";
import { providerFault } from "../../llm/provider-errors.ts";
import { toolNames } from "../../llm/tool-names.ts";
import type { AnsweredCall, PendingCall } from "../../types/messages.ts";
import { asText, isObject, type JsonObject, tryParseJson } from "../../util/json.ts";
import { CALL_CUES } from "../../voice/call-cues.ts";
import { wordsOf } from "../../voice/cues.ts";
import type { AgentType, Exchange, Reply } from "../agent-type.ts";
import { commonKeys, promptKeys, toolKeys } from "../common-config.ts";
import { keepOnlyHeard } from "../heard-history.ts";
import { OPENING_CUE } from "./opening-prompt.ts";

const schema = z.strictObject({ type: z.literal("openai"), ...modelKeys, ...commonKeys, ...promptKeys, ...toolKeys });

/**
 * A prompt and tools on an OpenAI-compatible API. Its memory is the conversation in the API's own form, which holds
 * what a transcript does not: call ids, reasoning and attached files.
 */
export const openaiAgent: AgentType<z.infer<typeof schema>> = {
  type: "openai",
  schema,
  isStateless: () => true,

  async exchange(config, exchange, io) {
    const callee = { config, role: "agent" } as const;
    const dialect = dialectOf(config);
    const names = toolNames(exchange.tools?.map((tool) => tool.name) ?? []);
    const tools = exchange.tools?.map((tool) => ({ ...tool, name: names.toProvider(tool.name) }));
    const remembered = (exchange.memory as JsonObject[] | undefined) ?? historyItems(dialect, exchange);
    const before = keepOnlyHeard(remembered, exchange);
    const items = [...before, ...newItems(dialect, exchange)];

    const completion = await complete(callee, { system: systemOf(exchange), items, tools }, io, exchange.timeoutMs);
    if (completion.stopped === "length") {
      throw providerFault(callee, "was cut off at its limit of tokens. Raise the limit in the agent's `options`.");
    }

    const { texts, tokens, firstOutputAt } = completion;
    const reply: Reply = {
      messages: texts.map((text) => ({ text })),
      tokens,
      capabilities: tokens ? ["tool_calls", "handoff", "usage"] : ["tool_calls", "handoff"],
      firstOutputAt,
    };
    if (completion.stopped === "content_filter") {
      // A filtered message that stayed in the conversation would have every later turn filtered too.
      const memory = exchange.answeredCalls ? items : before;
      return { ...reply, state: { guardrails: [{ name: "content_filter", passed: false }] }, memory };
    }
    const calls = completion.calls.map((call) => pendingCall({ ...call, name: names.fromProvider(call.name) }));
    return { ...reply, ...(calls.length > 0 && { pendingCalls: calls }), memory: [...items, ...completion.items] };
  },
};

/** On a call, a prompt that does not read `{{caller_id}}` is told it. */
function systemOf({ prompt, channel, callerId }: Exchange): string | undefined {
  if (channel !== "voice" || !callerId || prompt?.includes(callerId)) return prompt;
  return [prompt, CALL_CUES.callerId(callerId)].filter(Boolean).join("\n\n");
}

function historyItems(dialect: Dialect, { history }: Exchange): JsonObject[] {
  return history.map(({ role, text }) => dialect.message(role === "caller" ? "user" : "assistant", text));
}

function newItems(dialect: Dialect, { answeredCalls, message, history }: Exchange): JsonObject[] {
  if (answeredCalls) return answeredCalls.map((call) => dialect.toolResult(call.id, resultText(call)));
  if (!message) return history.at(-1)?.role === "caller" ? [] : [dialect.message("user", OPENING_CUE)];
  const text = [wordsOf(message), message.input === undefined ? "" : asText(message.input)]
    .filter(Boolean)
    .join("\n\n");
  return [
    message.attachments?.length ? dialect.messageWithFiles(text, message.attachments) : dialect.message("user", text),
  ];
}

function resultText({ result = "", error }: AnsweredCall): string {
  return asText(error === undefined ? result : { error });
}

function pendingCall(call: ModelCall): PendingCall {
  const parsed = tryParseJson(call.arguments);
  if (isObject(parsed)) return { ...call, arguments: parsed };
  return { ...call, invalid: `The arguments are not a JSON object: ${call.arguments}` };
}
