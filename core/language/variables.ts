import { own } from "../json.ts";
import type { Located } from "./located.ts";
import { Spelled } from "./primitives.ts";
import type { Problems } from "./problems.ts";

const REFERENCE = /\$(\$?)\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;
export const SECRET_NAME = /KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH|COOKIE|WEBHOOK|DSN/i;
const SECRET_PLACE = /^(api_key|auth_token|headers|query|request|parameters|env)$/;

export function holdsReference(value: unknown): boolean {
  return typeof value === "string" && value.search(REFERENCE) >= 0;
}

/** The environment as the config file reads it. It remembers what was read, which is all that a run is sent. */
export class Variables {
  readonly used: Record<string, string> = {};
  readonly secrets = new Set<string>();
  readonly #environment: Record<string, string | undefined>;

  constructor(environment: Record<string, string | undefined>) {
    this.#environment = environment;
  }

  /** An empty value is an unset one, since that is what a fork's workflow gets for a secret. */
  read(name: string, inSecretPlace = false): string | undefined {
    const value = own(this.#environment, name) || undefined;
    if (value === undefined) return undefined;
    this.used[name] = value;
    const url = URL.parse(value);
    const hasCredentials = url !== null && (url.password !== "" || url.search !== "");
    if (inSecretPlace || hasCredentials || SECRET_NAME.test(name)) this.secrets.add(value.trim());
    if (url?.password) this.secrets.add(url.password);
    return value;
  }

  /** Replaces `${NAME}` and `${NAME:-default}`. An unset name stays as typed, and is reported if `problems` is given. */
  expand(data: Located, problems: Problems | undefined): Located {
    const secretOffsets = new Set<number>();
    markSecretPlaces(data, secretOffsets);
    return data.mapStrings((text, where) => {
      if (!holdsReference(text)) return text;
      const expanded = text.replace(
        REFERENCE,
        (typed, escaped: string, name: string, fallback: string | undefined, at: number) => {
          if (escaped) return typed.slice(1);
          const value =
            this.read(name, secretOffsets.has(where.position.offset) || isInCredentials(text, at)) ?? fallback;
          if (value === undefined) problems?.add({ ...where.span, ...unsetVariable(name) });
          return value ?? typed;
        },
      );
      const { quoted } = where.position;
      if (/^(true|false)$/.test(expanded)) return new Spelled(expanded === "true", expanded, quoted);
      return /^-?(0|[1-9]\d{0,14})(\.\d+)?$/.test(expanded)
        ? new Spelled(Number(expanded), expanded, quoted)
        : expanded;
    });
  }
}

export function unsetVariable(name: string) {
  return {
    message: `the environment variable ${name} is not set`,
    hint: "set it, or put it in a .env file beside the config",
    missing_variable: name,
  };
}

/** Whether a reference stands in a URL's query, or before the "@" of its user and password. */
function isInCredentials(text: string, at: number): boolean {
  const before = text.slice(0, at).replace(REFERENCE, "x");
  return /^\S*\?\S*=$/.test(before) || (/:\/\/[^/]*$/.test(before) && /^[^/]*@/.test(text.slice(at)));
}

function markSecretPlaces(data: Located, offsets: Set<number>, inside = false): void {
  if (inside) offsets.add(data.position.offset);
  for (const item of data.items()) markSecretPlaces(item, offsets, inside);
  for (const [key, item] of data.entries()) markSecretPlaces(item, offsets, inside || SECRET_PLACE.test(key));
}
