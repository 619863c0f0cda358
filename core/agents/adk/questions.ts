// ADK asks the caller something by calling a function of its own, which the next message must answer.
import * as z from "zod";
import { Fault } from "../../types/fault.ts";
import type { Message } from "../../types/messages.ts";
import { isObject, type JsonObject, parsedJson } from "../../util/json.ts";
import { answerOf, approves } from "../frameworks/caller.ts";
import type { ReplyCollector, ToolCall } from "../frameworks/reply-collector.ts";
import { maybeText, questionIn } from "../frameworks/schemas.ts";
import type { FrameworkServer } from "../frameworks/server.ts";

const CONFIRMATION = "adk_request_confirmation";
const CREDENTIAL = "adk_request_credential";
const INPUT = "adk_request_input";

const confirmation = z.object({
  originalFunctionCall: z.object({ id: z.string(), name: z.string(), args: parsedJson.default({}) }),
  toolConfirmation: z.object({ hint: maybeText }).nullish(),
});

export function isQuestion(name: string): boolean {
  return [CONFIRMATION, CREDENTIAL, INPUT].includes(name);
}

/**
 * Whether the answer must be a function response. That is so unless a model asked for input, as opposed to a workflow:
 * ADK hides such a response from the model, which therefore needs an ordinary message.
 */
export function needsResponse({ name, arguments: args }: ToolCall): boolean {
  return name !== INPUT || (isObject(args) && ("interruptId" in args || "interrupt_id" in args));
}

export function askCaller(question: ToolCall, reply: ReplyCollector, server: FrameworkServer): void {
  if (question.name === CREDENTIAL) {
    const advice = "Give its tool credentials that need no browser.";
    throw new Fault("agent_connection", `${server.who} asked the caller to sign in, which a test cannot do. ${advice}`);
  }
  if (question.name === INPUT) reply.ask(questionIn(question.arguments));
  else {
    const { originalFunctionCall: call, toolConfirmation } = server.parse(confirmation, question.arguments);
    reply.askApproval({ name: call.name, arguments: call.args }, toolConfirmation?.hint);
  }
}

/** The function response with which the caller's step answers a question. A map in `input` is sent as it is. */
export function responseTo({ name }: ToolCall, message: Message): JsonObject {
  const answer = answerOf(message);
  if (isObject(answer)) return answer;
  return name === CONFIRMATION ? { confirmed: approves(message) } : { result: answer };
}
