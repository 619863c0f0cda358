import type { CookieJar } from "tough-cookie";
import type { HttpRequest, Transport } from "./io.ts";
import { followingRedirects } from "./redirects.ts";

/** tough-cookie's own saved form. */
export type SavedCookies = Awaited<ReturnType<CookieJar["serialize"]>>;

/** Opens a cookie jar. The library and its list of public suffixes load only once an agent sets a cookie. */
async function openJar(saved: SavedCookies | undefined): Promise<CookieJar> {
  const { CookieJar } = await import("tough-cookie");
  return saved ? CookieJar.deserialize(saved) : new CookieJar();
}

/** Sends and keeps cookies as a browser would, on every hop of a redirect too. `onValue` gets each new value. */
export function withCookies(
  transport: Transport,
  owner: { cookies?: SavedCookies },
  onValue: (value: string) => void,
): Transport {
  return followingRedirects({
    ...transport,
    async fetch(url, request) {
      const stored = owner.cookies ? await (await openJar(owner.cookies)).getCookieString(url) : "";
      const response = await transport.fetch(url, {
        ...request,
        headers: withCookie(request, stored),
        redirect: "manual",
      });
      const received = response.headers.getSetCookie();
      if (received.length === 0) return response;
      const jar = await openJar(owner.cookies);
      for (const line of received) {
        const cookie = await jar.setCookie(line, url, { ignoreError: true });
        if (cookie) onValue(cookie.value);
      }
      owner.cookies = await jar.serialize();
      return response;
    },
  });
}

function withCookie({ headers }: HttpRequest, stored: string): HttpRequest["headers"] {
  return stored ? { ...headers, cookie: [headers.cookie, stored].filter(Boolean).join("; ") } : headers;
}
