import * as z from "zod";
import { Fault } from "../../types/fault.ts";
import type { Json } from "../../util/json.ts";
import { parseOrFault, unreadableAnswer } from "../response.ts";

/** How to talk to an agent. It is stored with the trial, so it omits the config's `url`, which may be secret. */
export type Endpoint = {
  /** The path and query that the card names. Null when there is no card and `url` is the endpoint. */
  path: string | null;
  binding: "JSONRPC" | "HTTP+JSON";
  version: "1.0" | "0.3";
  streaming: boolean;
  tenant: string;
};

const CARD_PATH = "/.well-known/agent-card.json";
const DEFAULT_ENDPOINT: Endpoint = { path: null, binding: "JSONRPC", version: "1.0", streaming: false, tenant: "" };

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
type AgentCard = z.infer<typeof card>;

/** Finds the agent's endpoint from its card. `url` may be the card, the base URL above it, or the endpoint itself. */
export async function discoverEndpoint(
  url: string,
  who: string,
  get: (url: string) => Promise<Json>,
): Promise<Endpoint> {
  const path = withoutTrailingSlash(new URL(url).pathname);
  const isAtUrl = (endpoint: Endpoint) => withoutTrailingSlash(endpoint.path?.split("?")[0] ?? "") === path;
  const read = (value: Json) => parseOrFault(card, value, who, "an A2A agent card");
  const cardUnder = (under: string) =>
    get(withPath(url, under + CARD_PATH))
      .then(read)
      .catch(ignoreMissingCard);

  const own = path.endsWith(".json") ? read(await get(url)) : await cardUnder(path);
  if (own) {
    const endpoints = endpointsOf(own, url);
    const chosen = endpoints.find(isAtUrl) ?? endpoints[0];
    if (chosen) return chosen;
    const message = `${who} has a card with no JSONRPC or HTTP+JSON interface for A2A 1.0 or 0.3. Add one to the card.`;
    throw unreadableAnswer(message);
  }
  // The card at the root may be another agent's, so it counts only if it names this endpoint.
  const root = path === "" ? undefined : await cardUnder("");
  return (root && endpointsOf(root, url).find(isAtUrl)) ?? DEFAULT_ENDPOINT;
}

/**
 * The endpoint's URL, always on the origin of `url` even if the card names another. Cards often name production, which
 * must get neither the test's messages nor its `headers`.
 */
export function endpointUrl(url: string, { path }: Endpoint, suffix = ""): string {
  const [pathname = "", query] = (path ?? new URL(url).pathname).split(/\?(.*)/s);
  const full = new URL(withPath(url, suffix ? withoutTrailingSlash(pathname) + suffix : pathname));
  for (const [name, value] of new URLSearchParams(query)) full.searchParams.set(name, value);
  return full.href;
}

function withPath(url: string, path: string): string {
  return Object.assign(new URL(url), { pathname: path }).href;
}

function withoutTrailingSlash(path: string): string {
  return path.replace(/\/$/, "");
}

/** Treats a failure as a missing card. If the agent is broken or refuses the credentials, the next request says so. */
function ignoreMissingCard(error: unknown): undefined {
  if (error instanceof Fault && !error.traits.transient && !error.traits.timedOut) return undefined;
  throw error;
}

/** The card's usable endpoints: those for the newer version first, and otherwise in the card's order. */
function endpointsOf(card: AgentCard, base: string): Endpoint[] {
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
