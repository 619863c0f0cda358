import * as z from "zod";
import { AnswerTooLarge, DeadlineExceeded, shownUrl } from "../net/http.ts";
import type { Io } from "../net/io.ts";
import { Fault, type FaultTraits } from "../types/fault.ts";
import { type Json, tryParseJson } from "../util/json.ts";
import { type ApiError, type ErrorCause, readApiError } from "./api-error.ts";
import { IncompleteAnswer } from "./apis/model-api.ts";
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
  readonly error: ApiError;

  constructor(message: string, error: ApiError) {
    super("provider", message, error.traits);
    this.error = error;
  }
}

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
  if (error instanceof IncompleteAnswer) return providerFault(model, `${error.message}.`, { transient: true });
  if (error instanceof z.ZodError) {
    const issues = error.issues.map(({ path, message }) => `${z.core.toDotPath(path) || "answer"}: ${message}`);
    const what = `sent an answer that is not in the form of OpenAI's API (${issues.join("; ")}).`;
    return providerFault(model, what, { transient: true });
  }
  // Each host has errors of its own for a connection that breaks in the middle of a body.
  const cause = error instanceof Error ? error.message : String(error);
  return providerFault(model, `could not be reached, or the connection broke: ${cause}`, { transient: true });
}

/** A fault whose message names the model, and then says `what` it did. */
export function providerFault(model: ModelInRole, what: string, traits?: FaultTraits): Fault {
  return new Fault("provider", `${describeModel(model)} ${what}`, traits);
}

/** The fault for a body such as an HTML page. It may be a wrong address, or a proxy's passing trouble. */
export function notJsonFault(model: ModelInRole, text: string): Fault {
  const advice = `Check ${settingName(model, "base_url")}. It said: ${text}`;
  const what = text.trim() === "" ? "sent an empty answer." : `did not answer in JSON. ${advice}`;
  return providerFault(model, what, { transient: true });
}

function describeModel({ config, role }: ModelInRole): string {
  const whose = isAudioRole(role) ? role : `${role}'s`;
  return `The ${whose} model (${config.model} at ${shownUrl(config.base_url ?? OPENAI_BASE_URL)})`;
}

/** How a message refers to one key of the model's config. */
export function settingName({ role }: ModelInRole, key: string): string {
  return role === "agent" ? `the agent's \`${key}\`` : `\`models.${role}.${key}\``;
}

/** Builds the fault for an error that the API reported, with advice on what to check. */
export function apiErrorFault(model: ModelInRole, response: Response, body: Json, now: number): ApiErrorFault {
  const error = readApiError(response, body, now);
  const answered = `answered ${response.ok ? "with an error" : response.status}`;
  // The advice comes first, since a long message is clipped at its end.
  const advice = adviceFor(model, error.cause);
  const message = [`${describeModel(model)} ${answered}.`, advice, error.message && `It said: ${error.message}`];
  return new ApiErrorFault(message.filter(Boolean).join(" "), error);
}

function adviceFor(model: ModelInRole, cause: ErrorCause): string | undefined {
  const setting = (name: string) => settingName(model, name);
  const key = `${setting("api_key")} (by default OPENAI_API_KEY)`;
  const baseUrl = `${setting("base_url")} (by default OPENAI_BASE_URL)`;
  const api = isAudioRole(model.role) ? "" : `, ${setting("api")}`;
  const owner = model.role === "agent" ? "the agent" : `\`models.${model.role}\``;
  const advice: Partial<Record<ErrorCause, string>> = {
    quota: `The quota is spent: check the billing of the account behind ${key}.`,
    daily_quota: `The day's quota is spent: wait for it, or raise the limits of the account behind ${key}.`,
    key: `${model.config.api_key ? "Check" : "No key was sent: set"} ${key}.`,
    forbidden: `Check that ${key} may use this model, from this region.`,
    model: `Check ${setting("model")}.`,
    needs_responses: `This needs the Responses API: set \`api: responses\` on ${owner}.`,
    not_found: `Check ${setting("model")}${api} and ${baseUrl}.`,
    redirect: `Redirects are not followed: check ${baseUrl}.`,
  };
  return advice[cause];
}
