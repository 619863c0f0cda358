import { getIDToken } from "@actions/core";
import { ClientError } from "../client/client-error.ts";

/** GitHub's tokens last about five minutes, and it promises no lifetime. */
const REUSE_MS = 60_000;

/** False on a fork's pull request, and in a workflow without `id-token: write`. */
export function hasOidc(): boolean {
  return Boolean(process.env.ACTIONS_ID_TOKEN_REQUEST_URL && process.env.ACTIONS_ID_TOKEN_REQUEST_TOKEN);
}

/** Gives the job's OIDC token for a Worker, and a new one whenever the last has grown old. */
export function oidcTokens(apiUrl: string): () => Promise<string> {
  let last: { token: string; askedAt: number } | undefined;
  return async () => {
    if (last && Date.now() - last.askedAt < REUSE_MS) return last.token;
    const askedAt = Date.now();
    const token = await getIDToken(new URL(apiUrl).origin).catch((error: Error) => {
      throw new ClientError(`GitHub gave the job no OIDC token. ${error.message.replace(/\s+/g, " ").trim()}`);
    });
    last = { token, askedAt };
    return token;
  };
}
