import type { Socket as NetSocket } from "node:net";
import type { Dispatcher } from "undici";
import { NetworkError } from "../../core/net/io.ts";
import { LIMITS } from "../../core/util/limits.ts";
import { BufferedSocket, type Connect, HandshakeRefused, type Socket } from "../../core/voice/call/socket.ts";
import type { Route } from "./connections.ts";
import { networkError } from "./errors.ts";

/** A peer that never answers our close must not keep the process alive. */
const CLOSE_GRACE_MS = 1000;

export interface NodeWebSocket {
  socket: Socket;
  ping(): void;
  /** How many bytes the peer has sent so far, pongs included. */
  bytesRead(): number;
  /** Drops the connection without a closing handshake. */
  terminate(): void;
}

/** Opens the WebSocket of a phone call. */
export const nodeConnect: Connect = async (url, headers, signal) =>
  (await openWebSocket(url, headers, signal, LIMITS.answerBytes)).socket;

/**
 * Opens a WebSocket, through the proxy if one is set. `signal` ends only the handshake.
 * Throws `HandshakeRefused`, or a `NetworkError` when nothing answers.
 */
export async function openWebSocket(
  url: string,
  headers: Record<string, string>,
  signal: AbortSignal,
  maxMessageBytes: number,
): Promise<NodeWebSocket> {
  const [{ WebSocket, ping }, { Connections }] = await Promise.all([
    import("./undici-extras.ts"),
    import("./connections.ts"),
  ]);
  const connections = new Connections({ webSocket: { maxPayloadSize: maxMessageBytes } });
  const terminate = () => connections.close();
  const route = await connections.route(new URL(url.replace(/^ws/i, "http")), headers);
  signal.throwIfAborted();

  const opened = Promise.withResolvers<void>();
  let tcp: NetSocket | undefined;
  const dispatcher = handshakeDispatcher(route, (upgraded) => (tcp = upgraded), opened.reject);
  // The dispatcher has the real address. Given here, it would be refused on the ports that browsers block, such as 5060.
  const webSocket = new WebSocket("ws://localhost", { dispatcher });
  webSocket.binaryType = "arraybuffer";
  let closeTimer: NodeJS.Timeout | undefined;
  const socket = new BufferedSocket({
    send: (frame) => webSocket.send(frame),
    close() {
      webSocket.close(1000);
      closeTimer ??= setTimeout(terminate, CLOSE_GRACE_MS).unref();
    },
  });
  webSocket.onopen = () => {
    // After a close frame, undici reports nothing until the peer ends the connection, and some peers wait for us.
    tcp?.on("data", () => webSocket.readyState === WebSocket.CLOSING && tcp?.end());
    opened.resolve();
  };
  webSocket.onmessage = ({ data }) => socket.receive(typeof data === "string" ? data : Buffer.from(data).toString());
  webSocket.onclose = ({ code, reason }) => {
    opened.reject(new NetworkError("the answer to the WebSocket handshake is not valid", false));
    socket.ended(code, reason);
    clearTimeout(closeTimer);
    terminate();
  };

  const abort = () => opened.reject(signal.reason);
  signal.addEventListener("abort", abort);
  try {
    await opened.promise;
    return { socket, ping: () => ping(webSocket), bytesRead: () => tcp?.bytesRead ?? 0, terminate };
  } catch (error) {
    terminate();
    throw error;
  } finally {
    signal.removeEventListener("abort", abort);
  }
}

/**
 * Sends a WebSocket's handshake along `route`, and reports how it went, which the standard `WebSocket` hides.
 * It keeps only the headers that the protocol needs: no browser's headers, and no offer to compress.
 */
function handshakeDispatcher(
  { dispatcher, target, proxy }: Route,
  onUpgrade: (socket: NetSocket) => void,
  onFailure: (error: Error) => void,
): Dispatcher {
  return dispatcher.compose((dispatch) => (request, handler) => {
    const offered = Object.entries(request.headers ?? {}).filter(([name]) =>
      /^sec-websocket-(key|version)$/i.test(name),
    );
    return dispatch(
      {
        ...target,
        method: "GET",
        upgrade: "websocket",
        headers: { ...target.headers, ...Object.fromEntries(offered) },
      },
      {
        onRequestStart: (...event) => handler.onRequestStart?.(...event),
        onRequestUpgrade(controller, status, headers, socket) {
          onUpgrade(socket as NetSocket);
          handler.onRequestUpgrade?.(controller, status, headers, socket);
        },
        onResponseStart(_controller, status) {
          if (status >= 200) onFailure(new HandshakeRefused(status));
        },
        onResponseError(controller, error) {
          onFailure(networkError(error, false, proxy));
          handler.onResponseError?.(controller, error);
        },
      },
    );
  });
}
