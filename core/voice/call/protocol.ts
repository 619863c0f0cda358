// A trial controls its phone call by sending requests to a `CallManager`, which holds the socket. The two may be on
// opposite ends of the relay, and of different versions, so the JSON keys here and in every protocol must not change.
import * as z from "zod";
import { parsedJson } from "../../util/json.ts";
import type { Socket } from "./socket.ts";

/**
 * What a trial asks of the `CallManager`. It is sent as a POST to the agent's ws:// or wss:// URL, so that it is routed,
 * checked against the network rules and relayed at most once, like any other request.
 */
export const callRequest = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("dial"),
    call: z.string(),
    /** Any earlier call of the same trial is hung up first. */
    trial: z.string().optional(),
    protocol: z.string(),
    headers: z.record(z.string(), z.string()),
    setup: parsedJson,
  }),
  z.object({ type: z.literal("run"), call: z.string(), command: parsedJson }),
  z.object({ type: z.literal("hang_up"), call: z.string() }),
]);
export type CallRequest = z.infer<typeof callRequest>;

export const callResponse = z.union([
  z.object({ done: z.literal(true), outcome: parsedJson.optional() }),
  // The agent refused the WebSocket handshake with this HTTP status.
  z.object({ refused: z.number() }),
  // The manager does not hold this call.
  z.object({ lost: z.enum(["unknown", "too_long"]) }),
]);
export type CallResponse = z.infer<typeof callResponse>;

/** One open call, seen from the carrier's side. It runs next to the socket, so the relay cannot affect its timing. */
export interface PhoneCall<Command, Outcome> {
  /** Plays one turn in real time. One command runs at a time, and the call keeps itself alive between commands. */
  run(command: Command, signal: AbortSignal): Promise<Outcome>;
  /** Ends the call as the carrier would, and stops every timer. */
  hangUp(): void;
}

/** One kind of phone call. Its setup, commands and outcomes must be JSON, because they may cross the relay. */
export interface CallProtocol<Setup, Command, Outcome> {
  /** The `type` of the agents that use it. */
  name: string;
  /** What is needed to start the call. */
  setup: z.ZodType<Setup>;
  /** What the caller does in one turn. */
  command: z.ZodType<Command>;
  /** What happened in that turn. */
  outcome: z.ZodType<Outcome>;
  open(socket: Socket, setup: Setup): PhoneCall<Command, Outcome>;
}

export function isCallUrl(url: string): boolean {
  return /^wss?:/i.test(url);
}
