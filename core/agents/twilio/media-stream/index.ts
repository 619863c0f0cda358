import * as z from "zod";
import { fraction, integer } from "../../../util/field-schemas.ts";
import type { AgentType } from "../../agent-type.ts";
import { phoneKeys } from "../config.ts";

const schema = z.strictObject({
  type: z.literal("media-stream").describe("The agent answers phone calls as audio, over a Twilio Media Stream."),
  ...phoneKeys,
  pause_ms: integer(100, 30_000).default(1500).describe("A silence of this many milliseconds ends the agent's turn."),
  greeting_wait_ms: integer(0, 30_000)
    .default(2000)
    .describe("A caller who speaks first waits this many milliseconds for a greeting, so as not to talk over it."),
  silence_level: fraction.default(0.01).describe("Audio up to this RMS level, from 0 to 1, counts as silence."),
});
export type MediaStreamConfig = z.infer<typeof schema>;

// Loaded on first use, to keep start-up fast.
const load = () => import("./send.ts");

/** A phone agent on Twilio Media Streams. Models speak the caller's text and transcribe the agent's audio. */
export const mediaStreamAgent: AgentType<MediaStreamConfig> = {
  type: "media-stream",
  schema,
  callMedia: "audio",
  callProtocol: async () => (await import("./protocol.ts")).mediaStream,
  isStateless: () => false,
  send: async (config, input, io) => (await load()).send(config, input, io),
  hangUp: async (config, conversationId, io) => (await load()).hangUp(config, conversationId, io),
};
