import type { Located } from "../yaml/located.ts";
import { credentialsInUrl, SCHEME, SECRET_NAME, SHORTEST_GUESS, withParts } from "./credentials.ts";
import { REFERENCE } from "./variables.ts";

const CREDENTIAL_KEY = /^(api_key|auth_token|authorization)$/i;
const NAMED_VALUES = /^(headers|query|parameters|env)$/;
/** Stands for a variable or a template, and is left as it is when a URL is parsed. */
const GAP = "~gap~";

/** The credentials that are typed into a config, where they should have been read from the environment. */
export function writtenSecrets(data: Located, key = "", parent = ""): string[] {
  const { value } = data;
  if (typeof value !== "string") {
    return [
      ...data.items().flatMap((item) => writtenSecrets(item)),
      ...data.entries().flatMap(([name, item]) => writtenSecrets(item, name, key)),
    ];
  }
  const isSecretKey = NAMED_VALUES.test(parent) && SECRET_NAME.test(key);
  const secretsIn = (text: string, isLikely: boolean) => {
    const isSecret = CREDENTIAL_KEY.test(key) || (isLikely && text.length >= SHORTEST_GUESS);
    if (isSecret && !text.includes(GAP)) return withParts(text.trim().replace(SCHEME, ""));
    return credentialsInUrl(text).filter((found) => !found.includes(GAP));
  };
  const defaults = [...value.matchAll(REFERENCE)].flatMap(([, escaped, name = "", fallback]) =>
    fallback && !escaped ? secretsIn(fallback, isSecretKey || SECRET_NAME.test(name)) : [],
  );
  return [...defaults, ...secretsIn(value.replace(REFERENCE, GAP).replaceAll("{{", GAP), isSecretKey)];
}
