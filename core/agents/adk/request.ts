import { Fault } from "../../types/fault.ts";
import type { AnsweredCall, HistoryMessage } from "../../types/messages.ts";
import { isObject, type Json, type JsonObject } from "../../util/json.ts";
import type { AgentInput } from "../agent-type.ts";
import { chatMessage, messageParts, type PartFormat } from "../frameworks/caller.ts";
import type { FrameworkConfig } from "../frameworks/config.ts";
import { responseTo } from "./questions.ts";
import type { Session } from "./session.ts";

/** A file has no `displayName`, which the Gemini API refuses. */
const FORMAT: PartFormat = {
  text: (text) => ({ text }),
  file: ({ media_type, base64 }) => ({ inlineData: { mimeType: media_type, data: base64 } }),
};

/** The parts of a run's `newMessage`. There is no session yet on the first turn. */
export function partsToSend(config: FrameworkConfig, input: AgentInput, session: Session | undefined): Json[] {
  const { message, answeredCalls, history } = input;
  if (!message) {
    const advice = "Remove `first_turn: agent`, and begin with the message that your front end sends.";
    throw new Fault("agent_connection", `An ADK agent runs only on a message, so it cannot speak first. ${advice}`);
  }
  if (answeredCalls) return answeredCalls.map((call) => functionResponse(call, responseOf(call)));
  if (session?.questions.length)
    return session.questions.map((call) => functionResponse(call, responseTo(call, message)));
  const earlier = session || history.length === 0 ? [] : [FORMAT.text(historyText(history))];
  return [...earlier, ...messageParts(message, config, FORMAT)];
}

function functionResponse({ id, name }: { id: string; name: string }, response: JsonObject): Json {
  return { functionResponse: { id, name, response } };
}

function responseOf({ result = null, error }: AnsweredCall): JsonObject {
  if (error !== undefined) return { error };
  return isObject(result) ? result : { result };
}

/** Not every ADK server can store events that it did not make, so the history is text before the first message. */
function historyText(history: HistoryMessage[]): string {
  const lines = history.map(chatMessage).map(({ role, content }) => `${role}: ${content}`);
  return ["(The conversation so far:", ...lines, ")"].join("\n");
}
