import { setTimeout as sleep } from "node:timers/promises";
import { errorIn } from "../../core/llm/provider-errors.ts";
import type { TurnProblem } from "../../core/net/gateway-protocol.ts";
import { retryAfterMs, shownUrl } from "../../core/net/http.ts";
import { NetworkError, type Transport } from "../../core/net/io.ts";
import { followingRedirects } from "../../core/net/redirects.ts";
import { retryDelay } from "../../core/net/retry.ts";
import { asText, isObject, type Json, type JsonObject, tryParseJson } from "../../core/util/json.ts";
import type { ModelApi } from "./apis/model-api.ts";
import { type AgentRequest, forwardedHeaders } from "./forward.ts";

const BAD_ACCOUNT = /insufficient_quota|credit balance is too low|API key not valid/;

/** A model call that got no answer. */
export class ProviderFailure extends Error {
  /** The status that the provider answered with. A broken connection counts as 502. */
  readonly status: number;
  /** The provider's response, if the agent can still be given it. */
  readonly response: Response | undefined;

  constructor(status: number, message: string, response?: Response) {
    super(message);
    this.status = status;
    this.response = response;
  }

  /** An error that came with status 200, as a body or as an event. */
  static within(body: Json | undefined): ProviderFailure | undefined {
    const error = errorIn(body);
    if (!error) return undefined;
    const isRequestsFault = /invalid_|context_length/.test(asText(error));
    return new ProviderFailure(isRequestsFault ? 400 : 502, `answered with an error: ${reasonIn(error)}`);
  }

  get isThrottled(): boolean {
    return [429, 503, 529].includes(this.status) && !this.#isAccountsFault;
  }

  get isTransient(): boolean {
    return this.isThrottled || this.status === 408 || this.status >= 500;
  }

  get #isAccountsFault(): boolean {
    return this.status === 401 || this.status === 402 || BAD_ACCOUNT.test(this.message);
  }

  /** What the failure means for the trial. A request that the agent got wrong by itself is the agent's own failure. */
  problem(url: URL, wasEdited: boolean): TurnProblem | undefined {
    const isRequestsFault = !this.isTransient && !this.#isAccountsFault && this.status !== 403;
    if (isRequestsFault && !wasEdited) return undefined;
    const cause = isRequestsFault ? ", which the gateway had sent its mocked calls," : "";
    return {
      kind: "provider",
      message: `The agent's model at ${shownUrl(url.href)}${cause} ${this.message}`,
      throttled: this.isThrottled,
      endsRun: this.#isAccountsFault,
    };
  }
}

function reasonIn(error: Json): string {
  if (!isObject(error) || typeof error.message !== "string") return asText(error);
  return typeof error.code === "string" ? `${error.message} (${error.code})` : error.message;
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

  /** As `send`, for a request of the gateway's own. The agent's retry would make the model call its mocks again. */
  async sendWithRetries(request: AgentRequest, api: ModelApi, body: JsonObject): Promise<Response> {
    for (let retries = 0; ; retries++) {
      try {
        return await this.send(request, api, body, true);
      } catch (error) {
        if (!(error instanceof ProviderFailure)) throw error;
        const wait = error.response && retryAfterMs(error.response.headers, Date.now());
        const traits = { transient: error.isTransient, throttled: error.isThrottled, retryAfterMs: wait };
        const delay = retryDelay(traits, retries, Math.random());
        if (delay === undefined) throw error;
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
      const reason = reasonIn(errorIn(tryParseJson(text)) ?? text);
      throw new ProviderFailure(
        response.status,
        `answered ${response.status}: ${reason}`,
        new Response(text || null, response),
      );
    } catch (error) {
      throw error instanceof NetworkError ? new ProviderFailure(502, `could not be reached: ${error.message}`) : error;
    }
  }
}
