import { generateKeyPairSync, sign, X509Certificate } from "node:crypto";
import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import { connect } from "node:net";
import { listen } from "../support/server.ts";

/** A made-up host name. Only the fake proxy knows it, and it takes it to mean loopback. */
export const PROXIED_HOST = "agent.test";

/** The address of a loopback server, as it is reached through the fake proxy. */
export const behindProxy = (url: string) => url.replace("127.0.0.1", PROXIED_HOST);

/**
 * A forward proxy that forwards plain HTTP and tunnels CONNECT, only ever to loopback. `seen` lists what it was asked.
 * With `credentials`, as `user:password`, it answers 407 to a request without them. With `status`, it refuses all.
 */
export async function startHttpProxy({ credentials, status } = {}) {
  const seen: string[] = [];
  const tunnels = new Set();

  function errorStatus(request, target) {
    seen.push(`${request.method} ${request.url}`);
    if (credentials && request.headers["proxy-authorization"] !== `Basic ${btoa(credentials)}`) return 407;
    return status ?? (target.hostname === PROXIED_HOST ? undefined : 502);
  }

  const { url, server, close } = await listen((request, response) => {
    const target = new URL(request.url);
    const error = errorStatus(request, target);
    if (error) return response.writeHead(error).end("refused by the proxy");
    const { "proxy-authorization": _, ...headers } = request.headers;
    const path = target.pathname + target.search;
    const options = { host: "127.0.0.1", port: target.port, path, method: request.method, headers, agent: false };
    const upstream = httpRequest(options, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(upstream).on("error", () => response.destroy());
  });

  server.on("connect", (request, socket) => {
    const target = new URL(`http://${request.url}`);
    tunnels.add(socket.on("error", () => {}));
    const error = errorStatus(request, target);
    if (error) return socket.end(`HTTP/1.1 ${error} Refused\r\ncontent-length: 0\r\n\r\n`);
    const upstream = connect(Number(target.port), "127.0.0.1", () => {
      socket.write("HTTP/1.1 200 Connected\r\n\r\n");
      socket.pipe(upstream).pipe(socket);
    });
    upstream.on("error", () => socket.destroy());
    socket.on("close", () => upstream.destroy());
  });

  return {
    url,
    seen,
    close() {
      for (const socket of tunnels) socket.destroy();
      return close();
    },
  };
}

/** Serves `handler` over TLS on loopback. Its `url` names `PROXIED_HOST`, as does its self-signed `cert`. */
export async function listenBehindProxy(handler) {
  const { key, cert } = selfSignedCertificate(PROXIED_HOST);
  const server = createHttpsServer({ key, cert }, handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  return { url: `https://${PROXIED_HOST}:${server.address().port}`, cert, server, close };
}

/** Node can read certificates but not make them, so this writes the smallest one that TLS accepts, in DER. */
function selfSignedCertificate(host: string) {
  const der = (tag, ...parts) => {
    const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
    const length = content.length < 128 ? [content.length] : [0x81, content.length];
    return Buffer.concat([Buffer.from([tag, ...length]), content]);
  };
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const ed25519 = der(0x30, der(0x06, [0x2b, 0x65, 0x70]));
  const name = der(0x30, der(0x31, der(0x30, der(0x06, [0x55, 0x04, 0x03]), der(0x0c, host))));
  const validity = der(0x30, der(0x17, "200101000000Z"), der(0x17, "490101000000Z"));
  const key = publicKey.export({ type: "spki", format: "der" });
  const signed = der(0x30, der(0x02, [1]), ed25519, name, validity, name, key);
  const whole = der(0x30, signed, ed25519, der(0x03, [0], sign(null, signed, privateKey)));
  return { key: privateKey.export({ type: "pkcs8", format: "pem" }), cert: new X509Certificate(whole).toString() };
}
