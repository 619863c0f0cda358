import * as z from "zod";
import { integer, text } from "../../../util/field-schemas.ts";
import type { AgentType } from "../../agent-type.ts";
import { jsonPath } from "../../config.ts";
import { phoneKeys } from "../config.ts";

const schema = z.strictObject({
  type: z
    .literal("conversation-relay")
    .describe("The agent answers phone calls as text, over Twilio's ConversationRelay WebSocket."),
  ...phoneKeys,
  welcome_greeting: text
    .optional()
    .describe("Set this to the TwiML's `welcomeGreeting`, which Twilio speaks for the agent when the call starts."),
  language: text
    .default("en-US")
    .describe("Set this to the TwiML's `language`. It is sent with every `prompt` message."),
  end_of_turn_ms: integer(0, 30_000)
    .default(500)
    .describe("The agent's turn ends when it has sent nothing for this many milliseconds after a complete message."),
  handoff_path: jsonPath.optional().describe("This JSONPath finds the handoff's target in the agent's `handoffData`."),
});
export type ConversationRelayConfig = z.infer<typeof schema>;

// Loaded on first use, to keep start-up fast.
const load = () => import("./send.ts");

/** A phone agent on Twilio ConversationRelay, where Twilio handles the audio and the socket carries text. */
export const conversationRelayAgent: AgentType<ConversationRelayConfig> = {
  type: "conversation-relay",
  schema,
  callMedia: "text",
  callProtocol: async () => (await import("./protocol.ts")).conversationRelay,
  isStateless: () => false,
  send: async (config, input, io) => (await load()).send(config, input, io),
  hangUp: async (config, conversationId, io) => (await load()).hangUp(config, conversationId, io),
};
