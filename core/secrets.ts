import { mapStrings } from "./json.ts";
import { SHORTEST_SECRET } from "./limits.ts";

const REDACTED = "***";
/** A key or token, as opposed to a URL or a phrase, whose start may well be public. */
const TOKEN = /^[\w.~+/=-]{24,}$/;
/** How much of a token's start gives it away in a message that was cut short. */
const TELLING_LENGTH = 16;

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

/** Matches a token's start, and as much more of it as follows. */
function startOf(token: string): string {
  const rest = [...token.slice(TELLING_LENGTH, 256)].map(literal);
  return `${literal(token.slice(0, TELLING_LENGTH))}${rest.map((next) => `(?:${next}`).join("")}${")?".repeat(rest.length)}`;
}

export class Secrets {
  readonly #forms: string[];
  readonly #pattern: RegExp | undefined;
  /** Finds in JSON text whatever `#pattern` would find in its strings, so that most values need no copy. */
  readonly #probe: RegExp | undefined;

  constructor(values: string[]) {
    const secrets = values.filter((value) => value.length >= SHORTEST_SECRET);
    const tokens = secrets.filter((secret) => TOKEN.test(secret));
    this.#forms = [...new Set(secrets.flatMap(formsOf))].sort((a, b) => b.length - a.length);
    if (secrets.length === 0) return;
    this.#pattern = new RegExp([...this.#forms.map(literal), ...tokens.map(startOf)].join("|"), "g");
    const signs = [...this.#forms, ...tokens.map((token) => token.slice(0, TELLING_LENGTH))];
    this.#probe = new RegExp(signs.map((sign) => literal(escaped(sign))).join("|"));
  }

  /** For good: in a result, a message or a log. */
  redact<T>(value: T): T {
    return this.#replace(value, () => REDACTED);
  }

  /** For storage. `reveal` undoes it, given the same secrets and the same unguessable mark. */
  conceal<T>(value: T, mark: string): T {
    return this.#replace(
      value,
      (found) => `<${mark}:${this.#forms.findIndex((form) => form.startsWith(found))}:${found.length}>`,
    );
  }

  reveal<T>(value: T, mark: string): T {
    if (!this.#pattern || !JSON.stringify(value).includes(mark)) return value;
    const marks = new RegExp(`<${mark}:(\\d+):(\\d+)>`, "g");
    const restore = (text: string) =>
      text.replace(marks, (_, index, length) => this.#forms[Number(index)]?.slice(0, Number(length)) ?? REDACTED);
    return mapStrings(value, restore, restore);
  }

  #replace<T>(value: T, replacement: (found: string) => string): T {
    const pattern = this.#pattern;
    if (!pattern || !this.#probe?.test(JSON.stringify(value) ?? "")) return value;
    const hide = (text: string) => text.replace(pattern, replacement);
    return mapStrings(value, hide, hide);
  }
}
