import { isObject, mapStrings } from "./json.ts";
import { SHORTEST_SECRET } from "./limits.ts";

export const REDACTED = "***";
/** A key or token, as opposed to a URL or a phrase, whose start may well be public. */
const TOKEN = /^[\w.~+/=-]{24,}$/;
/** How much of a token's start gives it away in a message that was cut short. */
const TELLING_LENGTH = 16;
/** A pattern cannot hold text of any length, so it finds only this much of a form's start. */
const LONGEST_SIGN = 256;
/** One or two ordinary words, which a result is likely to hold for reasons of its own. */
export const PLAIN_WORD = /^[A-Za-z][a-z]{0,15}([_-][a-z]{1,15})?$/;
/** Fields whose words Tableread chooses and reads again. A password such as `failed` must not change them. */
const OWN_FIELD =
  /^(status|verdict|role|kind|phase|origin|source|reason|change|rule|ended_by|endedBy|shows|channel|medium|assertion|config|file)$/;

const escaped = (text: string) => JSON.stringify(text).slice(1, -1);

/** What `secret` looks like within longer base64 text, such as `user:secret`, at each of its three alignments. */
function base64Forms(secret: string): string[] {
  const bytes = Array.from(new TextEncoder().encode(secret), (byte) => String.fromCharCode(byte)).join("");
  const inner = [0, 1, 2].map((offset) =>
    btoa("\0".repeat(offset) + bytes).slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
  const forms = [btoa(bytes).replace(/=+$/, ""), ...inner];
  return [...forms, ...forms.map((form) => form.replaceAll("+", "-").replaceAll("/", "_"))];
}

/** The forms in which a secret comes back: as it is, in a URL or a form, inside JSON text, and in base64. */
function formsOf(secret: string): string[] {
  const inUrl = encodeURIComponent(secret.toWellFormed());
  const inJson = [escaped(secret), escaped(secret).replaceAll("/", "\\/")];
  return [
    secret,
    inUrl,
    inUrl.replaceAll("%2F", "/"),
    inUrl.replace(/%../g, (code) => code.toLowerCase()),
    new URLSearchParams({ "": secret }).toString().slice(1),
    // JSON is often quoted inside JSON, and a failed check quotes that again.
    ...inJson.flatMap((form) => [form, escaped(form), escaped(escaped(form))]),
    ...base64Forms(secret),
  ];
}

const literal = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** Never half of a surrogate pair, which JSON would spell in another way. */
const signOf = (form: string) => form.slice(0, LONGEST_SIGN).replace(/[\ud800-\udbff]$/, "");

function sharedStart(token: string, text: string, at: number): string {
  let length = 0;
  while (length < token.length && token[length] === text[at + length]) length++;
  return token.slice(0, length);
}

type Replacement = (found: string, isNumber?: boolean) => string;

export class Secrets {
  /** The longest first. */
  readonly #forms: string[];
  readonly #tokens: string[];
  /** Finds where a secret may begin. */
  readonly #pattern: RegExp | undefined;
  /** Finds in JSON text whatever `#pattern` would find in its strings, so that most values need no copy. */
  readonly #probe: RegExp | undefined;

  constructor(values: string[]) {
    const secrets = values.filter((value) => value.length >= SHORTEST_SECRET);
    this.#tokens = secrets.filter((secret) => TOKEN.test(secret));
    this.#forms = [...new Set(secrets.flatMap(formsOf))].sort((a, b) => b.length - a.length);
    if (secrets.length === 0) return;
    const signs = [...this.#forms.map(signOf), ...this.#tokens.map((token) => token.slice(0, TELLING_LENGTH))];
    this.#pattern = new RegExp(signs.map(literal).join("|"), "g");
    this.#probe = new RegExp(signs.map((sign) => literal(escaped(sign))).join("|"));
  }

  /** For good: in a result, a message or a log. */
  redact<T>(value: T): T {
    return this.#replace(value, () => REDACTED);
  }

  /** For storage. `reveal` undoes it, given the same secrets and the same unguessable mark. */
  conceal<T>(value: T, mark: string): T {
    return this.#replace(value, (found, isNumber) => {
      const index = this.#forms.findIndex((form) => form.startsWith(found));
      return `<${mark}:${index}:${found.length}>${isNumber ? mark : ""}`;
    });
  }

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
    if (!this.#probe?.test(JSON.stringify(value) ?? "")) return value;
    let isChanged = false;
    const replace: Replacement = (found, isNumber) => {
      isChanged = true;
      return replacement(found, isNumber);
    };
    const unlessPlain = (found: string) => (PLAIN_WORD.test(found) ? found : replace(found));
    const walk = (item: unknown, field: string): unknown => {
      if (typeof item === "number") return this.#forms.includes(String(item)) ? replace(String(item), true) : item;
      if (typeof item === "string")
        return this.#hide(item, OWN_FIELD.test(field) && !item.includes(" ") ? unlessPlain : replace);
      if (Array.isArray(item)) return item.map((inner) => walk(inner, field));
      if (!isObject(item)) return item;
      return Object.fromEntries(
        Object.entries(item).map(([key, inner]) => [this.#hide(key, unlessPlain), walk(inner, key)]),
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

  /** A whole form, or a token's start and as much more of it as follows. */
  #secretAt(text: string, at: number): string | undefined {
    const starts = this.#tokens.map((token) => sharedStart(token, text, at));
    const whole = this.#forms.find((form) => text.startsWith(form, at)) ?? [];
    return starts
      .filter((start) => start.length >= TELLING_LENGTH)
      .concat(whole)
      .sort((a, b) => b.length - a.length)[0];
  }
}
