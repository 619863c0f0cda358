import type { Located } from "./located.ts";
import { holdsReference, SECRET_NAME } from "./variables.ts";

const CREDENTIAL_KEY = /^(api_key|auth_token|authorization)$/i;
const NAMED_VALUES = /^(headers|query|parameters|env)$/;
/** Under a name that only suggests a secret, anything shorter is likelier a setting, as in `AUTH_MODE: disabled`. */
const SHORTEST_GUESS = 12;

/** The credentials that are typed into a config, where they should have been read from the environment. */
export function writtenSecrets(data: Located, key = "", parent = ""): string[] {
  const { value } = data;
  if (typeof value !== "string") {
    return [
      ...data.items().flatMap((item) => writtenSecrets(item)),
      ...data.entries().flatMap(([name, item]) => writtenSecrets(item, name, key)),
    ];
  }
  if (holdsReference(value) || value.includes("{{")) return [];
  const isLikely = NAMED_VALUES.test(parent) && SECRET_NAME.test(key) && value.length >= SHORTEST_GUESS;
  if (isLikely || CREDENTIAL_KEY.test(key)) return [value.trim().replace(/^(Bearer|Basic|Token) +/i, "")];
  const password = URL.parse(value)?.password;
  return password ? [password] : [];
}
