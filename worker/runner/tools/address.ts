import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { timingSafeEqual } from "hono/utils/buffer";
import type { Plan } from "../../../core/play/plan.ts";
import { isPromptAgent } from "../../../core/play/plan.ts";

export const TRIALS_PATH = "/v1/trials";
const HALF = 32;

/** For each agent, the origin of its trials' `tools_url` and `mcp_url`. An agent that is not listed gets neither. */
export type ToolOrigins = Record<string, string>;

export function agentsWithOwnTools(plan: Plan) {
  return Object.entries(plan.agents).filter(([, { config }]) => !isPromptAgent(config));
}

export function sameOriginForAll(plan: Plan, origin: string): ToolOrigins {
  return Object.fromEntries(agentsWithOwnTools(plan).map(([name]) => [name, origin]));
}

function signed(secretKey: string, runId: string, runner: string, nonce: string): string {
  const message = JSON.stringify(["trial tools", runId, runner, nonce]);
  return nonce + bytesToHex(hmac(sha256, utf8ToBytes(secretKey), utf8ToBytes(message))).slice(0, HALF);
}

/**
 * Makes the token in a trial's URLs: half random and half signature, so that a guess is refused before any object is
 * called.
 */
export function newToken(secretKey: string, runId: string, runner: number): string {
  return signed(secretKey, runId, String(runner), bytesToHex(crypto.getRandomValues(new Uint8Array(HALF / 2))));
}

/** Whether `newToken` made this token for this Runner. */
export function isGenuine(token: string, secretKey: string, runId: string, runner: string): Promise<boolean> {
  return timingSafeEqual(token, signed(secretKey, runId, runner, token.slice(0, HALF)));
}
