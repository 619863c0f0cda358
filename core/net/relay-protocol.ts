import * as z from "zod";
import { toBase64 } from "../util/base64.ts";

/**
 * A message from the Worker to the client: `pull` asks for the next parts of a response, and `abort` cancels its request.
 * Either can be sent again. The client makes one request per `id` and keeps the response, so a dropped socket loses
 * nothing and repeats nothing.
 */
export const relayCall = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("pull"),
    id: z.string(),
    /** How many parts of the response the Worker has. */
    from: z.number(),
    /** Sent until the first part has arrived. */
    request: z
      .object({
        url: z.string(),
        method: z.string(),
        headers: z.record(z.string(), z.string()),
        /** The body is in one of these. */
        text: z.string().optional(),
        base64: z.string().optional(),
      })
      .optional(),
  }),
  z.object({ type: z.literal("abort"), id: z.string() }),
]);
export type RelayCall = z.infer<typeof relayCall>;
export type RelayedRequest = NonNullable<Extract<RelayCall, { type: "pull" }>["request"]>;

/** A call as an earlier release's client or Run needs it. Such a client would ignore `text`, and send no body. */
export function withoutText(call: RelayCall): RelayCall {
  if (call.type !== "pull" || call.request?.text === undefined) return call;
  const { text, ...request } = call.request;
  return { ...call, request: { ...request, base64: toBase64(new TextEncoder().encode(text)) } };
}

const responsePart = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("head"),
    status: z.int().min(200).max(599),
    headers: z.array(z.tuple([z.string(), z.string()])),
  }),
  z.object({ type: z.literal("data"), base64: z.string() }),
  z.object({ type: z.literal("end") }),
  z.object({ type: z.literal("error"), message: z.string(), delivered: z.boolean() }),
]);
export type ResponsePart = z.infer<typeof responsePart>;

export const toClient = z.object({ ticket: z.string(), call: relayCall });
/** The answer to the call with the same ticket. Without a ticket it is a heartbeat. */
export const toWorker = z.object({
  ticket: z.string().optional(),
  parts: z.array(responsePart).default([]),
  /** In a client's first message: it reads a request's `text`. */
  takesText: z.boolean().optional(),
});

export const HEARTBEAT_MS = 2000;
/** A pull that finds no new parts gets an empty answer after this long. */
export const LONGEST_PULL_MS = 15_000;
export const CLIENT_HEADER = "Tableread-Relay-Client";
