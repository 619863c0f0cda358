import { fillBody } from "../../net/body.ts";
import type { HistoryMessage } from "../../types/messages.ts";
import type { Entry } from "../../types/transcript.ts";
import type { Json, JsonObject } from "../../util/json.ts";
import { entryTextOrCue, voiceFields } from "../../voice/cues.ts";
import type { AgentInput } from "../agent-type.ts";

/** The request fields that belong to one turn. Only an agent's own `request` template can read them. */
export const TURN_FIELDS = [
  "turn",
  "message",
  "messages",
  "input",
  "attachments",
  "tools_url",
  "mcp_url",
  ...Object.keys(voiceFields(null)),
];

/** The default request body. Every field is always present, so that an agent need not test for it. */
function defaultFields(input: AgentInput): JsonObject {
  const { message } = input;
  return {
    conversation_id: input.conversationId,
    turn: input.turn,
    message: message?.text ?? null,
    messages: chatMessages(input),
    variables: input.variables,
    channel: input.channel,
    now: input.now,
    caller_id: input.callerId ?? null,
    input: message?.input ?? null,
    attachments: message?.attachments?.map((attachment) => ({ ...attachment })) ?? [],
    tools_url: input.toolsUrl ?? null,
    mcp_url: input.mcpUrl ?? null,
  };
}

/** The body to post for a turn: the `request` template filled in, or else the default fields. */
export function requestBody(template: Json | undefined, input: AgentInput, headers?: Record<string, string>): Json {
  const fields = defaultFields(input);
  const voice = voiceFields(input.message);
  if (template === undefined) return input.channel === "voice" ? { ...fields, ...voice } : fields;
  return fillBody(template, { ...input.scope, values: { ...voice, ...input.scope?.values, ...fields } }, headers);
}

function chatMessages({ history, transcript }: AgentInput): JsonObject[] {
  const entries: (Entry | (HistoryMessage & { sent?: undefined }))[] = [...history, ...transcript];
  return entries.flatMap((entry) => {
    if (entry.role === "caller") return [{ role: "user", content: entryTextOrCue(entry) }];
    if (entry.role !== "agent") return [];
    // An agent gets its messages back as it sent them. Whether its model needs the thinking again is for it to decide.
    const content = entry.sent ?? entry.text;
    return content === "" ? [] : [{ role: "assistant", content }];
  });
}
