import * as z from "zod";
import type { Json, JsonObject } from "../../util/json.ts";
import type { AgentReply, AgentType } from "../agent-type.ts";
import { templatedUrl } from "../config.ts";
import { extraFields, frameworkKeys, merged } from "../frameworks/config.ts";
import { ReplyCollector, type ToolCall } from "../frameworks/reply-collector.ts";
import { FrameworkServer } from "../frameworks/server.ts";
import { addOutputs, addStep, chatOf, partsToApprove } from "./chat.ts";
import { readStream } from "./stream-reader.ts";
import type { UiMessage } from "./ui-message.ts";

const schema = z.strictObject({
  type: z.literal("ai-sdk").describe("The agent is a route that the Vercel AI SDK's `useChat` talks to."),
  url: templatedUrl.describe("The route's URL, such as `http://localhost:3000/api/chat`."),
  ...frameworkKeys,
});

/** A `useChat` route. Tableread acts as its front end, and keeps the chat's messages in `memory`. */
export const aiSdkAgent: AgentType<z.infer<typeof schema>> = {
  type: "ai-sdk",
  schema,
  // Every request carries the whole chat, but the route may store it too, and its tools may have side effects.
  isStateless: () => false,
  async send(config, input, io) {
    const chat = chatOf(input);
    const reply = new ReplyCollector(input, io, chat.waiting);
    if (input.answeredCalls) addOutputs(chat, input.answeredCalls);
    else if (input.message) addStep(chat, input.message, input, config);
    const last = chat.messages.at(-1);
    // The route needs an outcome for every call of a step, so the mocks' answers wait for the caller's approval.
    if (partsToApprove(last).length > 0)
      return { ...reply.toReply({ waiting: chat.waiting }), memory: chat as unknown as Json };

    const continued = input.message && last?.role === "assistant" ? last : undefined;
    const fields = {
      ...input.variables,
      id: input.conversationId,
      trigger: "submit-message",
      ...(continued && { messageId: continued.id }),
      messages: chat.messages as unknown as JsonObject[],
    };
    const body = merged(fields, extraFields(config, input));
    const message = structuredClone(continued) ?? { id: io.uniqueId(), role: "assistant", parts: [] };
    const earlier = chat.messages.filter((other) => other !== continued);
    return reply.collect(async () => {
      await readStream(new FrameworkServer(config, input.timeoutMs, io), body, message, reply);
      return replyOf(reply, earlier, message);
    });
  },
};

function replyOf(reply: ReplyCollector, earlier: UiMessage[], message: UiMessage): AgentReply {
  const partOf = ({ id }: ToolCall) => message.parts.findLast(({ toolCallId }) => toolCallId === id);
  const open = reply.openCalls();
  const waiting = open.filter((call) => partOf(call)?.state === "approval-requested");
  for (const call of waiting) reply.askApproval(call, partOf(call)?.approval?.requestReason as string | undefined);
  // A tool with no `execute` is the front end's to run, once it is approved if it needs to be.
  const pending = open.filter((call) => {
    const part = partOf(call);
    return !part?.providerExecuted && (part?.state === "input-available" || part?.state === "approval-responded");
  });
  const messages = message.parts.length > 0 ? [...earlier, message] : earlier;
  return { ...reply.toReply({ pending, waiting }), memory: JSON.parse(JSON.stringify({ messages, waiting })) };
}
