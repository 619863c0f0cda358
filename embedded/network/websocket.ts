import { NetworkError } from "../../core/net/io.ts";
import { LIMITS } from "../../core/util/limits.ts";
import { BufferedSocket, type Connect, HandshakeRefused } from "../../core/voice/call/line.ts";

/** A peer that never answers our close must not keep the process alive for half a minute. */
const CLOSE_GRACE_MS = 1000;

export const nodeConnect: Connect = async (url, headers, signal) => {
  const { WebSocket } = await import("ws");
  signal.throwIfAborted();
  const wire = new WebSocket(url, { headers, perMessageDeflate: false, maxPayload: LIMITS.answerBytes });
  const socket = new BufferedSocket({
    send: (frame) => wire.send(frame),
    close() {
      wire.close(1000);
      setTimeout(() => wire.terminate(), CLOSE_GRACE_MS).unref();
    },
  });
  wire.on("message", (data) => socket.receive(String(data)));
  wire.on("close", (code, reason) => socket.ended(code, String(reason)));

  const opened = Promise.withResolvers<void>();
  const abort = () => wire.terminate();
  signal.addEventListener("abort", abort);
  wire.on("open", opened.resolve);
  wire.on("error", (error: NodeJS.ErrnoException) =>
    opened.reject(new NetworkError(error.message || String(error.code), false)),
  );
  wire.on("unexpected-response", (_, response) => {
    opened.reject(new HandshakeRefused(response.statusCode ?? 500));
    wire.terminate();
  });
  await opened.promise.finally(() => signal.removeEventListener("abort", abort));
  return socket;
};
