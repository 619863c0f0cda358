import { PLAIN_WORD } from "../../util/secrets.ts";

/** Matches the name of a variable, header or parameter that probably holds a secret. */
export const SECRET_NAME = /KEY|(?<!MAX\w*)TOKEN|SECRET|PASS|CREDENTIAL|AUTH|COOKIE|WEBHOOK|DSN/i;
/** When only its name suggests a secret, a shorter value is taken for a setting, as in `AUTH_MODE: disabled`. */
export const MIN_LIKELY_SECRET = 12;
export const AUTH_SCHEME = /^(Bearer|Basic|Token) +/i;

const SIGNING_PARAMETER = /^(code|sig|signature|jwt)$/i;
const PARAMETER = /[?&]([\w.-]+)=([^&#\s]+)/g;
/** Matches a long run of letters and digits, or a UUID, but no word, version or model name. */
const RANDOM_ID = /(?=[a-z]{0,15}\d)[a-z\d]{16}|[\da-f]{8}(-[\da-f]{4}){3}/i;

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

const rawAndDecoded = (text: string) => [text, decoded(text)];

/** Returns a URL's password, and the values of its parameters that are named like secrets. */
export function credentialsInUrl(text: string): string[] {
  const keys = [...text.matchAll(PARAMETER)].flatMap(([, name = "", value = ""]) =>
    isSecretParameter(name) && value.length >= MIN_LIKELY_SECRET ? value : [],
  );
  return [URL.parse(text)?.password || [], keys].flat().flatMap(rawAndDecoded);
}

/** Returns a secret and its parts that may be echoed alone: a header's token, one cookie, or a key in a URL. */
export function withParts(secret: string): string[] {
  const whole = secret.trim();
  const url = /^\w+:\/\//.test(whole) && URL.parse(whole);
  const pieces = url
    ? [url.username, ...url.pathname.split("/"), ...url.searchParams.values()]
    : [...whole.matchAll(/(?:^|;\s*)[\w.-]+=([^;\s]+)/g)].map(([, value = ""]) => value);
  const keys = pieces.filter((piece) =>
    url ? RANDOM_ID.test(piece) : piece.length >= MIN_LIKELY_SECRET && /\d/.test(piece),
  );
  const token = whole.replace(AUTH_SCHEME, "");
  return [whole, PLAIN_WORD.test(token) ? whole : token, ...credentialsInUrl(whole), ...keys.flatMap(rawAndDecoded)];
}
