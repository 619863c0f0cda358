import { once } from "node:events";
import { getCACertificates, setDefaultCACertificates } from "node:tls";
import { Worker } from "node:worker_threads";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { readText, withDeadline } from "../../../../core/net/http.ts";
import { WholeResponse } from "../../../../core/net/whole-response.ts";
import { NodeTransport } from "../../../../embedded/network/transport.ts";
import { behindProxy, listenBehindProxy, startHttpProxy } from "../../../fakes/http-proxy.ts";
import { serving } from "../../../support/hosts.ts";
import { freePort, listen, readBody, sendJson } from "../../../support/server.ts";

function poster(env = {}) {
  const transport = new NodeTransport({ env });
  onTestFinished(() => transport.close());
  return (url, more = {}) =>
    transport.fetch(url, { method: "POST", headers: {}, body: "hi", signal: new AbortController().signal, ...more });
}

const echo = async (request, response) =>
  sendJson(response, 200, { path: request.url, headers: request.headers, body: await readBody(request) });

describe("a request", () => {
  test("that follows an answer at once uses its connection", async () => {
    const { url } = await serving(listen((request, response) => response.end(String(request.socket.remotePort))));
    const post = poster();
    const ports = new Set();
    for (let sent = 0; sent < 5; sent++) ports.add(await readText(await post(url)));
    expect(ports.size).toBe(1);
  });

  test("whose answer came whole reads as any other, and only once", async () => {
    const { url } = await serving(listen((_, response) => sendJson(response, 201, { a: "é" })));
    const response = await poster()(url);
    expect(response).toBeInstanceOf(WholeResponse);
    expect([response.status, response.bodyUsed, await response.clone().json()]).toEqual([201, false, { a: "é" }]);
    expect(await new Response(response.body).text()).toBe('{"a":"é"}');
    await expect(response.text()).rejects.toThrow();
  });

  test("whose answer breaks in its first packet has its status, and fails when it is read", async () => {
    const broken = "HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n2\r\nok\r\nnonsense";
    const { url } = await serving(listen((request) => request.socket.write(broken)));
    const response = await poster()(url);
    expect(response.status).toBe(200);
    await expect(readText(response)).rejects.toMatchObject({ name: "NetworkError", delivered: true });
  });

  test("reads an empty answer that is labelled as compressed", async () => {
    const headers = { "content-encoding": "gzip", "content-length": "0" };
    const { url } = await serving(listen((_, response) => response.writeHead(200, headers).end()));
    expect(await (await poster()(url)).text()).toBe("");
  });

  test("carries the URL's credentials and our user agent, unless its own headers replace them", async () => {
    const url = `${(await serving(listen(echo))).url.replace("//", "//me:p%40ss@")}/a?b=1`;
    const post = poster();
    expect(await (await post(url)).json()).toMatchObject({
      path: "/a?b=1",
      body: "hi",
      headers: { authorization: `Basic ${btoa("me:p@ss")}`, "user-agent": "tableread" },
    });
    const headers = { Authorization: "Bearer k", "User-Agent": "mine", "Keep-Alive": "300", "Content-Length": "99" };
    expect(await (await post(url, { headers })).json()).toMatchObject({
      body: "hi",
      headers: { authorization: "Bearer k", "user-agent": "mine" },
    });
  });

  test("gets every header of its answer", async () => {
    const headers = { "set-cookie": ["a=1", "b=2"], "x-name": Buffer.from("東京").toString("latin1") };
    const { url } = await serving(listen((_, response) => response.writeHead(204, headers).end()));
    const response = await poster()(url);
    expect([response.headers.getSetCookie(), response.headers.get("x-name")]).toEqual(Object.values(headers));
  });

  test("to a closed port is not delivered", async () => {
    await expect(poster()(`http://127.0.0.1:${await freePort()}`)).rejects.toMatchObject({
      message: "the connection was refused (ECONNREFUSED)",
      delivered: false,
    });
  });

  test.each(["POST", "GET"])(
    "%s whose reused connection breaks counts as delivered, and is sent once",
    async (method) => {
      let count = 0;
      const { url } = await serving(listen((_, response) => (++count === 1 ? response.end() : response.destroy())));
      const post = poster();
      await (await post(url)).text();
      await expect(post(url, { method, body: undefined })).rejects.toMatchObject({
        message: expect.stringMatching(/^the connection was closed/),
        delivered: true,
      });
      expect(count).toBe(2);
    },
  );

  test("that is aborted while it connects is never sent", async () => {
    const paths = [];
    const { url, server } = await serving(listen((request, response) => response.end(String(paths.push(request.url)))));
    const post = poster();
    await (await post(`${url}/first`, { headers: { connection: "close" } })).text();
    const controller = new AbortController();
    const aborted = post(`${url}/aborted`, { signal: controller.signal });
    const connected = once(server, "connection");
    process.nextTick(() => controller.abort(new Error("stop")));
    await expect(aborted).rejects.toThrow("stop");
    await (await post(`${url}/last`)).text();
    await connected;
    expect(paths).toEqual(["/first", "/last"]);
  });

  test("whose answer has a status that HTTP lacks is delivered", async () => {
    const { url } = await serving(listen((_, response) => response.writeHead(999).end()));
    await expect(poster()(url)).rejects.toMatchObject({ message: expect.stringContaining("999"), delivered: true });
  });
});

describe("a body", () => {
  test.each([{}, { "content-encoding": "gzip" }])("larger than the buffer arrives whole with %j", async (headers) => {
    const text = crypto.randomUUID().repeat(200_000);
    const body = headers["content-encoding"] ? gzipSync(text) : text;
    const { url } = await serving(listen((_, response) => response.writeHead(200, headers).end(body)));
    const response = await poster()(url);
    await new Promise((resolve) => setTimeout(resolve, 100));
    expect((await response.text()) === text).toBe(true);
  });

  test("that is cancelled closes its connection", async () => {
    const closed = Promise.withResolvers();
    const { url } = await serving(listen((_, response) => response.on("close", closed.resolve).write("a")));
    await (await poster()(url)).body.cancel();
    await closed.promise;
  });

  test.each([
    ["cut short", gzipSync("a long enough answer").subarray(0, -10)],
    ["not compressed", "a long enough answer"],
  ])("that claims gzip and is %s is an error", async (_, body) => {
    const headers = { "content-encoding": "gzip" };
    const { url } = await serving(listen((_, response) => response.writeHead(200, headers).end(body)));
    await expect((await poster()(url)).text()).rejects.toThrow("it cannot be decompressed");
  });
});

describe("after the process has stalled", () => {
  /** In a thread of its own, so that it goes on while this one is blocked. It answers with its count of requests. */
  async function startImpatientServer() {
    const worker = new Worker(
      `let count = 0;
      const server = require("node:http").createServer({ keepAliveTimeout: 0 }, (_, response) => response.end(String(++count)));
      server.setTimeout(1200).listen(0, "127.0.0.1", () => require("node:worker_threads").parentPort.postMessage(server.address().port));`,
      { eval: true },
    );
    onTestFinished(() => worker.terminate());
    return `http://127.0.0.1:${(await once(worker, "message"))[0]}`;
  }
  const stall = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2000);

  test("an idle socket that the server has closed is not used", async () => {
    const [url, post] = [await startImpatientServer(), poster()];
    await (await post(url)).text();
    await new Promise(setImmediate);
    stall();
    expect(await (await post(url)).text()).toBe("2");
  });

  test("nor is a new socket that the server closed before its first request", async () => {
    const [url, post] = [await startImpatientServer(), poster()];
    await (await post(url, { headers: { connection: "close" } })).text();
    await new Promise((resolve) => setTimeout(resolve, 50));
    const pending = post(url);
    // The connection is begun at the end of this turn of the event loop, which has then not yet seen it succeed.
    for (let tick = 0; tick < 5; tick++) await new Promise(process.nextTick);
    await new Promise(setImmediate);
    stall();
    await expect(pending).rejects.toMatchObject({ delivered: false });
    expect(await (await post(url)).text()).toBe("2");
  });
});

describe("with a proxy", () => {
  const withPassword = (url, password = "hunter%402") => url.replace("//", `//me:${password}@`);

  async function startSecureServer() {
    const server = await serving(listenBehindProxy(echo));
    const usual = getCACertificates();
    setDefaultCACertificates([server.cert]);
    onTestFinished(() => setDefaultCACertificates(usual));
    return server;
  }

  test("plain HTTP is forwarded", async () => {
    const proxy = await serving(startHttpProxy({ credentials: "me:hunter@2" }));
    const url = `${behindProxy((await serving(listen(echo))).url)}/chat?a=1`;
    const response = await poster({ http_proxy: withPassword(proxy.url) })(url);
    expect(await response.json()).toMatchObject({ body: "hi", headers: { host: new URL(url).host } });
    expect(proxy.seen).toEqual([`POST ${url}`]);
  });

  test("HTTPS is tunnelled, and the proxy's password stays out of the tunnel", async () => {
    const proxy = await serving(startHttpProxy({ credentials: "me:hunter@2" }));
    const { url } = await startSecureServer();
    const { body, headers } = await (await poster({ HTTPS_PROXY: withPassword(proxy.url) })(url)).json();
    expect([body, headers["proxy-authorization"]]).toEqual(["hi", undefined]);
    expect(proxy.seen).toEqual([`CONNECT ${new URL(url).host}`]);
  });

  test("a certificate is still checked", async () => {
    const proxy = await serving(startHttpProxy());
    const { url } = await serving(listenBehindProxy(echo));
    await expect(poster({ HTTPS_PROXY: proxy.url })(url)).rejects.toMatchObject({
      message: expect.stringMatching(/self.signed certificate/),
      delivered: false,
    });
  });

  test("loopback is reached directly", async () => {
    const proxy = await serving(startHttpProxy());
    const response = await poster({ HTTP_PROXY: proxy.url })((await serving(listen(echo))).url);
    expect([response.status, proxy.seen]).toEqual([200, []]);
  });

  test.each([
    ["http", { credentials: "me:other" }, "407, so it needs a valid user name and password in its URL"],
    ["https", { credentials: "me:other" }, "407, so it needs a valid user name and password in its URL"],
    ["https", { status: 403 }, "403"],
  ])("%s that it refuses (%j) is not delivered", async (scheme, options, ending) => {
    const proxy = await serving(startHttpProxy(options));
    const post = poster({ [`${scheme}_proxy`]: withPassword(proxy.url) });
    await expect(post(behindProxy(`${scheme}://127.0.0.1:${await freePort()}`))).rejects.toMatchObject({
      message: `the proxy at ${proxy.url} (${scheme}_proxy) refused the request with HTTP ${ending}`,
      delivered: false,
    });
  });

  test("that never opens the tunnel is named when time runs out, and the server is not blamed", async () => {
    const { url, server } = await serving(listen(() => {}));
    const tunnels = [];
    server.on("connect", (_, socket) => tunnels.push(socket.on("error", () => {})));
    onTestFinished(() => tunnels.map((socket) => socket.destroy()));
    const post = poster({ https_proxy: url });
    const io = { signal: new AbortController().signal };
    const sent = withDeadline(io, 300, (signal) => post(behindProxy("https://127.0.0.1"), { signal }));
    await expect(sent).rejects.toMatchObject({
      message: `connecting through the proxy at ${url} (https_proxy) failed: it did not answer in time`,
      delivered: false,
    });
  });

  test.each(["http", "https"])("that is down is named for %s", async (scheme) => {
    const proxy = `http://127.0.0.1:${await freePort()}`;
    await expect(
      poster({ [`${scheme}_proxy`]: withPassword(proxy) })(behindProxy(`${scheme}://127.0.0.1`)),
    ).rejects.toMatchObject({
      message: `connecting through the proxy at ${proxy} (${scheme}_proxy) failed: the connection was refused (ECONNREFUSED)`,
      delivered: false,
    });
  });
});
