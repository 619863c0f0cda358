import * as z from "zod";
import { parsedJson } from "../util/json.ts";

/** Why a scenario's replay does not stand in for its trials. */
export const affected = z.object({
  kind: z.enum(["request", "check", "error"]).catch("error"),
  reason: z.string(),
  turn: z.number().optional(),
  before: z.string().optional(),
  after: z.string().optional(),
  ignore: z.array(z.string()).optional(),
});
export type Affected = z.infer<typeof affected>;

/** A request to a model, as digests. Two requests are the same if their `digest` is. */
export const seenRequest = z.object({
  digest: z.string(),
  /** From `shapeOf`. */
  shape: z.string(),
  /** Each `name` is for people, such as "the system prompt". */
  parts: z.array(z.object({ name: z.string(), digest: z.string() })),
});
export type SeenRequest = z.infer<typeof seenRequest>;

/** The parts of a conversation's requests, by digest. They only explain a difference, and may be left out. */
export const partValues = z.record(z.string(), parsedJson);
export type PartValues = z.infer<typeof partValues>;
