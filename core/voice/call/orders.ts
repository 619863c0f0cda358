import * as z from "zod";
import { parsedJson } from "../../util/json.ts";

/**
 * What a trial asks of the switchboard that holds its call. An order is a POST to the agent's ws:// or wss:// URL, so
 * that it is routed, guarded and relayed at most once like any other request.
 */
export const order = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("dial"),
    call: z.string(),
    trial: z.string().optional().describe("An earlier call of the same trial is hung up first."),
    protocol: z.string(),
    headers: z.record(z.string(), z.string()),
    setup: parsedJson,
  }),
  z.object({ type: z.literal("run"), call: z.string(), command: parsedJson }),
  z.object({ type: z.literal("hang_up"), call: z.string() }),
]);
export type Order = z.infer<typeof order>;

export const receipt = z.union([
  z.object({ done: z.literal(true), outcome: parsedJson.optional() }),
  z.object({ refused: z.number().describe("The status that the handshake got.") }),
  z.object({ lost: z.enum(["unknown", "too_long"]) }),
]);
export type Receipt = z.infer<typeof receipt>;

export function isCallUrl(url: string): boolean {
  return /^wss?:/i.test(url);
}
