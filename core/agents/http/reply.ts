import { showPath } from "../../match/difference.ts";
import { Fault } from "../../types/fault.ts";
import type { AgentMessage, AgentState } from "../../types/transcript.ts";
import { capability } from "../../types/trial.ts";
import { asList, isObject, type Json } from "../../util/json.ts";
import type { Reply } from "../agent-type.ts";
import { shapeOf } from "../shape.ts";
import { type AnswerFields, answerFields } from "./fields.ts";

/** Reads a body in the default contract. `who` names the agent in a fault, and `invalid` words one about a field. */
export function readReply(body: Json, who: string, invalid?: (field: string, problem: string) => Fault): Reply {
  const garbage = (what: string) => new Fault("agent", `${who} answered ${what}. The body's shape: ${shapeOf(body)}`);
  if (!isObject(body)) throw garbage("with JSON that is not an object such as { reply: string }");
  const names = Object.keys(body);
  if (names.length > 0 && !names.some((name) => Object.hasOwn(answerFields.shape, name))) {
    throw garbage("with none of the fields that Tableread reads: its words belong in `reply`");
  }
  const { data, error } = answerFields.safeParse(body);
  if (error) {
    const [issue] = error.issues;
    const field = showPath(issue?.path.filter((step) => typeof step !== "symbol") ?? []);
    const problem = `an invalid \`${field}\` (${issue?.message.replace("Invalid input: ", "")})`;
    throw invalid?.(String(issue?.path[0]), problem) ?? garbage(`with ${problem}`);
  }
  return {
    messages: messagesOf(data),
    reportedCalls: data.tool_calls ?? [],
    state: stateOf(data),
    tokens: data.usage ?? undefined,
    capabilities: capability.options.filter((name) => names.includes(name)),
  };
}

/** Buttons, cards and sources go with the last message. */
function messagesOf({ reply, buttons, cards, sources }: AnswerFields): AgentMessage[] {
  const messages = asList(reply ?? [])
    .filter((text) => text.trim() !== "")
    .map((text) => ({ text }));
  const extras = {
    ...(buttons?.length && { buttons }),
    ...(cards?.length && { cards }),
    ...(sources?.length && { sources }),
  };
  if (Object.keys(extras).length === 0) return messages;
  return [...messages.slice(0, -1), { text: messages.at(-1)?.text ?? "", ...extras }];
}

function stateOf({ variables, outcome, handoff, output, guardrails, scores, end }: AnswerFields) {
  const state: AgentState = {
    ...(variables && Object.keys(variables).length > 0 && { variables }),
    ...(outcome && { outcome }),
    ...(handoff && { handoff }),
    ...(output !== undefined && { output }),
    ...(guardrails?.length && { guardrails }),
    ...(scores && Object.keys(scores).length > 0 && { scores }),
    ...(end && { end }),
  };
  return Object.keys(state).length > 0 ? state : undefined;
}
