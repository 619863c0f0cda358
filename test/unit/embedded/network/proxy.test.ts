import { expect, test } from "vitest";
import { proxyFor } from "../../../../embedded/network/proxy.ts";

const BOTH = { HTTP_PROXY: "http://plain:1", HTTPS_PROXY: "http://secure:2" };
const chosen = (url, env) => proxyFor(new URL(url), env)?.origin;

test.each([
  ["http://agent.test", BOTH, "http://plain:1"],
  ["https://agent.test", BOTH, "http://secure:2"],
  ["https://agent.test", { ...BOTH, https_proxy: "https://lower:3" }, "https://lower:3"],
  ["http://agent.test", { ...BOTH, http_proxy: "" }, "http://plain:1"],
  ["http://agent.test", { http_proxy: "bare:3128" }, "http://bare:3128"],
  ["https://agent.test", { HTTP_PROXY: "http://plain:1" }, undefined],
  ["http://agent.test", { ...BOTH, no_proxy: "agent.test" }, undefined],
  ["http://agent.test", { HTTP_PROXY: "not a proxy", NO_PROXY: "*" }, undefined],
])("%s with %j goes through %s", (url, env, origin) => {
  expect(chosen(url, env)).toBe(origin);
});

test.each(["localhost", "app.localhost", "127.0.0.1", "127.8.0.1", "[::1]", "0.0.0.0"])(
  "%s is always direct",
  (host) => {
    expect(chosen(`http://${host}:3000`, BOTH)).toBeUndefined();
  },
);

test.each([
  ["agent.test", "https://agent.test", true],
  ["other.test, AGENT.test", "https://eu.agent.test.", true],
  [".agent.test", "https://agent.test", true],
  ["*.agent.test", "https://eu.agent.test", true],
  ["agent.test", "https://my-agent.test", false],
  ["agent.test:443", "https://agent.test", true],
  ["agent.test:8443", "https://agent.test", false],
  ["192.0.2.7", "http://192.0.2.7:3000", true],
  ["192.0.2.0/24", "http://192.0.2.7", true],
  ["192.0.2.0/24", "http://198.51.100.7", false],
  ["192.0.2.0/24", "http://[2001:db8::1]", false],
  ["192.0.2.0/24", "http://agent.test", false],
  ["2001:db8::1", "http://[2001:db8::1]", true],
  ["[2001:db8::1]:81", "http://[2001:db8::1]:81", true],
  ["2001:db8::/32", "http://[2001:db8::1]", true],
])("NO_PROXY=%s exempts %s: %s", (NO_PROXY, url, isDirect) => {
  expect(chosen(url, { ...BOTH, NO_PROXY }) === undefined).toBe(isDirect);
});

test.each(["socks5://me:hunter2@proxy:1080", "http://me:hunter2@proxy:port", "http://hunter2:12/3@proxy", "http://"])(
  "%s is rejected by the variable's name, and not shown",
  (HTTPS_PROXY) => {
    const choose = () => chosen("https://agent.test", { HTTPS_PROXY });
    expect(choose).toThrow(/^HTTPS_PROXY is not the URL of an HTTP or HTTPS proxy/);
    expect(choose).not.toThrow(/hunter2/);
  },
);
