// What a trial and its Media Stream call say to each other. This JSON may travel between a Worker and a client of
// different versions, so its keys must not change.
import * as z from "zod";
import type { CallProtocol } from "../../../voice/call/protocol.ts";
import { callDetails } from "../call-details.ts";
import { MediaStreamCall } from "./call.ts";

const setup = callDetails.extend({ streamSid: z.string(), pauseMs: z.number(), silenceLevel: z.number() });
export type StreamSetup = z.infer<typeof setup>;

const command = z.object({
  /** The caller's speech. All audio here is μ-law in base64. */
  say: z.string().optional(),
  dtmf: z.string().optional(),
  /** The caller says nothing for this long, and needs no answer. */
  silenceMs: z.number().optional(),
  /** How long to wait for a greeting before speaking. */
  greetingMs: z.number().optional(),
  /**
   * Interrupts the answer `afterMs` into it. With `say`, the caller speaks at once and the next command only listens.
   * Without it, playback pauses until the next command says what the caller does.
   */
  cut: z.object({ afterMs: z.number(), say: z.string().optional() }).optional(),
  timeoutMs: z.number(),
});
export type StreamCommand = z.infer<typeof command>;

const ending = z.discriminatedUnion("by", [
  // The agent finished its answer, was interrupted, made no sound in time, or did not stop in time.
  z.object({ by: z.enum(["pause", "cut", "no_answer", "endless"]) }),
  // The socket closed.
  z.object({ by: z.literal("close"), code: z.number(), reason: z.string(), everSpoke: z.boolean() }),
  // The agent sent an invalid message.
  z.object({ by: z.literal("garbage"), problem: z.string(), frame: z.string() }),
]);
export type StreamEnding = z.infer<typeof ending>;

const outcome = z.object({
  ending,
  /** The audio of both channels since the last outcome. `beganMs` and `answerMs` are offsets into it. */
  caller: z.string(),
  agent: z.string(),
  /** When the turn began. What the agent said before that belongs to the previous turn. */
  beganMs: z.number(),
  /** When the agent's answer began, if there was one. */
  answerMs: z.number().optional(),
  /** How long the caller had waited for the agent when the turn ended. */
  waitedMs: z.number().optional(),
  timing: z.object({
    first_ms: z.number().optional(),
    last_ms: z.number(),
    dead_air_ms: z.number().optional(),
    barge_in_ms: z.number().optional(),
  }),
});
export type StreamOutcome = z.infer<typeof outcome>;

export const mediaStream: CallProtocol<StreamSetup, StreamCommand, StreamOutcome> = {
  name: "media-stream",
  setup,
  command,
  outcome,
  open: (socket, settings) => new MediaStreamCall(socket, settings),
};
