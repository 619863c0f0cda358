import type { PartValues, SeenRequest } from "../types/reuse.ts";
import { digest } from "../util/digest.ts";
import type { Json } from "../util/json.ts";
import { replaceMatches } from "../util/regex.ts";
import type { RequestPart } from "./request-parts.ts";

/** A longer part, such as an image, is compared but not kept. */
const LONGEST_VALUE = 200_000;
const IGNORED = "<ignored>";

/** A digest that is long enough to tell any two requests apart. */
export const shortDigest = (text: string) => digest(text).slice(0, 32);

/** Takes out a conversation's own id, which differs in every trial. */
export function withoutConversationId(text: string, conversationId: string): string {
  return text.replaceAll(conversationId, "{{conversation_id}}");
}

/** Turns one conversation's requests into digests. Each request repeats the last, so every part is worked out only once. */
export class RequestLog {
  readonly #conversationId: string;
  readonly #ignore: string[];
  /** By a part's JSON. */
  readonly #known = new Map<string, { digest: string; shape: string }>();
  #untaken: PartValues = {};

  /** `ignore` holds the config's patterns. */
  constructor(conversationId: string, ignore: string[]) {
    this.#conversationId = conversationId;
    this.#ignore = ignore;
  }

  add(request: RequestPart[]): SeenRequest {
    const seen = request.map((part) => ({ name: part.name, ...this.#digestsOf(part) }));
    const parts = seen.map(({ name, digest }) => ({ name, digest }));
    const shape = shortDigest(JSON.stringify(seen.map(({ name, shape }) => [name, shape])));
    return { digest: shortDigest(JSON.stringify(parts)), shape, parts };
  }

  /** The values of the parts that are new since the last call, as they were sent. */
  takeValues(): PartValues {
    const values = this.#untaken;
    this.#untaken = {};
    return values;
  }

  /** Takes out what is not compared. Redact the value first: a secret cannot be found once a piece of it is gone. */
  masked<T extends Json>(value: T): T {
    return JSON.parse(this.#maskedJson(value));
  }

  #digestsOf({ value, isPrivate }: RequestPart) {
    const json = JSON.stringify(value);
    const known = this.#known.get(json);
    if (known) return known;
    const shape = JSON.stringify(value, (_, item) => (typeof item === "string" || typeof item === "number" ? 0 : item));
    const digests = { digest: shortDigest(this.#maskedJson(value)), shape };
    this.#known.set(json, digests);
    if (!isPrivate && json.length <= LONGEST_VALUE) this.#untaken[digests.digest] = value;
    return digests;
  }

  #maskedJson(value: Json): string {
    const json = JSON.stringify(value, (_, item: Json) => this.#withoutIgnored(item));
    return withoutConversationId(json, this.#conversationId);
  }

  #withoutIgnored(item: Json): Json {
    if (typeof item !== "string" && typeof item !== "number") return item;
    const masked = this.#ignore.reduce((text, pattern) => replaceMatches(pattern, text, IGNORED), String(item));
    return masked === String(item) ? item : masked;
  }
}
