import { YamlScalar } from "../../util/field-schemas.ts";
import { own } from "../../util/json.ts";
import { PLAIN_WORD } from "../../util/secrets.ts";
import type { Located } from "../yaml/located.ts";
import type { Problems } from "../yaml/problems.ts";
import { credentialsInUrl, isSecretParameter, SECRET_NAME, withParts } from "./credentials.ts";

export const REFERENCE = /\$(\$?)\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

const CREDENTIAL_PLACE = /^(api_key|auth_token)$/;
const SENT_PLACE = /^(headers|query|request|parameters|env)$/;

/** A `credential` is taken for one. What is only `sent` to the agent may be one, and may as well choose its model. */
type Place = "credential" | "sent" | undefined;

export function holdsReference(value: unknown): boolean {
  return typeof value === "string" && value.search(REFERENCE) >= 0;
}

/** The environment as the config file reads it. It remembers what was read, which is all that a run is sent. */
export class Variables {
  readonly used: Record<string, string> = {};
  /** The values to hide. */
  readonly secrets = new Set<string>();
  /** The names, set or not, of those that give access and so say nothing of what is tested. */
  readonly credentials = new Set<string>();
  readonly #environment: Record<string, string | undefined>;

  constructor(environment: Record<string, string | undefined>) {
    this.#environment = environment;
  }

  /** An empty value is an unset one, since that is what a fork's workflow gets for a secret. */
  read(name: string, place?: Place): string | undefined {
    if (place === "credential" || SECRET_NAME.test(name)) this.credentials.add(name);
    const value = own(this.#environment, name) || undefined;
    if (value === undefined) return undefined;
    this.used[name] = value;
    const url = URL.parse(value);
    if (url && credentialsInUrl(value).length > 0) this.credentials.add(name);
    if (this.credentials.has(name) || url?.search || (place && !PLAIN_WORD.test(value.trim())))
      for (const part of withParts(value)) this.secrets.add(part);
    return value;
  }

  /** Replaces `${NAME}` and `${NAME:-default}`. An unset name stays as typed, and is reported if `problems` is given. */
  expand(data: Located, problems: Problems | undefined): Located {
    const places = new Map<number, Place>();
    markPlaces(data, places);
    return data.mapStrings((text, where) => {
      if (!holdsReference(text)) return text;
      const expanded = text.replace(
        REFERENCE,
        (typed, escaped: string, name: string, fallback: string | undefined, at: number) => {
          if (escaped) return typed.slice(1);
          const place = places.get(where.position.offset);
          const value = this.read(name, place === "credential" ? place : (placeInUrl(text, at) ?? place)) ?? fallback;
          if (value === undefined) problems?.add({ ...where.span, ...unsetVariable(name) });
          return value ?? typed;
        },
      );
      const { quoted } = where.position;
      if (/^(true|false)$/.test(expanded)) return new YamlScalar(expanded === "true", expanded, quoted);
      return /^-?(0|[1-9]\d{0,14})(\.\d+)?$/.test(expanded)
        ? new YamlScalar(Number(expanded), expanded, quoted)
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

/** For a reference that stands in a URL's query, or before the "@" of its user and password. */
function placeInUrl(text: string, at: number): Place {
  const before = text.slice(0, at).replace(REFERENCE, "x");
  if (/:\/\/[^/]*$/.test(before) && /^[^/]*@/.test(text.slice(at))) return "credential";
  if (!/^\S*\?\S*=$/.test(before)) return undefined;
  return isSecretParameter(before.slice(0, -1).split(/[?&]/).at(-1) ?? "") ? "credential" : "sent";
}

function markPlaces(data: Located, places: Map<number, Place>, place?: Place): void {
  if (place) places.set(data.position.offset, place);
  for (const item of data.items()) markPlaces(item, places, place);
  for (const [key, item] of data.entries()) {
    const isCredential = CREDENTIAL_PLACE.test(key) || (place && SECRET_NAME.test(key));
    markPlaces(item, places, isCredential ? "credential" : (place ?? (SENT_PLACE.test(key) ? "sent" : undefined)));
  }
}
