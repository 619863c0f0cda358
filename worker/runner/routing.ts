import { type HttpRequest, NetworkError, type Transport } from "../../core/net/io.ts";
import { isLoopback, isPublic, originKey } from "../../core/run/addresses.ts";
import { Fault } from "../../core/types/fault.ts";

export interface Routes {
  direct: Transport;
  relay: Transport;
  /** Empty when the run has no client to relay for it. */
  relayedOrigins: Set<string>;
  /** Whether this host may itself connect to loopback and private addresses. */
  reachesPrivate: boolean;
}

/** The client reads all that it relays, so the host's own key never goes that way, whatever the config marks private. */
export function routesFor({ headers }: HttpRequest, routes: Routes, hostKey: string | undefined): Routes {
  return hostKey && headers.authorization === `Bearer ${hostKey.trim()}`
    ? { ...routes, relayedOrigins: new Set() }
    : routes;
}

/** The way to one URL. Every hop of a redirect is asked about anew. */
export function routeTo(address: string, { direct, relay, relayedOrigins, reachesPrivate }: Routes): Transport {
  if (reachesPrivate && relayedOrigins.size === 0 && /^(http|ws)s?:/.test(address)) return direct;
  const url = URL.parse(address);
  if (!url || !/^(http|ws)s?:$/.test(url.protocol))
    throw new NetworkError("only http and https URLs are fetched", false);
  if (relayedOrigins.has(originKey(url))) return relay;
  if (reachesPrivate || isPublic(url)) return direct;
  const relayed = isLoopback(url) ? "that the config names" : "that the config marks `private: true`";
  // Not a `NetworkError`, which would be tried again.
  throw new Fault(
    "engine",
    `A Worker does not connect to the private address ${url.host}. Start the run with the CLI or the Action, which relay to an address ${relayed}.`,
  );
}
