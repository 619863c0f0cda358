// Reads a provider's errors, in every form that they come in. The model clients and the gateway both decide by this.
import * as z from "zod";
import { retryAfterMs } from "../net/http.ts";
import type { FaultTraits } from "../types/fault.ts";
import { asList, asText, isObject, type Json, type JsonObject } from "../util/json.ts";
import { endingOf } from "./finish-reason.ts";
import { rateLimitWaitMs } from "./rate-limit-wait.ts";

export type ErrorCause =
  | "quota"
  | "daily_quota"
  | "key"
  | "forbidden"
  | "model"
  | "needs_responses"
  | "not_found"
  | "redirect"
  | "rate_limit"
  | "overload"
  | "temporary"
  | "filtered"
  | "request";

export interface ApiError {
  /** The response's status, or the one that the error implies if it came with status 200. */
  status: number;
  /** What the provider said. */
  message: string;
  cause: ErrorCause;
  traits: FaultTraits;
}

const ENDS_RUN = { endsRun: true };
const TRAITS: Record<ErrorCause, FaultTraits> = {
  quota: ENDS_RUN,
  daily_quota: ENDS_RUN,
  key: ENDS_RUN,
  forbidden: ENDS_RUN,
  model: ENDS_RUN,
  needs_responses: ENDS_RUN,
  not_found: ENDS_RUN,
  redirect: ENDS_RUN,
  rate_limit: { transient: true, throttled: true },
  overload: { transient: true, throttled: true, overloaded: true },
  temporary: { transient: true },
  filtered: {},
  request: {},
};

const QUOTA_SPENT =
  /insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_exceeded|billing_|exceeded_current_quota/;
const NO_CREDIT = /credit balance is too low|insufficient (balance|credits)|credits are depleted|spending cap/i;
const DAILY_LIMIT = /per[ _-]?day|daily[ _](\w+ )?(quota|limit)/i;
const BAD_KEY = /invalid_api_key|authentication_error|API key not valid|valid API key|API key expired/i;
const NO_MODEL = /model_not_found|DeploymentNotFound|invalid model|not a valid model/i;
const NEEDS_RESPONSES = /\b(use|only (supported|available) (in|on|with|through)) \W?(the )?(\/?v1)?\/?responses\b/i;

/** The error that an answer or a stream event holds, if any. Gemini wraps its errors in a list. */
export function errorIn(body: Json | undefined): Json | undefined {
  const [first] = asList(body);
  if (!isObject(first)) return undefined;
  if (first.error) return first.error;
  if (first.type === "error" || first.object === "error") return first;
  if (first.code && first.message && !first.choices) return first;
  if (first.type === "response.failed") return errorIn(first.response) ?? "the response failed";
  if (first.status === "failed" || first.status === "cancelled") return `the response has the status ${first.status}`;
  const reason = isObject(first.incomplete_details) ? first.incomplete_details.reason : undefined;
  if (endingOf(reason) === "failure") return `the response is incomplete, for the reason ${JSON.stringify(reason)}`;
  const [choice] = asList(first.choices ?? first.candidates);
  return isObject(choice) ? errorInChoice(choice) : errorIn(first.response);
}

function errorInChoice(choice: JsonObject): Json | undefined {
  const reason = choice.finish_reason ?? choice.finishReason;
  if (choice.error || endingOf(reason) !== "failure") return choice.error || undefined;
  const detail = choice.native_finish_reason ?? choice.finishMessage ?? reason;
  return `the answer ended with the finish reason ${JSON.stringify(reason)}${detail === reason ? "" : ` (${asText(detail ?? "")})`}`;
}

const lenientText = z.string().optional().catch(undefined);
const errorFields = z
  .object({
    message: lenientText,
    type: lenientText,
    code: z.unknown().optional(),
    /** A router such as OpenRouter says only that the provider failed, and puts the provider's own words here. */
    metadata: z.object({ raw: z.unknown().optional(), provider_name: lenientText }).optional().catch(undefined),
  })
  .catch({});

/** Reads the error in a response's body, and decides what it means. */
export function readApiError({ ok, status: sent, headers }: Response, body: Json, now: number): ApiError {
  const error = errorIn(body) ?? body;
  const whole = asText(error).trim();
  const { message: own, type, code, metadata } = errorFields.parse(error);
  const raw =
    own !== undefined && metadata?.raw && `(${metadata.provider_name ?? "upstream"}: ${asText(metadata.raw as Json)})`;
  const message = [own ?? whole, raw].filter(Boolean).join(" ");
  // Servers differ on which of the two holds what.
  const codes = `${type} ${code}`;
  const status = ok ? impliedStatus(code, codes) : sent;
  const cause = causeOf(status, codes, own ?? whole, whole);
  const traits = { ...TRAITS[cause] };
  if (traits.transient) {
    const limitWait = cause === "rate_limit" ? rateLimitWaitMs(headers, whole, now) : undefined;
    traits.retryAfterMs = retryAfterMs(headers, now) ?? limitWait;
  }
  if (headers.get("x-should-retry") === "false") traits.transient = false;
  return { status, message, cause, traits };
}

/** Infers the status of an error that came with status 200, or in the middle of a stream. */
function impliedStatus(code: unknown, codes: string): number {
  if (Number(code) >= 400 && Number(code) < 600) return Number(code);
  if (/rate_?limit|slow_down|too_many_requests/i.test(codes)) return 429;
  if (/overloaded/.test(codes)) return 503;
  return /invalid_|context_length/.test(codes) ? 400 : 502;
}

/** `whole` is the error with all its details, such as which quota it was. */
function causeOf(status: number, codes: string, message: string, whole: string): ErrorCause {
  const mentions = (pattern: RegExp) => pattern.test(codes) || (status === 400 && pattern.test(message));
  const isRefusal = status >= 400 && status < 500;
  if (status === 402 || QUOTA_SPENT.test(codes) || (isRefusal && NO_CREDIT.test(message))) return "quota";
  if (status === 401 || mentions(BAD_KEY)) return "key";
  if (/content_filter|content_policy_violation/.test(codes)) return "filtered";
  if ((status === 400 || status === 403) && /\bwas flagged\b/.test(message)) return "filtered";
  if (isRefusal && NEEDS_RESPONSES.test(whole)) return "needs_responses";
  if (mentions(NO_MODEL)) return "model";
  if (status === 403) return "forbidden";
  if (status === 404) return "not_found";
  if (status < 400) return "redirect";
  if (status === 429 && DAILY_LIMIT.test(whole)) return "daily_quota";
  // One request that is larger than a minute's allowance never fits.
  if (status === 429) return /^Request too large/.test(message) ? "request" : "rate_limit";
  if (status === 503 || status === 529) return "overload";
  return status === 408 || status === 409 || status >= 500 ? "temporary" : "request";
}
