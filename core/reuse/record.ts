// Reuse: a base branch records one passing conversation of each scenario, and a pull request replays it.
//   request-parts.ts, request-log.ts   what makes two model requests the same
//   difference.ts                      where two differ
//   ../play/reuse/                     records or replays one trial (for an agent's own calls, client/gateway/reuse.ts)
//   worker/run/reuse.ts                which scenarios are recorded or replayed, and what follows from a replay
//   worker/project/records.ts          stores the records

import type { PartValues, SeenRequest } from "../types/reuse.ts";
import { fromBase64, toBase64 } from "../util/base64.ts";
import { compress, decompress } from "../util/compress.ts";
import { shortDigest } from "../util/digest.ts";
import type { Json } from "../util/json.ts";
import { joinLongValues, splitLongValues } from "../util/long-values.ts";

/**
 * Raise it when a record's form changes, or what makes two requests the same. Older records are then not reused, which
 * loses nothing: the next run of the base branch replaces them.
 */
export const RECORD_VERSION = 2;

/** One request to a model, and its answer. */
export interface ModelExchange {
  turn: number;
  request: SeenRequest;
  /** In a prompt agent's, `firstOutputAt` counts from when the request was sent. */
  answer: Json;
  /** How long the model took. */
  ms: number;
}

/** All that it takes to play a conversation again without a model. */
export interface ConversationRecord {
  conversationId: string;
  /** The scenario's clock. */
  now: string;
  seed: number;
  agent: ModelExchange[];
  simulator: ModelExchange[];
  values: PartValues;
  /** The judge's rulings, by a digest of what it was asked. */
  rulings: Record<string, Json>;
}

/** Takes the exchange with this request off a list, so that each answer is given once. */
export function takeExchange<T extends { request: Pick<SeenRequest, By> }, By extends "digest" | "shape">(
  unused: T[],
  request: SeenRequest,
  by: By,
): T | undefined {
  const index = unused.findIndex((exchange) => exchange.request[by] === request[by]);
  return index < 0 ? undefined : unused.splice(index, 1)[0];
}

/** Comes between the pieces of a packed record. Base64 has no spaces. */
export const PIECE_SEPARATOR = " ";

/**
 * A record as it is stored. Requests and streamed answers repeat themselves, so it is compressed. Its long values follow
 * it, each compressed alone, so that a project can keep one copy for all the records that have the same.
 */
export function packRecord(record: ConversationRecord): string {
  const { rest, values } = splitLongValues(JSON.stringify(record));
  return [rest, ...values.values()].map((text) => toBase64(compress(text))).join(PIECE_SEPARATOR);
}

export function unpackRecord(packed: string): ConversationRecord {
  const [rest = "", ...long] = packed.split(PIECE_SEPARATOR).map((one) => decompress(fromBase64(one)));
  const values = new Map(long.map((text) => [shortDigest(text), text]));
  return JSON.parse(joinLongValues(rest, (reference) => values.get(reference)));
}
