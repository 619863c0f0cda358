import * as z from "zod";
import type { CallProtocol } from "../../../voice/call/line.ts";
import { callDetails } from "../dialling.ts";
import { RelayLine } from "./line.ts";

const setup = z.object({
  details: callDetails,
  language: z.string(),
  /** How long the agent must be quiet after a whole message for its turn to be over. */
  quietMs: z.number(),
});
export type RelaySetup = z.infer<typeof setup>;

const command = z.object({
  /** The turn is the agent's greeting. */
  opens: z.boolean().optional(),
  say: z.string().optional(),
  dtmf: z.string().optional(),
  silenceMs: z.number().optional(),
  interrupts: z.object({ afterMs: z.number(), heard: z.string() }).optional(),
  cutAfterMs: z.number().optional(),
  timeoutMs: z.number(),
});
export type RelayCommand = z.infer<typeof command>;

const ending = z.discriminatedUnion("by", [
  z.object({ by: z.literal("end"), handoffData: z.string().optional() }),
  z.object({ by: z.literal("close"), code: z.number(), reason: z.string(), everSpoke: z.boolean() }),
  z.object({ by: z.literal("garbage"), frame: z.string(), cause: z.string() }),
  z.object({ by: z.literal("flood") }),
  z.object({ by: z.literal("timeout"), midMessage: z.boolean() }),
]);
export type RelayEnding = z.infer<typeof ending>;

const outcome = z.object({
  /** What the agent said after its last turn seemed over, and before the caller began this one. */
  late: z.array(z.string()),
  messages: z.array(z.string()),
  /** The last of them was still coming when the caller cut in. */
  cutShort: z.boolean(),
  firstMs: z.number().optional(),
  lastMs: z.number(),
  ending: ending.optional(),
});
export type RelayOutcome = z.infer<typeof outcome>;

export const conversationRelay: CallProtocol<RelaySetup, RelayCommand, RelayOutcome> = {
  name: "conversation-relay",
  setup,
  command,
  outcome,
  open: (socket, settings) => new RelayLine(socket, settings),
};
