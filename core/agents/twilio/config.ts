import * as z from "zod";
import { anyText, integer, map, text } from "../../util/field-schemas.ts";
import { LIMITS } from "../../util/limits.ts";
import { isCallUrl } from "../../voice/call/orders.ts";
import { commonKeys, reportsKey, toolKeys } from "../common-config.ts";

/** The keys of every agent that answers a telephone. */
export const phoneKeys = {
  url: z
    .string()
    .refine((url) => isCallUrl(url) && URL.canParse(url), "must be a URL that starts with ws:// or wss://")
    .refine((url) => !url.includes("#"), "may not have a #fragment")
    .describe("The WebSocket that Twilio would open."),
  auth_token: text.optional().describe("The Twilio auth token to sign the handshake with."),
  parameters: map(anyText)
    .optional()
    .describe("The call's custom parameters. `{{name}}` reads a scenario's variables."),
  max_calls: integer(1, LIMITS.concurrentCalls).default(10).describe("The most calls that a run holds at once."),
  ...commonKeys,
  ...toolKeys,
  ...reportsKey,
};
export type PhoneConfig = z.infer<z.ZodObject<typeof phoneKeys>>;
