import * as z from "zod";
import { fraction, integer } from "../../../util/field-schemas.ts";
import type { AgentType } from "../../agent-type.ts";
import { phoneKeys } from "../config.ts";

const schema = z.strictObject({
  type: z.literal("media-stream").describe("A phone agent that takes audio over a Twilio Media Stream."),
  ...phoneKeys,
  pause_ms: integer(100, 30_000).default(1500).describe("The silence that ends the agent's turn."),
  greeting_wait_ms: integer(0, 30_000)
    .default(2000)
    .describe("How long a caller who has the first turn waits for a greeting, so as not to talk over it."),
  silence_level: fraction.default(0.01).describe("Audio up to this RMS level, from 0 to 1, counts as silence."),
});
export type MediaStreamConfig = z.infer<typeof schema>;

const load = () => import("./exchange.ts");

export const mediaStreamAgent: AgentType<MediaStreamConfig> = {
  type: "media-stream",
  schema,
  call: "audio",
  isStateless: () => false,
  exchange: async (config, exchange, io) => (await load()).exchangeOnCall(config, exchange, io),
  hangUp: async (config, conversationId, io) => (await load()).hangUp(config, conversationId, io),
};
