// Answers the WebSockets that Twilio opens, and only those that it has signed.
import { createHmac, timingSafeEqual } from "node:crypto";
import { createServer } from "node:http";
import { WebSocketServer } from "ws";
import { conversationRelay } from "./conversation-relay.mjs";
import { mediaStream } from "./media-stream.mjs";

const PORT = Number(process.env.CLEANERS_PORT || 4330);
const { TWILIO_AUTH_TOKEN, PUBLIC_ORIGIN = `ws://127.0.0.1:${PORT}` } = process.env;
if (!TWILIO_AUTH_TOKEN) throw new Error("Set TWILIO_AUTH_TOKEN.");

const FRONT_ENDS = new Map([
  ["/relay", conversationRelay],
  ["/stream", mediaStream],
]);

function isSigned({ url, headers }) {
  const expected = createHmac("sha1", TWILIO_AUTH_TOKEN).update(`${PUBLIC_ORIGIN}${url}`).digest();
  const given = Buffer.from(headers["x-twilio-signature"] ?? "", "base64");
  return given.length === expected.length && timingSafeEqual(given, expected);
}

const sockets = new WebSocketServer({ noServer: true });
const server = createServer((request, response) => response.writeHead(request.url === "/health" ? 200 : 404).end());

server.on("upgrade", (request, connection, head) => {
  const refuse = (status) => connection.on("error", console.error).end(`HTTP/1.1 ${status}\r\n\r\n`);
  const frontEnd = FRONT_ENDS.get(request.url);
  if (!frontEnd) return refuse("404 Not Found");
  if (!isSigned(request)) return refuse("403 Forbidden");
  sockets.handleUpgrade(request, connection, head, (socket) => {
    const receive = frontEnd(socket);
    socket.on("error", console.error).on("message", (frame) => {
      try {
        receive(JSON.parse(frame));
      } catch (error) {
        console.error(error);
        socket.close(1011);
      }
    });
  });
});
server.listen(PORT, "127.0.0.1");
