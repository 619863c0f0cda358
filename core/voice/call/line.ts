import type * as z from "zod";
import type { Json } from "../../util/json.ts";

/** An open WebSocket of text frames. */
export interface Socket {
  send(frame: string): void;
  close(): void;
  /** Frames that came before this was called are delivered first. `onClose` is called once, for any ending. */
  listen(listener: { onFrame(frame: string): void; onClose(code: number, reason: string): void }): void;
}

/** The handshake was answered, and not with an upgrade. */
export class HandshakeRefused extends Error {
  override name = "HandshakeRefused";
  readonly status: number;

  constructor(status: number) {
    super(`HTTP ${status}`);
    this.status = status;
  }
}

/** Throws `HandshakeRefused`, or a `NetworkError` when nothing answers. */
export type Connect = (url: string, headers: Record<string, string>, signal: AbortSignal) => Promise<Socket>;

/** The carrier's end of one call. It runs beside the socket, so that pacing and timing never cross the relay. */
export interface Line<Command, Outcome> {
  /** Plays one turn in real time. One command runs at a time; between two, the line stays alive by itself. */
  run(command: Command, signal: AbortSignal): Promise<Outcome>;
  /** Ends the call as the carrier would, and stops every timer. */
  hangUp(): void;
}

/** Its setup, commands and outcomes are JSON, since they may travel over the relay. */
export interface CallProtocol<Setup = Json, Command = Json, Outcome = Json> {
  name: string;
  setup: z.ZodType<Setup>;
  command: z.ZodType<Command>;
  outcome: z.ZodType<Outcome>;
  open(socket: Socket, setup: Setup): Line<Command, Outcome>;
}

/** Holds what arrives until someone listens, for a host's `Connect`. */
export class BufferedSocket implements Socket {
  readonly send: Socket["send"];
  readonly close: Socket["close"];
  #listener: Parameters<Socket["listen"]>[0] | undefined;
  readonly #early: (() => void)[] = [];
  #closed = false;

  constructor(wire: Pick<Socket, "send" | "close">) {
    this.send = (frame) => void (this.#closed || wire.send(frame));
    this.close = () => void (this.#closed || wire.close());
  }

  listen(listener: Parameters<Socket["listen"]>[0]): void {
    this.#listener = listener;
    for (const event of this.#early.splice(0)) event();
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
    else this.#early.push(event);
  }
}
