import { isObject, mapStrings } from "./json.ts";
import { SHORTEST_SECRET } from "./limits.ts";
import { escapeRegex } from "./text.ts";

export const REDACTED = "***";
/** Matches a key or a token. Its first characters are secret too, unlike those of a URL or a phrase. */
const TOKEN = /^[\w.~+/=-]{24,}$/;
/** A token's prefix of this length or more is also hidden, since a message may have cut the token short. */
const MIN_TOKEN_PREFIX = 16;
/** A regular expression has a size limit, so it holds only this many characters of each form. */
const MAX_PATTERN_PREFIX = 256;
/** Matches one or two ordinary words, which a result may well contain by coincidence. */
export const PLAIN_WORD = /^[A-Za-z][a-z]{0,15}([_-][a-z]{1,15})?$/;
/** Matches the name of a header, parameter or field that carries a request's credential. */
export const CREDENTIAL_NAME = /authorization|key$|token$/i;
/** Fields whose values Tableread writes and later reads back. A password such as `failed` must not corrupt them. */
const ENUM_FIELD =
  /^(status|verdict|role|kind|phase|origin|source|reason|change|rule|ended_by|endedBy|shows|capabilities|presumedCapabilities|channel|medium|assertion|config|file)$/;

const escapeJson = (text: string) => JSON.stringify(text).slice(1, -1);

/** Returns `secret` in base64: alone, and at each of its three alignments inside longer text such as `user:secret`. */
function base64Forms(secret: string): string[] {
  const bytes = Array.from(new TextEncoder().encode(secret), (byte) => String.fromCharCode(byte)).join("");
  const inner = [0, 1, 2].map((offset) =>
    btoa("\0".repeat(offset) + bytes).slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
  const forms = [btoa(bytes).replace(/=+$/, ""), ...inner];
  return [...forms, ...forms.map((form) => form.replaceAll("+", "-").replaceAll("/", "_"))];
}

/** Returns the forms in which a secret may be echoed: unchanged, URL-encoded, JSON-escaped and in base64. */
function formsOf(secret: string): string[] {
  const inUrl = encodeURIComponent(secret.toWellFormed());
  const inJson = [escapeJson(secret), escapeJson(secret).replaceAll("/", "\\/")];
  return [
    secret,
    inUrl,
    inUrl.replaceAll("%2F", "/"),
    inUrl.replace(/%../g, (code) => code.toLowerCase()),
    new URLSearchParams({ "": secret }).toString().slice(1),
    // JSON is often quoted inside JSON, and a failed check quotes that again.
    ...inJson.flatMap((form) => [form, escapeJson(form), escapeJson(escapeJson(form))]),
    ...base64Forms(secret),
  ];
}

/** The cut never splits a surrogate pair, because JSON would escape the lone half and it would not match. */
const patternPrefix = (form: string) => form.slice(0, MAX_PATTERN_PREFIX).replace(/[\ud800-\udbff]$/, "");

function commonPrefix(token: string, text: string, at: number): string {
  let length = 0;
  while (length < token.length && token[length] === text[at + length]) length++;
  return token.slice(0, length);
}

type Replacement = (found: string, isNumber?: boolean) => string;

/** Hides secret values, in any of their encodings, wherever they occur in plain data. */
export class Secrets {
  /** Every form of every secret, the longest first. */
  readonly #forms: string[];
  readonly #tokens: string[];
  /** Finds where a secret may begin. */
  readonly #pattern: RegExp | undefined;
  /** `#pattern` for JSON text. One search with it shows that most values hold no secret, and need no copy. */
  readonly #jsonPattern: RegExp | undefined;

  constructor(values: string[]) {
    const secrets = values.filter((value) => value.length >= SHORTEST_SECRET);
    this.#tokens = secrets.filter((secret) => TOKEN.test(secret));
    this.#forms = [...new Set(secrets.flatMap(formsOf))].sort((a, b) => b.length - a.length);
    if (secrets.length === 0) return;
    const prefixes = [
      ...this.#forms.map(patternPrefix),
      ...this.#tokens.map((token) => token.slice(0, MIN_TOKEN_PREFIX)),
    ];
    this.#pattern = new RegExp(prefixes.map(escapeRegex).join("|"), "g");
    this.#jsonPattern = new RegExp(prefixes.map((prefix) => escapeRegex(escapeJson(prefix))).join("|"));
  }

  /** Replaces secrets with `***`, for a result, a message or a log. */
  redact<T>(value: T): T {
    return this.#replace(value, () => REDACTED);
  }

  /** Replaces secrets with markers, for storage. `mark` must be unguessable, so that no agent can forge a marker. */
  conceal<T>(value: T, mark: string): T {
    return this.#replace(value, (found, isNumber) => {
      const index = this.#forms.findIndex((form) => form.startsWith(found));
      return `<${mark}:${index}:${found.length}>${isNumber ? mark : ""}`;
    });
  }

  /** Undoes `conceal`, given the same secrets and the same `mark`. */
  reveal<T>(value: T, mark: string): T {
    if (!this.#pattern || !JSON.stringify(value).includes(mark)) return value;
    const marks = new RegExp(`<${mark}:(\\d+):(\\d+)>`, "g");
    const restore = (text: string) =>
      text.replace(marks, (_, index, length) => this.#forms[Number(index)]?.slice(0, Number(length)) ?? REDACTED);
    const restoreValue = (text: string) =>
      text.endsWith(mark) ? Number(restore(text.slice(0, -mark.length))) : restore(text);
    return mapStrings(value, restoreValue, restore);
  }

  /** A value that holds no secret is returned itself, not copied. */
  #replace<T>(value: T, replacement: Replacement): T {
    if (!this.#jsonPattern?.test(JSON.stringify(value) ?? "")) return value;
    let isChanged = false;
    const replace: Replacement = (found, isNumber) => {
      isChanged = true;
      return replacement(found, isNumber);
    };
    const replaceUnlessPlainWord = (found: string) => (PLAIN_WORD.test(found) ? found : replace(found));
    const walk = (item: unknown, field: string): unknown => {
      if (typeof item === "number") return this.#forms.includes(String(item)) ? replace(String(item), true) : item;
      if (typeof item === "string")
        return this.#hide(item, ENUM_FIELD.test(field) && !item.includes(" ") ? replaceUnlessPlainWord : replace);
      if (Array.isArray(item)) return item.map((inner) => walk(inner, field));
      if (!isObject(item)) return item;
      return Object.fromEntries(
        Object.entries(item).map(([key, inner]) => [this.#hide(key, replaceUnlessPlainWord), walk(inner, key)]),
      );
    };
    const hidden = walk(value, "");
    return isChanged ? (hidden as T) : value;
  }

  #hide(text: string, replace: Replacement): string {
    const pattern = this.#pattern as RegExp;
    let [hidden, end] = ["", 0];
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const found = this.#secretAt(text, match.index);
      pattern.lastIndex = match.index + (found?.length ?? 1);
      if (!found) continue;
      hidden += text.slice(end, match.index) + replace(found);
      end = pattern.lastIndex;
    }
    return hidden + text.slice(end);
  }

  /** Returns the longest secret that starts at `at`: a whole form, or a long enough prefix of a token. */
  #secretAt(text: string, at: number): string | undefined {
    const starts = this.#tokens.map((token) => commonPrefix(token, text, at));
    const whole = this.#forms.find((form) => text.startsWith(form, at)) ?? [];
    return starts
      .filter((start) => start.length >= MIN_TOKEN_PREFIX)
      .concat(whole)
      .sort((a, b) => b.length - a.length)[0];
  }
}
