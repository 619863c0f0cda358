import { setTimeout as sleep } from "node:timers/promises";
import { setSecret } from "@actions/core";
import * as z from "zod";
import { serviceTransport } from "../client/local-io.ts";
import { ClientError } from "../client/types.ts";
import { tryParseJson } from "../core/util/json.ts";

/** How long a token is reused. GitHub's tokens last about five minutes, but it promises no lifetime. */
const REUSE_MS = 60_000;
const REQUEST_TIMEOUT_MS = 60_000;
const RETRYABLE_STATUSES = [502, 503, 504];
/** The waits double from 10 ms, and add up to about 10 s. */
const RETRIES = 10;

const tokenAnswer = z.object({ value: z.string().min(1) });

/** Whether the job can get an OIDC token. It cannot on a fork's pull request, or without `id-token: write`. */
export function hasOidc(): boolean {
  return Boolean(process.env.ACTIONS_ID_TOKEN_REQUEST_URL && process.env.ACTIONS_ID_TOKEN_REQUEST_TOKEN);
}

/** Returns a function that gives the job's OIDC token for a Worker, and renews it when it gets old. */
export function oidcTokens(apiUrl: string): () => Promise<string> {
  let last: { token: string; askedAt: number } | undefined;
  return async () => {
    if (last && Date.now() - last.askedAt < REUSE_MS) return last.token;
    const askedAt = Date.now();
    const token = await requestToken(new URL(apiUrl).origin).catch((error: Error) => {
      throw new ClientError(`GitHub gave the job no OIDC token: ${error.message}.`);
    });
    setSecret(token);
    last = { token, askedAt };
    return token;
  };
}

/** Does what the toolkit's `getIDToken` does, with the same proxy rules as every other request. */
async function requestToken(audience: string): Promise<string> {
  const url = `${process.env.ACTIONS_ID_TOKEN_REQUEST_URL}&audience=${encodeURIComponent(audience)}`;
  const headers = { accept: "application/json", authorization: `Bearer ${process.env.ACTIONS_ID_TOKEN_REQUEST_TOKEN}` };
  for (let retries = 0; ; retries++) {
    const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
    const response = await serviceTransport.fetch(url, { method: "GET", headers, signal });
    const token = tokenAnswer.safeParse(tryParseJson(await response.text())).data?.value;
    if (response.ok && token) return token;
    if (retries === RETRIES || !RETRYABLE_STATUSES.includes(response.status)) {
      throw new Error(`it answered HTTP ${response.status} without one`);
    }
    await sleep(10 * 2 ** retries);
  }
}
