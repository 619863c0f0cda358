import { hash } from "node:crypto";
import { expect, onTestFinished, test, vi } from "vitest";
import { WebSocketServer } from "ws";
import { openWebSocket } from "../../../../embedded/network/websocket.ts";
import { behindProxy, startHttpProxy } from "../../../fakes/http-proxy.ts";
import { serving } from "../../../support/hosts.ts";
import { freePort, listen } from "../../../support/server.ts";

/** It greets with the handshake's path and headers, and then echoes. */
async function startEcho() {
  const http = await serving(listen(() => {}));
  new WebSocketServer({ server: http.server }).on("connection", (socket, { url, headers }) => {
    socket.send(JSON.stringify({ url, headers }));
    socket.on("error", () => {}).on("message", (data) => socket.send(data));
  });
  return http.url.replace("http", "ws");
}

async function open(url, { headers = {}, signal = new AbortController().signal } = {}) {
  const connection = await openWebSocket(url, headers, signal, 1000);
  onTestFinished(connection.terminate);
  const frames = [];
  const closed = Promise.withResolvers();
  connection.socket.listen({ onFrame: (frame) => frames.push(frame), onClose: (...how) => closed.resolve(how) });
  return { ...connection, frames, closed: closed.promise };
}

async function useProxy(options) {
  const proxy = await serving(startHttpProxy(options));
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv("http_proxy", proxy.url).stubEnv("no_proxy", "").stubEnv("NO_PROXY", "");
  return proxy;
}

test("a handshake carries custom headers and the URL's credentials, and nothing of a browser's", async () => {
  const url = await startEcho();
  const { socket, frames } = await open(`${url.replace("//", "//me:pw@")}/call?a=1`, { headers: { "X-Key": "k" } });
  socket.send("é");
  await expect.poll(() => frames[1]).toBe("é");
  expect(JSON.parse(frames[0])).toEqual({
    url: "/call?a=1",
    headers: {
      host: new URL(url).host,
      connection: "upgrade",
      upgrade: "websocket",
      "sec-websocket-key": expect.any(String),
      "sec-websocket-version": "13",
      "user-agent": "tableread",
      authorization: `Basic ${btoa("me:pw")}`,
      "x-key": "k",
    },
  });
});

test("a ping is answered", async () => {
  const { ping, bytesRead, frames } = await open(await startEcho());
  await expect.poll(() => frames.length).toBe(1);
  const before = bytesRead();
  ping();
  await expect.poll(bytesRead).toBeGreaterThan(before);
});

test("a message over the limit ends the connection, and is not delivered", async () => {
  const { socket, frames, closed } = await open(await startEcho());
  socket.send("x".repeat(1001));
  await closed;
  expect(frames).toHaveLength(1);
});

test("terminating ends it at once", async () => {
  const { terminate, closed } = await open(await startEcho());
  terminate();
  expect(await closed).toEqual([1006, ""]);
});

test("a close that the peer answers leaves no timer behind", async () => {
  const { socket, closed } = await open(await startEcho());
  const [set, clear] = [vi.spyOn(globalThis, "setTimeout"), vi.spyOn(globalThis, "clearTimeout")];
  onTestFinished(() => vi.restoreAllMocks());
  socket.close();
  const [{ value: graceTimer }] = set.mock.results;
  await closed;
  expect(clear.mock.calls.some(([timer]) => timer === graceTimer)).toBe(true);
});

test("a close frame ends it, even when the peer leaves the connection open", async () => {
  const { url, server } = await serving(listen(() => {}));
  server.on("upgrade", ({ headers }, socket) => {
    const accept = hash("sha1", `${headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`, "base64");
    socket.write(
      `HTTP/1.1 101 OK\r\nupgrade: websocket\r\nconnection: upgrade\r\nsec-websocket-accept: ${accept}\r\n\r\n`,
    );
    socket.write(Buffer.from([0x88, 2, 0x03, 0xe8]));
    socket.resume().on("end", () => socket.end());
  });
  expect(await (await open(url.replace("http", "ws"))).closed).toEqual([1000, ""]);
});

test.each([200, 302, 401])(
  "a handshake that is answered with %i gives that status, and is sent once",
  async (status) => {
    let count = 0;
    const { url } = await serving(
      listen((_, response) => response.writeHead(status, { location: `/${++count}` }).end()),
    );
    await expect(open(url.replace("http://", "ws://me:pw@"))).rejects.toMatchObject({ status });
    expect(count).toBe(1);
  },
);

test("a closed port is a network error", async () => {
  await expect(open(`ws://127.0.0.1:${await freePort()}`)).rejects.toMatchObject({
    message: "the connection was refused (ECONNREFUSED)",
    delivered: false,
  });
});

test("an abort ends a handshake that gets no answer", async () => {
  const controller = new AbortController();
  const { url } = await serving(listen(() => controller.abort(new Error("stop"))));
  await expect(open(url.replace("http", "ws"), controller)).rejects.toThrow("stop");
});

test("it is tunnelled through the proxy, with the same limit", async () => {
  const proxy = await useProxy();
  const url = behindProxy(await startEcho());
  const { socket, frames, closed } = await open(url);
  socket.send("hi");
  socket.send("x".repeat(1001));
  await closed;
  expect([frames.slice(1), proxy.seen]).toEqual([["hi"], [`CONNECT ${new URL(url).host}`]]);
});

test("a proxy that refuses is not taken for the peer", async () => {
  const proxy = await useProxy({ status: 403 });
  await expect(open(behindProxy(await startEcho()))).rejects.toMatchObject({
    message: `the proxy at ${proxy.url} (http_proxy) refused the request with HTTP 403`,
    delivered: false,
  });
});
