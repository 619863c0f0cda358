import * as z from "zod";
import { digest } from "../../util/digest.ts";
import { asText, mapStrings } from "../../util/json.ts";
import { fillText } from "../../util/templates.ts";
import type { AgentInput } from "../agent-type.ts";
import type { PhoneConfig } from "./config.ts";

// Both numbers are from the range that is reserved for fiction.
const DEFAULT_FROM = "+12025550100";
const TO = "+12025550199";

/** What Twilio tells an agent about a call when it starts. */
export const callDetails = z.object({
  accountSid: z.string(),
  callSid: z.string(),
  from: z.string(),
  to: z.string(),
  customParameters: z.record(z.string(), z.string()),
});
export type CallDetails = z.infer<typeof callDetails>;

/** Derives an id in Twilio's format, such as `CA…` for a call, from the conversation's id. */
export function sid(prefix: string, conversationId: string): string {
  return prefix + digest(`${prefix} ${conversationId}`).slice(0, 32);
}

/** Builds a call's details. The custom parameters carry the context that an `http` agent gets in its request. */
export function callDetailsFor(
  config: PhoneConfig,
  { conversationId, callerId, variables, now, toolsUrl, mcpUrl, scope }: AgentInput,
): CallDetails {
  const configured = mapStrings(config.parameters ?? {}, (text) => (scope ? fillText(text, scope) : text));
  const from = callerId ?? DEFAULT_FROM;
  const context = {
    conversation_id: conversationId,
    now,
    caller_id: from,
    ...variables,
    tools_url: toolsUrl,
    mcp_url: mcpUrl,
  };
  const entries = Object.entries(context).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, asText(value)]],
  );
  return {
    accountSid: sid("AC", ""),
    callSid: sid("CA", conversationId),
    from,
    to: TO,
    customParameters: { ...Object.fromEntries(entries), ...configured },
  };
}
