interface SocketListener {
  onFrame(frame: string): void;
  /** Called once, however the socket closed. */
  onClose(code: number, reason: string): void;
}

/** An open WebSocket that carries text frames, on either host. */
export interface Socket {
  send(frame: string): void;
  close(): void;
  /** Frames that arrived before this was called are delivered first. */
  listen(listener: SocketListener): void;
}

/** Thrown when the server answers a WebSocket handshake with an ordinary HTTP response. */
export class HandshakeRefused extends Error {
  override name = "HandshakeRefused";
  readonly status: number;

  constructor(status: number) {
    super(`HTTP ${status}`);
    this.status = status;
  }
}

/** Opens a WebSocket. Each host has its own. It throws `HandshakeRefused`, or a `NetworkError` if nothing answers. */
export type Connect = (url: string, headers: Record<string, string>, signal: AbortSignal) => Promise<Socket>;

/** A `Socket` that queues events until it has a listener. A host's `Connect` feeds it from the real WebSocket. */
export class BufferedSocket implements Socket {
  readonly send: Socket["send"];
  readonly close: Socket["close"];
  #listener: SocketListener | undefined;
  readonly #queued: (() => void)[] = [];
  #closed = false;

  constructor(webSocket: Pick<Socket, "send" | "close">) {
    this.send = (frame) => void (this.#closed || webSocket.send(frame));
    this.close = () => void (this.#closed || webSocket.close());
  }

  listen(listener: SocketListener): void {
    this.#listener = listener;
    for (const event of this.#queued.splice(0)) event();
  }

  receive(frame: string): void {
    this.#deliver(() => this.#listener?.onFrame(frame));
  }

  ended(code: number, reason: string): void {
    if (!this.#closed) this.#deliver(() => this.#listener?.onClose(code, reason));
    this.#closed = true;
  }

  #deliver(event: () => void): void {
    if (this.#listener) event();
    else this.#queued.push(event);
  }
}
