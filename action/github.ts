import { setTimeout as sleep } from "node:timers/promises";
import { info } from "@actions/core";
import { getOctokit } from "@actions/github";
import { retry } from "@octokit/plugin-retry";
import { throttling } from "@octokit/plugin-throttling";
import Bottleneck from "bottleneck";
import * as z from "zod";
import { serviceTransport } from "../client/local-io.ts";
import type { HttpRequest } from "../core/net/io.ts";

export type GitHub = ReturnType<typeof getOctokit>;

const REQUEST_TIMEOUT_MS = 20_000;
const LONGEST_WAIT_SECONDS = 120;
const RETRIES = 2;

/** Creates a client for GitHub's API that retries, and waits out short rate limits. */
export function connect(token: string): GitHub {
  // The plugin spaces writes seconds apart. We make a handful, and a cancelled job has only 7.5 s for them.
  const unspaced = new Bottleneck.Group({ maxConcurrent: 1 });
  const options = {
    request: { fetch: sendToGitHub },
    // 429 is left to the throttling plugin, which knows how long GitHub asked us to wait.
    retry: { retries: RETRIES, doNotRetry: [400, 401, 403, 404, 410, 422, 429, 451] },
    throttle: { write: unspaced, notifications: unspaced, onRateLimit: shouldWait, onSecondaryRateLimit: shouldWait },
  };
  return getOctokit(token, options, retry, throttling);
}

async function sendToGitHub(url: string, { method, headers, body }: HttpRequest): Promise<Response> {
  const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
  const response = await serviceTransport.fetch(url, {
    method,
    headers: { "accept-encoding": "gzip", ...headers },
    body,
    signal,
  });
  // Octokit reads `url` when it pages through results, and a constructed `Response` has none.
  return Object.defineProperty(response, "url", { value: url });
}

function shouldWait(seconds: number, _request: unknown, _github: unknown, retries: number): boolean {
  if (seconds > LONGEST_WAIT_SECONDS || retries >= RETRIES) return false;
  info(`GitHub's rate limit was reached. Waiting ${seconds} s.`);
  return true;
}

/**
 * Makes a write that must not happen twice. GitHub may have applied a request that it answered with a 5xx,
 * so `findApplied` is asked before each repeat.
 */
export async function writeOnce<T>(
  write: (withoutRetries: { request: { retries: 0 } }) => Promise<T>,
  findApplied: () => Promise<T | undefined>,
): Promise<T> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await write({ request: { retries: 0 } });
    } catch (error) {
      if ((statusOf(error) ?? 0) < 500) throw error;
      await sleep(1000 * (attempt + 1));
      const applied = await findApplied();
      if (applied !== undefined) return applied;
      if (attempt === RETRIES) throw error;
    }
  }
}

/** The HTTP status of an error from Octokit, which reports a network failure as a 500. */
export function statusOf(error: unknown): number | undefined {
  return z.object({ status: z.number() }).safeParse(error).data?.status;
}

/** Says why a request to GitHub failed, and names the missing permission if that is the cause. */
export function explainGitHubError(error: unknown, permission: string, isFork: boolean): string {
  const status = statusOf(error);
  const cause = error instanceof Error ? error.message : String(error);
  const isForbidden = (status === 403 || status === 404) && !/rate limit|locked/i.test(cause);
  if (!isForbidden) return `the request to GitHub failed${status ? ` with ${status}` : ""} (${cause})`;
  const remedy = isFork ? "which GitHub never grants to a fork" : "which the workflow can grant under `permissions`";
  return `the token lacks \`${permission}\`, ${remedy}`;
}
