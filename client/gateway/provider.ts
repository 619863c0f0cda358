import { setTimeout as sleep } from "node:timers/promises";
import { type ApiError, type ErrorCause, errorIn, readApiError } from "../../core/llm/api-error.ts";
import type { TurnProblem } from "../../core/net/gateway-protocol.ts";
import { shownUrl } from "../../core/net/http.ts";
import { NetworkError, type Transport } from "../../core/net/io.ts";
import { followingRedirects } from "../../core/net/redirects.ts";
import { midTurnDelay } from "../../core/net/retry.ts";
import { type Json, type JsonObject, tryParseJson } from "../../core/util/json.ts";
import type { ModelApi } from "./apis/model-api.ts";
import { type AgentRequest, forwardedHeaders } from "./forward.ts";

/** The agent chose the model, the API and the request, so these are its own mistakes. */
const AGENTS_OWN: ErrorCause[] = ["request", "filtered", "model", "not_found", "needs_responses", "redirect"];

/** A model call that got no answer. */
export class ProviderFailure extends Error {
  readonly error: Omit<ApiError, "message">;
  /** The provider's response, if the agent can still be given it. */
  readonly response: Response | undefined;

  constructor(message: string, error: ProviderFailure["error"], response?: Response) {
    super(message);
    this.error = error;
    this.response = response;
  }

  /** A broken connection, or an answer that cannot be read. */
  static broken(message: string): ProviderFailure {
    return new ProviderFailure(message, { status: 502, cause: "temporary", traits: { transient: true } });
  }

  /** An error that came with status 200, as a body or as an event with this name. */
  static within(response: Response, body: Json, eventName?: string): ProviderFailure | undefined {
    if (eventName !== "error" && !errorIn(body)) return undefined;
    const error = readApiError(response, body, Date.now());
    return new ProviderFailure(`answered with an error: ${error.message}`, error);
  }

  /** What the failure means for the trial. A request that the agent got wrong by itself is the agent's own failure. */
  problem(url: URL, wasEdited: boolean): TurnProblem | undefined {
    const { cause, traits } = this.error;
    const isAgentsOwn = AGENTS_OWN.includes(cause);
    if (isAgentsOwn && !wasEdited) return undefined;
    const edit = isAgentsOwn ? ", which the gateway had sent its mocked calls," : "";
    return {
      kind: "provider",
      message: `The agent's model at ${shownUrl(url.href)}${edit} ${this.message}`,
      ...traits,
      // An agent may use several models, and be forbidden only one of them.
      endsRun: traits.endsRun && !isAgentsOwn && cause !== "forbidden",
    };
  }
}

/** Sends model requests on to their providers. */
export class Providers {
  readonly #transport: Transport;
  /** The origins that refuse to be asked for a stream's token counts. */
  readonly #withoutUsage = new Set<string>();

  constructor(transport: Transport) {
    // An agent that followed a redirect by itself would leave the gateway.
    this.#transport = followingRedirects(transport);
  }

  /** Sends `body`, or else the agent's own bytes. Gives a 2xx response, or throws a `ProviderFailure`. */
  async send(request: AgentRequest, api: ModelApi, body: JsonObject, isEdited: boolean): Promise<Response> {
    const counted = this.#withoutUsage.has(request.url.origin) ? undefined : api.withUsage?.(body);
    try {
      return await this.#post(request, counted || isEdited ? JSON.stringify(counted ?? body) : request.body);
    } catch (error) {
      const isRefused = error instanceof ProviderFailure && /stream_options|include_usage/.test(error.message);
      if (!counted || !isRefused) throw error;
      this.#withoutUsage.add(request.url.origin);
      return this.send(request, api, body, isEdited);
    }
  }

  /**
   * As `send`, for a request of the gateway's own. The agent's retry would make the model call its mocks again.
   * `onFailure` hears of each failure that is retried.
   */
  async sendWithRetries(
    request: AgentRequest,
    api: ModelApi,
    body: JsonObject,
    onFailure: (failure: ProviderFailure) => void,
  ): Promise<Response> {
    for (let retries = 0; ; retries++) {
      try {
        return await this.send(request, api, body, true);
      } catch (failure) {
        if (!(failure instanceof ProviderFailure) || request.signal.aborted) throw failure;
        const delay = midTurnDelay(failure.error.traits, retries, Math.random());
        if (delay === undefined) throw failure;
        onFailure(failure);
        await sleep(delay, undefined, { signal: request.signal });
      }
    }
  }

  async #post({ url, headers, signal }: AgentRequest, body: string | Uint8Array): Promise<Response> {
    // A key that stands for one body would get the first answer again for the next.
    const { "idempotency-key": key, ...others } = forwardedHeaders(headers);
    const sent = key && typeof body !== "string" ? { ...others, "idempotency-key": key } : others;
    try {
      const response = await this.#transport.fetch(url.href, { method: "POST", headers: sent, body, signal });
      if (response.ok) return response;
      const text = await response.text();
      const error = readApiError(response, tryParseJson(text) ?? text, Date.now());
      const message = `answered ${response.status}: ${error.message}`;
      throw new ProviderFailure(message, error, new Response(text || null, response));
    } catch (error) {
      throw error instanceof NetworkError ? ProviderFailure.broken(`could not be reached: ${error.message}`) : error;
    }
  }
}
