import * as z from "zod";
import type { Message } from "../../types/messages.ts";
import { isObject, type Json, parsedJson } from "../../util/json.ts";
import { answerOf, approves } from "../frameworks/caller.ts";
import type { ReplyCollector } from "../frameworks/reply-collector.ts";
import { maybeText, questionIn } from "../frameworks/schemas.ts";

export const interrupt = z.object({ id: maybeText.default(null), value: parsedJson.default(null) });
export type Interrupt = z.infer<typeof interrupt>;

const actions = z.array(z.object({ name: z.string(), args: parsedJson.default({}), description: maybeText }));

/** The tool calls that LangChain's human-in-the-loop middleware asks about, if this interrupt is from it. */
function actionsOf({ value }: Interrupt) {
  return isObject(value) ? actions.safeParse(value.actionRequests ?? value.action_requests).data : undefined;
}

export function askCaller(open: Interrupt, reply: ReplyCollector): void {
  const calls = actionsOf(open);
  if (!calls) reply.ask(questionIn(open.value));
  for (const { name, args, description } of calls ?? []) reply.askApproval({ name, arguments: args }, description);
}

/** The `resume` value with which the caller's step answers every open interrupt. */
export function resumeValue(open: Interrupt[], message: Message): Json {
  const answers = open.map((one) => [one.id, answerTo(one, message)] as const);
  // Older servers give an interrupt no id, and take one answer.
  return answers.every(([id]) => id) ? Object.fromEntries(answers) : (answers[0]?.[1] ?? null);
}

function answerTo(open: Interrupt, message: Message): Json {
  const calls = actionsOf(open);
  if (!calls || isObject(message.input)) return answerOf(message);
  const decision: Json = approves(message)
    ? { type: "approve" }
    : { type: "reject", ...(message.text && { message: message.text }) };
  return { decisions: calls.map(() => decision) };
}
