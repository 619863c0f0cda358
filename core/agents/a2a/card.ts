import * as z from "zod";
import { Fault } from "../../types/fault.ts";
import type { Json } from "../../util/json.ts";
import { expectShape } from "../protocol.ts";

/** How to talk to an agent. It is saved with the trial, so it holds nothing of the config's `url`, which may be secret. */
export type Endpoint = {
  /** The path and query that the card names. Null when there is no card and `url` is the endpoint. */
  path: string | null;
  binding: "JSONRPC" | "HTTP+JSON";
  version: "1.0" | "0.3";
  streaming: boolean;
  tenant: string;
};

const CARD_PATH = "/.well-known/agent-card.json";
const WITHOUT_CARD: Endpoint = { path: null, binding: "JSONRPC", version: "1.0", streaming: false, tenant: "" };

const card = z.object({
  name: z.string(),
  capabilities: z.object({ streaming: z.boolean().nullish() }).nullish(),
  supportedInterfaces: z
    .array(
      z.object({
        url: z.string(),
        protocolBinding: z.string(),
        protocolVersion: z.string().nullish(),
        tenant: z.string().nullish(),
      }),
    )
    .nullish(),
  // Version 0.3 has these instead.
  url: z.string().nullish(),
  preferredTransport: z.string().nullish(),
  additionalInterfaces: z.array(z.object({ url: z.string(), transport: z.string() })).nullish(),
});
type Card = z.infer<typeof card>;

/** `url` may be the card, the address that the card lies under, or an endpoint. */
export async function discover(url: string, who: string, get: (url: string) => Promise<Json>): Promise<Endpoint> {
  const path = trimmed(new URL(url).pathname);
  const isAtUrl = (endpoint: Endpoint) => trimmed(endpoint.path?.split("?")[0] ?? "") === path;
  const read = (value: Json) => expectShape(card, value, who, "an A2A agent card");
  const look = (under: string) =>
    get(withPath(url, under + CARD_PATH))
      .then(read)
      .catch(noCard);

  const own = path.endsWith(".json") ? read(await get(url)) : await look(path);
  if (own) {
    const endpoints = endpointsOf(own, url);
    const chosen = endpoints.find(isAtUrl) ?? endpoints[0];
    if (chosen) return chosen;
    const message = `${who} has a card with no JSONRPC or HTTP+JSON interface for A2A 1.0 or 0.3. Add one to the card.`;
    throw new Fault("agent_connection", message);
  }
  // The card at the root may be another agent's, so it counts only if it names this endpoint.
  const root = path === "" ? undefined : await look("");
  return (root && endpointsOf(root, url).find(isAtUrl)) ?? WITHOUT_CARD;
}

/**
 * Always on the origin of `url`, whichever the card names: cards often name production, which must get neither the
 * test's messages nor its `headers`.
 */
export function endpointUrl(url: string, { path }: Endpoint, suffix = ""): string {
  const [pathname = "", query] = (path ?? new URL(url).pathname).split(/\?(.*)/s);
  const full = new URL(withPath(url, suffix ? trimmed(pathname) + suffix : pathname));
  for (const [name, value] of new URLSearchParams(query)) full.searchParams.set(name, value);
  return full.href;
}

function withPath(url: string, path: string): string {
  return Object.assign(new URL(url), { pathname: path }).href;
}

function trimmed(path: string): string {
  return path.replace(/\/$/, "");
}

/** If the agent is broken or refuses the credentials, sending it the message will show that. */
function noCard(error: unknown): undefined {
  if (error instanceof Fault && !error.traits.transient && !error.traits.timedOut) return undefined;
  throw error;
}

/** In the card's order of preference, the newer version first. */
function endpointsOf(card: Card, base: string): Endpoint[] {
  const preferred = card.url ? [{ url: card.url, transport: card.preferredTransport ?? "JSONRPC" }] : [];
  const older = [...preferred, ...(card.additionalInterfaces ?? [])].map(({ url, transport }) => ({
    url,
    protocolBinding: transport,
    protocolVersion: "0.3",
    tenant: "",
  }));
  const endpoints = [...(card.supportedInterfaces ?? []), ...older].flatMap((offer): Endpoint[] => {
    const address = URL.parse(offer.url, base);
    const binding = offer.protocolBinding.toUpperCase();
    const offered = offer.protocolVersion || "1.0";
    const version = /^1(\.|$)/.test(offered) ? "1.0" : /^0\.3(\.|$)/.test(offered) ? "0.3" : undefined;
    if (!address || !version || (binding !== "JSONRPC" && binding !== "HTTP+JSON")) return [];
    const streaming = card.capabilities?.streaming === true;
    return [{ path: address.pathname + address.search, binding, version, streaming, tenant: offer.tenant ?? "" }];
  });
  return endpoints.sort((a, b) => Number(b.version) - Number(a.version));
}
