import * as z from "zod";
import { retryAfterMs, shownUrl } from "../net/http.ts";
import type { HttpResponse } from "../net/io.ts";
import { Fault, type FaultTraits } from "../types/fault.ts";
import { asList, asText, isObject, type Json } from "../util/json.ts";
import { type AudioRole, isAudioRole, type ModelConfig, OPENAI_BASE_URL } from "./config.ts";

export type ModelRole = "agent" | "judge" | "simulator" | AudioRole;

/** A request's model, and whom it plays: a message must say whose settings to look at. */
export interface Callee {
  config: ModelConfig;
  role: ModelRole;
}

/** The API said no, with a status or with an error in its body. */
export class Rejection extends Fault {
  readonly status: number;
  readonly reason: string;
  /** A content filter stopped the request. */
  readonly filtered: boolean;

  constructor(message: string, traits: FaultTraits, error: ApiError) {
    super("provider", message, traits);
    this.status = error.status;
    this.reason = error.message;
    this.filtered = /content_filter|content_policy_violation/.test(error.codes) || isFlagged(error);
  }
}

interface ApiError {
  status: number;
  message: string;
  /** The error's `type` and `code`: servers differ on which holds what. */
  codes: string;
}

const lenientText = z.string().optional().catch(undefined);
const errorFields = z.object({ message: lenientText, type: lenientText, code: z.unknown().optional() }).catch({});

const SPENT = /insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_exceeded|billing_/;
const BAD_KEY = /invalid_api_key|authentication_error|API key not valid|valid API key|API key expired/i;
const NO_MODEL = /model_not_found|DeploymentNotFound|invalid model|not a valid model/i;

export function providerFault(callee: Callee, what: string, traits?: FaultTraits): Fault {
  return new Fault("provider", `${subject(callee)} ${what}`, traits);
}

function subject({ config, role }: Callee): string {
  const whose = isAudioRole(role) ? role : `${role}'s`;
  return `The ${whose} model (${config.model} at ${shownUrl(config.base_url ?? OPENAI_BASE_URL)})`;
}

export function setting({ role }: Callee, key: string): string {
  return role === "agent" ? `the agent's \`${key}\`` : `\`models.${role}.${key}\``;
}

/** The error that an answer or a stream event holds, if any. Gemini wraps its errors in a list. */
export function errorIn(body: Json | undefined): Json | undefined {
  const [first] = asList(body);
  if (!isObject(first)) return undefined;
  if (first.type === "response.failed") return errorIn(first.response) ?? "the response failed";
  return first.error || (first.type === "error" || first.object === "error" ? first : undefined);
}

export function rejection(callee: Callee, response: HttpResponse, body: Json, now: number): Rejection {
  const error = describe(response, errorIn(body) ?? body);
  const { traits, advice } = classify(callee, error);
  if (traits.transient) traits.retryAfterMs = retryAfterMs(response.headers, now);
  if (response.headers.get("x-should-retry") === "false") traits.transient = false;
  const answered = `answered ${response.ok ? "with an error" : response.status}`;
  // The advice comes first, since a long message is clipped at its end.
  const message = [`${subject(callee)} ${answered}.`, advice, error.message && `It said: ${error.message}`];
  return new Rejection(message.filter(Boolean).join(" "), traits, error);
}

function describe(response: HttpResponse, error: Json): ApiError {
  const { message = asText(error).trim(), type, code } = errorFields.parse(error);
  const codes = `${type} ${code}`;
  return { status: response.ok ? impliedStatus(code, codes) : response.status, message, codes };
}

/** For an error that came with status 200, or in the middle of a stream. */
function impliedStatus(code: unknown, codes: string): number {
  if (Number(code) >= 400 && Number(code) < 600) return Number(code);
  if (/rate_limit|slow_down/.test(codes)) return 429;
  if (/overloaded/.test(codes)) return 503;
  return /invalid_|context_length/.test(codes) ? 400 : 500;
}

function isFlagged({ status, message }: ApiError): boolean {
  return (status === 400 || status === 403) && /\bwas flagged\b/.test(message);
}

function classify(callee: Callee, error: ApiError): { traits: FaultTraits; advice?: string } {
  const { status, codes, message } = error;
  const key = `${setting(callee, "api_key")} (by default OPENAI_API_KEY)`;
  const baseUrl = `${setting(callee, "base_url")} (by default OPENAI_BASE_URL)`;
  const endRun = (advice: string) => ({ traits: { endsRun: true }, advice });
  const says = (pattern: RegExp) => pattern.test(codes) || (status === 400 && pattern.test(message));

  if (status === 402 || SPENT.test(codes) || says(/credit balance is too low/)) {
    return endRun(`The quota is spent: check the billing of the account behind ${key}.`);
  }
  if (status === 401 || says(BAD_KEY))
    return endRun(`${callee.config.api_key ? "Check" : "No key was sent: set"} ${key}.`);
  if (says(NO_MODEL)) return endRun(`Check ${setting(callee, "model")}.`);
  if (status === 403 && !isFlagged(error)) return endRun(`Check that ${key} may use this model, from this region.`);
  if (status === 404 && isAudioRole(callee.role)) return endRun(`Check ${setting(callee, "model")} and ${baseUrl}.`);
  if (status === 404) return endRun(`Check ${setting(callee, "model")}, ${setting(callee, "api")} and ${baseUrl}.`);
  if (status < 400) return endRun(`Redirects are not followed: check ${baseUrl}.`);
  if (status === 429 || status === 503 || status === 529) return { traits: { transient: true, throttled: true } };
  return { traits: status === 408 || status === 409 || status >= 500 ? { transient: true } : {} };
}
