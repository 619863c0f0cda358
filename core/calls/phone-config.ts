import * as z from "zod";
import { commonKeys, reportsKey, toolKeys } from "../agents/common-config.ts";
import { anyText, map, text, whole } from "../language/primitives.ts";
import { LIMITS } from "../limits.ts";
import type { Plan } from "../suite/plan.ts";
import { isCallUrl } from "./orders.ts";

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
  max_calls: whole(1, LIMITS.concurrentCalls).default(10).describe("The most calls that a run holds at once."),
  ...commonKeys,
  ...toolKeys,
  ...reportsKey,
};
export type PhoneConfig = z.infer<z.ZodObject<typeof phoneKeys>>;

/** The lowest `max_calls` among a run's phone agents, if it has any. */
export function mostCallsOf({ agents }: Plan): number | undefined {
  const limits = Object.values(agents).flatMap(({ config }) => (config as Partial<PhoneConfig>).max_calls ?? []);
  return limits.length > 0 ? Math.min(...limits) : undefined;
}
