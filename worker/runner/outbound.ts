import { type HttpRequest, NetworkError, type Transport } from "../../core/net/io.ts";
import { type RelayCall, withoutText } from "../../core/net/relay-protocol.ts";
import { isLoopback, isPublic, isPublicIp, originKey, relayedOrigins } from "../../core/run/addresses.ts";
import { Fault } from "../../core/types/fault.ts";
import type { Host } from "../host.ts";
import type { StepScheduler } from "../scheduler/index.ts";
import type { RunContext } from "./protocol.ts";
import { relayTransport } from "./relay-transport.ts";

/** Sends the requests of a Runner's trials, directly or through the client's relay, and within the host's limits. */
export class OutboundClient implements Transport {
  readonly #host: Host;
  readonly #direct: Transport;
  readonly #relay: Transport;
  #relayedOrigins = new Set<string>();
  #relaysText = false;

  constructor(host: Host, requests: StepScheduler["requests"], runId: () => string) {
    this.#host = host;
    this.#direct = { fetch: (url, request) => requests.send("outside", () => host.transport.fetch(url, request)) };
    const callRelay = async (call: RelayCall) => host.run(runId()).relay(this.#relaysText ? call : withoutText(call));
    // An abort must not wait for a trial's connection, since it is what frees one.
    this.#relay = relayTransport((call) =>
      call.type === "abort"
        ? requests.sendControl(() => callRelay(call))
        : requests.send("object", () => callRelay(call)),
    );
  }

  /** Relays the requests for this context's local origins from now on, if the run has a client. */
  relayFor({ relayed, relaysText, plan, tracedInClient }: RunContext): void {
    this.#relaysText = relaysText === true;
    this.#relayedOrigins = relayed
      ? relayedOrigins(plan, tracedInClient, this.#host.settings.reachesPrivate)
      : new Set();
  }

  async fetch(url: string, request: HttpRequest): Promise<Response> {
    return this.#routeTo(url, request).fetch(url, request);
  }

  /** Chooses the transport for a request. Every hop of a redirect comes through here again. */
  #routeTo(address: string, { headers }: HttpRequest): Transport {
    const { reachesPrivate, model } = this.#host.settings;
    // The client can read all that it relays, so the host's own key never goes that way, whatever the config says.
    const hasHostKey = model.apiKey && headers.authorization === `Bearer ${model.apiKey.trim()}`;
    const mayRelay = this.#relayedOrigins.size > 0 && !hasHostKey;
    if (reachesPrivate && !mayRelay && /^(http|ws)s?:/.test(address)) return this.#direct;

    const url = URL.parse(address);
    if (!url || !/^(http|ws)s?:$/.test(url.protocol))
      throw new NetworkError("only http and https URLs are fetched", false);
    if (mayRelay && this.#relayedOrigins.has(originKey(url))) return this.#relay;
    if (reachesPrivate || (isPublic(url) && !isPublicIp(url))) return this.#direct;
    // Not a `NetworkError`, which would be tried again.
    throw new Fault("engine", refusalOf(url, Boolean(hasHostKey)));
  }
}

/** Why a Worker does not connect to a URL, and what to do about it. */
function refusalOf(url: URL, hasHostKey: boolean): string {
  if (isPublicIp(url)) {
    const remedy = hasHostKey
      ? "Put a host name in the Worker's OPENAI_BASE_URL"
      : "Use a host name, or start the run with an up-to-date CLI or Action, which relay to an address that the config names";
    return `A Worker cannot connect to the IP address ${url.host}. ${remedy}.`;
  }
  const relayed = isLoopback(url) ? "that the config names" : "that the config marks `private: true`";
  return `A Worker does not connect to the private address ${url.host}. Start the run with the CLI or the Action, which relay to an address ${relayed}.`;
}
