import * as z from "zod";
import { callDetails } from "../dialling.ts";

export const setup = callDetails.extend({ streamSid: z.string(), pauseMs: z.number(), silenceLevel: z.number() });
export type Setup = z.infer<typeof setup>;

/** One turn. All audio is μ-law in base64. */
export const command = z.object({
  say: z.string().optional(),
  dtmf: z.string().optional(),
  /** The caller says nothing, and needs no answer. */
  silenceMs: z.number().optional(),
  /** How long to wait for a greeting before speaking. */
  greetingMs: z.number().optional(),
  /** Without `say`, playback is held at the cut until the next command. With it, that command only listens. */
  cut: z.object({ afterMs: z.number(), say: z.string().optional() }).optional(),
  timeoutMs: z.number(),
});
export type Command = z.infer<typeof command>;

const ending = z.discriminatedUnion("by", [
  z.object({ by: z.enum(["pause", "cut", "no_answer", "endless"]) }),
  z.object({ by: z.literal("close"), code: z.number(), reason: z.string(), everSpoke: z.boolean() }),
  z.object({ by: z.literal("garbage"), problem: z.string(), frame: z.string() }),
]);
export type Ending = z.infer<typeof ending>;

export const outcome = z.object({
  ending,
  /** Both channels since the last outcome. The times below count from their start. */
  caller: z.string(),
  agent: z.string(),
  /** What the agent said before this is no answer to this turn. */
  beganMs: z.number(),
  answerMs: z.number().optional(),
  timing: z.object({
    first_ms: z.number().optional(),
    last_ms: z.number(),
    dead_air_ms: z.number().optional(),
    barge_in_ms: z.number().optional(),
  }),
});
export type Outcome = z.infer<typeof outcome>;

export const anyEvent = z.object({ event: z.string() });

export const agentEvent = z.discriminatedUnion("event", [
  z.object({ event: z.literal("media"), streamSid: z.string(), media: z.object({ payload: z.base64() }) }),
  z.object({ event: z.literal("mark"), streamSid: z.string(), mark: z.object({ name: z.string() }) }),
  z.object({ event: z.literal("clear"), streamSid: z.string() }),
]);
