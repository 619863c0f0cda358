import type { WebSocket } from "@cloudflare/workers-types";
import { BufferedSocket, type Connect, HandshakeRefused } from "../../core/voice/call/line.ts";
import { cloudflareTransport } from "./transport.ts";

export const cloudflareConnect: Connect = async (url, headers, signal) => {
  const request = { method: "GET", headers: { ...headers, Upgrade: "websocket" }, signal };
  const response = await cloudflareTransport.fetch(url.replace(/^ws/i, "http"), request);
  const wire = (response as { webSocket?: WebSocket | null }).webSocket;
  if (!wire) {
    await response.body?.cancel();
    throw new HandshakeRefused(response.status);
  }
  wire.accept();
  const socket: BufferedSocket = new BufferedSocket({
    send: (frame) => wire.send(frame),
    close() {
      wire.close(1000);
      // Here a socket that we have closed throws on the next send.
      socket.ended(1000, "");
    },
  });
  wire.addEventListener("message", ({ data }) => socket.receive(typeof data === "string" ? data : "(a binary frame)"));
  wire.addEventListener("close", ({ code, reason }) => socket.ended(code, reason));
  wire.addEventListener("error", () => socket.ended(1006, ""));
  return socket;
};
