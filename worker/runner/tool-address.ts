import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { timingSafeEqual } from "hono/utils/buffer";
import type { Plan } from "../../core/play/plan.ts";
import { callsModel } from "../../core/play/plan.ts";

export const TRIALS_PATH = "/v1/trials";
const HALF = 32;

/** By agent, what its trials' URLs begin with. An agent that is not here gets none. */
export type ToolOrigins = Record<string, string>;

export function agentsWithOwnTools(plan: Plan) {
  return Object.entries(plan.agents).filter(([, { config }]) => !callsModel(config));
}

export function sameOriginForAll(plan: Plan, origin: string): ToolOrigins {
  return Object.fromEntries(agentsWithOwnTools(plan).map(([name]) => [name, origin]));
}

function signed(secretKey: string, runId: string, runner: string, nonce: string): string {
  const message = JSON.stringify(["trial tools", runId, runner, nonce]);
  return nonce + bytesToHex(hmac(sha256, utf8ToBytes(secretKey), utf8ToBytes(message))).slice(0, HALF);
}

/** Half random and half signature, so that a guess is turned away before any object is asked. */
export function newToken(secretKey: string, runId: string, runner: number): string {
  return signed(secretKey, runId, String(runner), bytesToHex(crypto.getRandomValues(new Uint8Array(HALF / 2))));
}

export function isGenuine(token: string, secretKey: string, runId: string, runner: string): Promise<boolean> {
  return timingSafeEqual(token, signed(secretKey, runId, runner, token.slice(0, HALF)));
}
