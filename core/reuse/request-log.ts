import type { PartValues, SeenRequest } from "../types/reuse.ts";
import { shortDigest } from "../util/digest.ts";
import type { Json } from "../util/json.ts";
import { replaceMatches } from "../util/regex.ts";
import { ADDRESS, type RequestPart } from "./request-parts.ts";

/** A longer part, such as an image, is compared but not kept. */
const LONGEST_VALUE = 200_000;
const IGNORED = "<ignored>";

/** Takes out a conversation's own id, which differs in every trial. */
export function withoutConversationId(text: string, conversationId: string): string {
  return text.replaceAll(conversationId, "{{conversation_id}}");
}

/** A digest of where a request goes, and of its settings without their words and numbers. It decides the answer's form. */
export function shapeOf(request: RequestPart[]): string {
  const settings = request.flatMap(({ name, value, isMessage }) =>
    isMessage ? [] : [[name, name === ADDRESS ? value : blanked(value)]],
  );
  return shortDigest(JSON.stringify(settings));
}

function blanked(value: Json): string {
  return JSON.stringify(value, (_, item) => (typeof item === "string" || typeof item === "number" ? 0 : item));
}

/** Turns one conversation's requests into digests. Each request repeats the last, so every part is worked out only once. */
export class RequestLog {
  readonly #conversationId: string;
  readonly #ignore: string[];
  /** By a part's JSON. */
  readonly #digests = new Map<string, string>();
  #untaken: PartValues = {};

  /** `ignore` holds the config's patterns. */
  constructor(conversationId: string, ignore: string[]) {
    this.#conversationId = conversationId;
    this.#ignore = ignore;
  }

  add(request: RequestPart[]): SeenRequest {
    const parts = request.map((part) => ({ name: part.name, digest: this.#digestOf(part) }));
    return { digest: shortDigest(JSON.stringify(parts)), shape: shapeOf(request), parts };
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

  #digestOf({ value, isPrivate }: RequestPart): string {
    const json = JSON.stringify(value);
    const known = this.#digests.get(json);
    if (known) return known;
    const digest = shortDigest(this.#maskedJson(value));
    this.#digests.set(json, digest);
    if (!isPrivate && json.length <= LONGEST_VALUE) this.#untaken[digest] = value;
    return digest;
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
