import * as z from "zod";
import { AnswerTooLarge, DeadlineExceeded, retryAfterMs, shownUrl } from "../net/http.ts";
import type { Io } from "../net/io.ts";
import { Fault, type FaultTraits } from "../types/fault.ts";
import { asList, asText, isObject, type Json, tryParseJson } from "../util/json.ts";
import { type AudioRole, isAudioRole, type ModelConfig, OPENAI_BASE_URL } from "./config.ts";

export type ModelRole = "agent" | "judge" | "simulator" | AudioRole;

/** A model's config and the role that it is called in. An error message needs the role to name the right setting. */
export interface ModelInRole {
  config: ModelConfig;
  role: ModelRole;
}

/** A response with a status other than 2xx, with its body already read. */
export class HttpStatusError extends Error {
  readonly response: Response;
  readonly text: string;

  constructor(response: Response, text: string) {
    super(`status ${response.status}`);
    this.response = response;
    this.text = text;
  }
}

/** A fault for an error that the provider's API reported, by its status or in its body. */
export class ApiErrorFault extends Fault {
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

const QUOTA_SPENT = /insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_exceeded|billing_/;
const BAD_KEY = /invalid_api_key|authentication_error|API key not valid|valid API key|API key expired/i;
const NO_MODEL = /model_not_found|DeploymentNotFound|invalid model|not a valid model/i;

/** Turns whatever a request to a model threw into a `Fault` of the provider. */
export function toProviderFault(model: ModelInRole, error: unknown, io: Io): Fault {
  if (error instanceof Fault) return error;
  if (error instanceof HttpStatusError)
    return apiErrorFault(model, error.response, tryParseJson(error.text) ?? error.text, io.now());
  if (error instanceof DeadlineExceeded) {
    const limit = `${model.config.timeout_seconds} s (${settingName(model, "timeout_seconds")})`;
    return providerFault(model, `did not answer within ${limit}.`, { transient: true, timedOut: true });
  }
  if (error instanceof AnswerTooLarge) return providerFault(model, `could not be read: ${error.message}.`);
  if (error instanceof z.ZodError) {
    const issues = error.issues.map(({ path, message }) => `${z.core.toDotPath(path) || "answer"}: ${message}`);
    return providerFault(model, `sent an answer that is not in the form of OpenAI's API (${issues.join("; ")}).`);
  }
  // Each host has errors of its own for a connection that breaks in the middle of a body.
  const cause = error instanceof Error ? error.message : String(error);
  return providerFault(model, `could not be reached, or the connection broke: ${cause}`, { transient: true });
}

/** A fault whose message names the model, and then says `what` it did. */
export function providerFault(model: ModelInRole, what: string, traits?: FaultTraits): Fault {
  return new Fault("provider", `${describeModel(model)} ${what}`, traits);
}

function describeModel({ config, role }: ModelInRole): string {
  const whose = isAudioRole(role) ? role : `${role}'s`;
  return `The ${whose} model (${config.model} at ${shownUrl(config.base_url ?? OPENAI_BASE_URL)})`;
}

/** How a message refers to one key of the model's config. */
export function settingName({ role }: ModelInRole, key: string): string {
  return role === "agent" ? `the agent's \`${key}\`` : `\`models.${role}.${key}\``;
}

/** The error that an answer or a stream event holds, if any. Gemini wraps its errors in a list. */
export function errorIn(body: Json | undefined): Json | undefined {
  const [first] = asList(body);
  if (!isObject(first)) return undefined;
  if (first.type === "response.failed") return errorIn(first.response) ?? "the response failed";
  return first.error || (first.type === "error" || first.object === "error" ? first : undefined);
}

/** Builds the fault for an error that the API reported, with advice on what to check and whether to retry. */
export function apiErrorFault(model: ModelInRole, response: Response, body: Json, now: number): ApiErrorFault {
  const error = parseApiError(response, errorIn(body) ?? body);
  const { traits, advice } = classify(model, error);
  if (traits.transient) traits.retryAfterMs = retryAfterMs(response.headers, now);
  if (response.headers.get("x-should-retry") === "false") traits.transient = false;
  const answered = `answered ${response.ok ? "with an error" : response.status}`;
  // The advice comes first, since a long message is clipped at its end.
  const message = [`${describeModel(model)} ${answered}.`, advice, error.message && `It said: ${error.message}`];
  return new ApiErrorFault(message.filter(Boolean).join(" "), traits, error);
}

function parseApiError(response: Response, error: Json): ApiError {
  const { message = asText(error).trim(), type, code } = errorFields.parse(error);
  const codes = `${type} ${code}`;
  return { status: response.ok ? impliedStatus(code, codes) : response.status, message, codes };
}

/** Infers the status of an error that came with status 200, or in the middle of a stream. */
function impliedStatus(code: unknown, codes: string): number {
  if (Number(code) >= 400 && Number(code) < 600) return Number(code);
  if (/rate_limit|slow_down/.test(codes)) return 429;
  if (/overloaded/.test(codes)) return 503;
  return /invalid_|context_length/.test(codes) ? 400 : 500;
}

function isFlagged({ status, message }: ApiError): boolean {
  return (status === 400 || status === 403) && /\bwas flagged\b/.test(message);
}

function classify(model: ModelInRole, error: ApiError): { traits: FaultTraits; advice?: string } {
  const { status, codes, message } = error;
  const key = `${settingName(model, "api_key")} (by default OPENAI_API_KEY)`;
  const baseUrl = `${settingName(model, "base_url")} (by default OPENAI_BASE_URL)`;
  const endRun = (advice: string) => ({ traits: { endsRun: true }, advice });
  const mentions = (pattern: RegExp) => pattern.test(codes) || (status === 400 && pattern.test(message));

  if (status === 402 || QUOTA_SPENT.test(codes) || mentions(/credit balance is too low/)) {
    return endRun(`The quota is spent: check the billing of the account behind ${key}.`);
  }
  if (status === 401 || mentions(BAD_KEY))
    return endRun(`${model.config.api_key ? "Check" : "No key was sent: set"} ${key}.`);
  if (mentions(NO_MODEL)) return endRun(`Check ${settingName(model, "model")}.`);
  if (status === 403 && !isFlagged(error)) return endRun(`Check that ${key} may use this model, from this region.`);
  if (status === 404 && isAudioRole(model.role)) return endRun(`Check ${settingName(model, "model")} and ${baseUrl}.`);
  if (status === 404)
    return endRun(`Check ${settingName(model, "model")}, ${settingName(model, "api")} and ${baseUrl}.`);
  if (status < 400) return endRun(`Redirects are not followed: check ${baseUrl}.`);
  if (status === 429 || status === 503 || status === 529) return { traits: { transient: true, throttled: true } };
  return { traits: status === 408 || status === 409 || status >= 500 ? { transient: true } : {} };
}
