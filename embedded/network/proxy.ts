import { unescape as percentDecode } from "node:querystring";
import ipaddr from "ipaddr.js";
import { NetworkError } from "../../core/net/io.ts";
import { isLoopback } from "../../core/run/addresses.ts";

export type Environment = Record<string, string | undefined>;

export interface HttpProxy {
  /** Without the credentials, so it can be shown. */
  origin: string;
  /** The environment variable that names it. */
  variable: string;
  /** The value for `Proxy-Authorization`. */
  authorization?: string;
}

/**
 * Chooses the proxy for an http or https URL from the environment, or none to connect directly.
 * Loopback is always direct: to a proxy, 127.0.0.1 is the proxy's own machine.
 */
export function proxyFor(url: URL, env: Environment): HttpProxy | undefined {
  const names = url.protocol === "https:" ? ["https_proxy", "HTTPS_PROXY"] : ["http_proxy", "HTTP_PROXY"];
  const variable = names.find((name) => env[name]?.trim());
  if (!variable || isLoopback(url)) return undefined;
  const exceptions = (env.no_proxy || env.NO_PROXY || "").toLowerCase().match(/[^\s,]+/g) ?? [];
  if (exceptions.some((entry) => matchesNoProxy(url, entry))) return undefined;
  return parseProxy(variable, env[variable]?.trim() ?? "");
}

/** The `Basic` authorization for a URL's user name and password, if it has them. */
export function basicAuthorization({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  return `Basic ${Buffer.from(percentDecode(`${username}:${password}`)).toString("base64")}`;
}

function parseProxy(variable: string, value: string): HttpProxy {
  const url = URL.parse(value.includes("://") ? value : `http://${value}`);
  // An `@` after the host means that a password holds a `/`, `?` or `#`, and that part of it was read as the host.
  if (url && /^https?:$/.test(url.protocol) && !`${url.pathname}${url.search}${url.hash}`.includes("@")) {
    return { origin: url.origin, variable, authorization: basicAuthorization(url) };
  }
  // The value is not shown, since it may hold a password.
  throw new NetworkError(
    `${variable} is not the URL of an HTTP or HTTPS proxy (write it like http://user:password@proxy:3128, with the password percent-encoded)`,
    false,
  );
}

/** An entry is `*`, a range such as `10.0.0.0/8`, an address, or a domain with its subdomains. It may end in a port. */
function matchesNoProxy(url: URL, entry: string): boolean {
  const host = url.hostname.replace(/^\[|\]$|\.$/g, "");
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry);
    const address = ipaddr.isValid(host) ? ipaddr.parse(host) : undefined;
    return address?.kind() === range[0].kind() && address.match(range);
  }
  const [, written = entry, port] = /^(\[.+\]|[^:]+):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  const name = written.replace(/^\*?\.|^\[|\]$|\.$/g, "");
  return name === "*" || host === name || host.endsWith(`.${name}`);
}
