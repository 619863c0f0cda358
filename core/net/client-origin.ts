import { NetworkError, type Transport } from "./io.ts";

/**
 * The origin at which a trial reaches what runs inside the client, such as the model gateway. Nothing listens there:
 * the embedded host hands such a request to the client directly, and a Worker sends it over the relay.
 */
export const CLIENT_ORIGIN = "http://client.tableread.invalid";

/** Wraps a transport so that requests for `CLIENT_ORIGIN` go to `client`. */
export function withClientOrigin(transport: Transport, client: Transport | undefined): Transport {
  return {
    async fetch(url, request) {
      if (!url.startsWith(`${CLIENT_ORIGIN}/`)) return transport.fetch(url, request);
      if (!client) throw new NetworkError("this run has no client", false);
      return client.fetch(url, request);
    },
  };
}
