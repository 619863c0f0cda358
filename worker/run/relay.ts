import {
  HEARTBEAT_MS,
  LONGEST_PULL_MS,
  type RelayCall,
  type ResponsePart,
  toWorker,
  withoutText,
} from "../../core/net/relay-protocol.ts";
import { tryParseJson } from "../../core/util/json.ts";

const SILENCE_MS = 3 * HEARTBEAT_MS;

export interface RelaySocket {
  send(message: string): void;
  close(): void;
  addEventListener(type: "message" | "close" | "error", listener: (event: { data?: unknown }) => void): void;
}

/** Passes Runners' calls to the client over its WebSocket. It stores nothing: after a restart, Runners call again. */
export class Relay {
  readonly #waiting = new Map<string, { call: RelayCall; answer(parts: ResponsePart[]): void }>();
  #socket: RelaySocket | undefined;
  #takesText = false;
  #lastMessageAt = 0;
  #restoredAt = Date.now();

  get isUp(): boolean {
    return this.#socket !== undefined && Date.now() - this.#lastMessageAt < SILENCE_MS;
  }

  wasDownSince(time: number): boolean {
    return !this.isUp || this.#restoredAt > time;
  }

  attach(socket: RelaySocket): void {
    this.close();
    this.#markAlive();
    this.#socket = socket;
    this.#takesText = false;
    socket.addEventListener("message", ({ data }) => {
      const message = toWorker.safeParse(tryParseJson(String(data))).data;
      if (!message || socket !== this.#socket) return;
      this.#markAlive();
      this.#takesText ||= message.takesText === true;
      this.#waiting.get(message.ticket ?? "")?.answer(message.parts);
    });
    for (const end of ["close", "error"] as const)
      socket.addEventListener(end, () => socket === this.#socket && this.close());
    for (const [ticket, { call }] of this.#waiting) this.#send(ticket, call);
  }

  /**
   * Sends a call and returns the answer. That is empty if the client did not answer in time, and the caller asks again.
   */
  call(call: RelayCall): Promise<ResponsePart[]> {
    const ticket = crypto.randomUUID();
    return new Promise((resolve) => {
      const answer = (parts: ResponsePart[]) => {
        clearTimeout(timer);
        this.#waiting.delete(ticket);
        resolve(parts);
      };
      const timer = setTimeout(answer, LONGEST_PULL_MS + SILENCE_MS, []);
      this.#waiting.set(ticket, { call, answer });
      this.#send(ticket, call);
      // The Runner's next message waits behind an abort, which has no answer worth waiting for.
      if (call.type === "abort") resolve([]);
    });
  }

  /** Closes the socket and fails every waiting call, so that none is sent to a client that it was not meant for. */
  reset(): void {
    this.close();
    for (const { answer } of this.#waiting.values())
      answer([{ type: "error", message: "the relay was closed", delivered: true }]);
  }

  close(): void {
    const socket = this.#socket;
    this.#socket = undefined;
    try {
      socket?.close();
    } catch {
      // It is closed already.
    }
  }

  #markAlive(): void {
    if (!this.isUp) this.#restoredAt = Date.now();
    this.#lastMessageAt = Date.now();
  }

  #send(ticket: string, call: RelayCall): void {
    try {
      this.#socket?.send(JSON.stringify({ ticket, call: this.#takesText ? call : withoutText(call) }));
    } catch {
      this.close();
    }
  }
}
