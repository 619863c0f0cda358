import type { WebSocket } from "@cloudflare/workers-types";
import { BufferedSocket, type Connect, HandshakeRefused } from "../../core/voice/call/socket.ts";
import { cloudflareTransport } from "./transport.ts";

/** Opens the WebSocket of a phone call from workerd, where a handshake is a `fetch`. */
export const cloudflareConnect: Connect = async (url, headers, signal) => {
  const request = { method: "GET", headers: { ...headers, Upgrade: "websocket" }, signal };
  const response = await cloudflareTransport.fetch(url.replace(/^ws/i, "http"), request);
  const webSocket = (response as { webSocket?: WebSocket | null }).webSocket;
  if (!webSocket) {
    await response.body?.cancel();
    throw new HandshakeRefused(response.status);
  }
  webSocket.accept();
  const socket: BufferedSocket = new BufferedSocket({
    send: (frame) => webSocket.send(frame),
    close() {
      webSocket.close(1000);
      // In workerd, sending on a socket that we have closed throws.
      socket.ended(1000, "");
    },
  });
  webSocket.addEventListener("message", ({ data }) =>
    socket.receive(typeof data === "string" ? data : "(a binary frame)"),
  );
  webSocket.addEventListener("close", ({ code, reason }) => socket.ended(code, reason));
  webSocket.addEventListener("error", () => socket.ended(1006, ""));
  return socket;
};
