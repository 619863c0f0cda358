import * as z from "zod";
import { integer, text } from "../../../util/field-schemas.ts";
import type { AgentType } from "../../agent-type.ts";
import { jsonPath } from "../../session.ts";
import { phoneKeys } from "../config.ts";

const schema = z.strictObject({
  type: z.literal("conversation-relay").describe("A phone agent on Twilio's ConversationRelay WebSocket."),
  ...phoneKeys,
  welcome_greeting: text.optional().describe("The TwiML's `welcomeGreeting`, which Twilio says in the agent's place."),
  language: text.default("en-US").describe("The TwiML's `language`, which every prompt carries."),
  end_of_turn_ms: integer(0, 30_000)
    .default(500)
    .describe("How long the agent must be quiet after a whole message for its turn to be over."),
  handoff_path: jsonPath.optional().describe("Where `handoffData` names whom the caller is handed to."),
});
export type ConversationRelayConfig = z.infer<typeof schema>;

const calls = () => import("./turn.ts");

export const conversationRelayAgent: AgentType<ConversationRelayConfig> = {
  type: "conversation-relay",
  schema,
  call: "text",
  isStateless: () => false,
  exchange: async (config, exchange, io) => (await calls()).playTurn(config, exchange, io),
  hangUp: async (config, conversationId, io) => (await calls()).hangUp(config, conversationId, io),
};
