import { PLAIN_WORD } from "../../util/secrets.ts";

export const SECRET_NAME = /KEY|(?<!MAX\w*)TOKEN|SECRET|PASS|CREDENTIAL|AUTH|COOKIE|WEBHOOK|DSN/i;
/** Under a name that only suggests a secret, anything shorter is likelier a setting, as in `AUTH_MODE: disabled`. */
export const SHORTEST_GUESS = 12;
export const SCHEME = /^(Bearer|Basic|Token) +/i;

const SIGNING_PARAMETER = /^(code|sig|signature|jwt)$/i;
const PARAMETER = /[?&]([\w.-]+)=([^&#\s]+)/g;
/** A long run of letters and digits, or a UUID. No word, version or model's name is one. */
const RANDOM = /(?=[a-z]{0,15}\d)[a-z\d]{16}|[\da-f]{8}(-[\da-f]{4}){3}/i;

export function isSecretParameter(name: string): boolean {
  return SECRET_NAME.test(name) || SIGNING_PARAMETER.test(name);
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

const bothSpellings = (text: string) => [text, decoded(text)];

/** A URL's password, and the values of its parameters that are named like secrets. */
export function credentialsInUrl(text: string): string[] {
  const keys = [...text.matchAll(PARAMETER)].flatMap(([, name = "", value = ""]) =>
    isSecretParameter(name) && value.length >= SHORTEST_GUESS ? value : [],
  );
  return [URL.parse(text)?.password || [], keys].flat().flatMap(bothSpellings);
}

/** A secret, and the parts of it that come back alone: a header's token, one cookie, a key in a URL. */
export function withParts(secret: string): string[] {
  const whole = secret.trim();
  const url = /^\w+:\/\//.test(whole) && URL.parse(whole);
  const pieces = url
    ? [url.username, ...url.pathname.split("/"), ...url.searchParams.values()]
    : [...whole.matchAll(/(?:^|;\s*)[\w.-]+=([^;\s]+)/g)].map(([, value = ""]) => value);
  const keys = pieces.filter((piece) =>
    url ? RANDOM.test(piece) : piece.length >= SHORTEST_GUESS && /\d/.test(piece),
  );
  const token = whole.replace(SCHEME, "");
  return [whole, PLAIN_WORD.test(token) ? whole : token, ...credentialsInUrl(whole), ...keys.flatMap(bothSpellings)];
}
