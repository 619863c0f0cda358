// The environment that an agent's command gets, and the secrets in it.
import { MIN_LIKELY_SECRET } from "../../core/config/secrets/credentials.ts";
import { Variables } from "../../core/config/secrets/variables.ts";
import { PLAIN_WORD } from "../../core/util/secrets.ts";
import { agentEnvFiles, scanEnvFile } from "../project/env-file.ts";
import type { Environment } from "../types.ts";

/** Credentials that were given to Tableread, not to the code under test. */
const OWN_CREDENTIALS =
  /^(INPUT_.*|TABLEREAD_(API|TRACES)_TOKEN|TABLEREAD_SECRET_KEY|ACTIONS_RUNTIME_TOKEN|ACTIONS_ID_TOKEN_REQUEST_.*)$/;

/**
 * Adds variables to those that are inherited, which lose Tableread's own credentials. On Windows, where `Path` and
 * `PATH` are one variable, an added one replaces any other spelling.
 */
export function commandEnvironment(
  inherited: Environment,
  added: Environment = {},
  platform = process.platform,
): Environment {
  const keyOf = (name: string) => (platform === "win32" ? name.toUpperCase() : name);
  const kept = Object.entries(inherited).filter(([name]) => !OWN_CREDENTIALS.test(keyOf(name)));
  const byKey = new Map([...kept, ...Object.entries(added)].map((entry) => [keyOf(entry[0]), entry]));
  return Object.fromEntries(byKey.values());
}

/**
 * The likely secrets that a command can read, in its environment and in its folder's `.env` files. The config need not
 * name them, but a crash may print them, and its output is posted on the pull request.
 */
export function secretsWithinReach(env: Environment, cwd: string): string[] {
  return [env, ...agentEnvFiles(cwd).map(scanEnvFile)].flatMap((source) => {
    const variables = new Variables(source);
    for (const name of Object.keys(source)) variables.read(name);
    return [...variables.secrets].filter((value) => value.length >= MIN_LIKELY_SECRET || !PLAIN_WORD.test(value));
  });
}
