import { mapStrings } from "./json.ts";
import { SHORTEST_SECRET } from "./limits.ts";

const REDACTED = "***";

/** The forms in which a secret comes back: as it is, in a URL, inside JSON text, and in base64. */
function formsOf(secret: string): string[] {
  const base64 = /^[\0-\xff]*$/.test(secret) ? btoa(secret).replace(/=+$/, "") : secret;
  return [secret, encodeURIComponent(secret.toWellFormed()), JSON.stringify(secret).slice(1, -1), base64];
}

export class Secrets {
  readonly #forms: string[];
  readonly #pattern: RegExp | undefined;
  readonly #inJson: string[];

  constructor(values: string[]) {
    const forms = values.filter((value) => value.length >= SHORTEST_SECRET).flatMap(formsOf);
    this.#forms = [...new Set(forms)].sort((a, b) => b.length - a.length);
    this.#inJson = this.#forms.map((form) => JSON.stringify(form).slice(1, -1));
    const escaped = this.#forms.map((form) => form.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    this.#pattern = escaped.length > 0 ? new RegExp(escaped.join("|"), "g") : undefined;
  }

  /** For good: in a result, a message or a log. */
  redact<T>(value: T): T {
    return this.#replace(value, () => REDACTED);
  }

  /** For storage. `reveal` undoes it, given the same secrets and the same unguessable mark. */
  conceal<T>(value: T, mark: string): T {
    return this.#replace(value, (form) => `<${mark}:${this.#forms.indexOf(form)}>`);
  }

  reveal<T>(value: T, mark: string): T {
    if (!this.#pattern || !JSON.stringify(value).includes(mark)) return value;
    const marks = new RegExp(`<${mark}:(\\d+)>`, "g");
    const restore = (text: string) => text.replace(marks, (_, index) => this.#forms[Number(index)] ?? REDACTED);
    return mapStrings(value, restore, restore);
  }

  #replace<T>(value: T, replacement: (form: string) => string): T {
    const pattern = this.#pattern;
    if (!pattern) return value;
    const json = JSON.stringify(value) ?? "";
    if (!this.#inJson.some((form) => json.includes(form))) return value;
    const hide = (text: string) => text.replace(pattern, replacement);
    return mapStrings(value, hide, hide);
  }
}
