import { type HttpRequest, NetworkError, type Transport } from "../net/io.ts";
import { type Json, tryParseJson } from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";
import { type CallRequest, type CallResponse, callRequest, isCallUrl, type PhoneCall } from "../voice/call/protocol.ts";
import { type Connect, HandshakeRefused } from "../voice/call/socket.ts";
import { findAgentType } from "./index.ts";

/** A call is hung up when its trial has sent nothing for this long. The trial is gone, for example after a restart. */
const IDLE_MS = 150_000;

interface OpenCall {
  trial: string;
  call: PhoneCall<unknown, unknown>;
  parseCommand(command: Json): unknown;
  /** Aborted when we hang up. */
  hungUp: AbortController;
  timers: { maxLength: ReturnType<typeof setTimeout>; idle?: ReturnType<typeof setTimeout> };
}

/**
 * Keeps phone calls open between turns. It wraps a transport: a request to a ws:// or wss:// URL is a `CallRequest` that
 * it carries out, and any other request passes through.
 *
 * It runs wherever the agent's socket is opened: on the embedded host, in a Runner, or in the relay's client.
 */
export class CallManager implements Transport {
  readonly #http: Transport;
  readonly #connect: Connect;
  readonly #calls = new Map<string, OpenCall>();
  /** The ids of calls that were hung up for reaching the maximum length. */
  readonly #tooLong = new Set<string>();

  constructor(http: Transport, connect: Connect) {
    this.#http = http;
    this.#connect = connect;
  }

  readonly fetch = (url: string, request: HttpRequest): Promise<Response> =>
    isCallUrl(url) ? this.#handle(url, request) : this.#http.fetch(url, request);

  hangUpAll(): void {
    for (const id of this.#calls.keys()) this.#hangUp(id);
  }

  async #handle(url: string, { body, signal }: HttpRequest): Promise<Response> {
    const text = typeof body === "string" ? body : new TextDecoder().decode(body);
    const { data: request } = callRequest.safeParse(tryParseJson(text));
    if (!request) throw new NetworkError("a ws:// or wss:// URL can only be used for phone calls", false);
    if (request.type === "dial") return Response.json(await this.#dial(url, request, signal));
    if (request.type === "run") return Response.json(await this.#run(request.call, request.command, signal));
    this.#hangUp(request.call);
    this.#tooLong.delete(request.call);
    return Response.json({ done: true } satisfies CallResponse);
  }

  async #dial(
    url: string,
    { call: id, trial = id, protocol: agentType, headers, setup }: Extract<CallRequest, { type: "dial" }>,
    signal: AbortSignal,
  ): Promise<CallResponse> {
    const protocol = await findAgentType(agentType)?.callProtocol?.();
    if (!protocol) throw new NetworkError(`this version of Tableread cannot place a ${agentType} call`, false);
    const settings = protocol.setup.parse(setup);
    // A trial that has moved to another Runner does not know about the call that it left open here.
    for (const [earlier, open] of this.#calls) if (open.trial === trial) this.#hangUp(earlier);
    try {
      const call = protocol.open(await this.#connect(url, headers, signal), settings);
      const maxLength = setTimeout(() => {
        this.#tooLong.add(id);
        this.#hangUp(id);
      }, LIMITS.callSeconds * 1000);
      const open = {
        trial,
        call,
        parseCommand: (command: Json) => protocol.command.parse(command),
        hungUp: new AbortController(),
        timers: { maxLength },
      };
      this.#calls.set(id, open);
      this.#startIdleTimer(id, open);
      return { done: true };
    } catch (error) {
      if (error instanceof HandshakeRefused) return { refused: error.status };
      throw error;
    }
  }

  async #run(id: string, command: Json, signal: AbortSignal): Promise<CallResponse> {
    const lost = (): CallResponse => ({ lost: this.#tooLong.has(id) ? "too_long" : "unknown" });
    const open = this.#calls.get(id);
    if (!open) return lost();
    if (open.timers.idle) clearTimeout(open.timers.idle);
    try {
      const outcome = await open.call.run(open.parseCommand(command), AbortSignal.any([signal, open.hungUp.signal]));
      // If we hung up ourselves, the outcome would wrongly say that the agent did.
      if (open.hungUp.signal.aborted) return lost();
      this.#startIdleTimer(id, open);
      return { done: true, outcome: outcome as Json };
    } catch (error) {
      if (open.hungUp.signal.aborted) return lost();
      this.#hangUp(id);
      throw error;
    }
  }

  #startIdleTimer(id: string, open: OpenCall): void {
    open.timers.idle = setTimeout(() => this.#hangUp(id), IDLE_MS);
  }

  #hangUp(id: string): void {
    const open = this.#calls.get(id);
    if (!open) return;
    this.#calls.delete(id);
    for (const timer of Object.values(open.timers)) clearTimeout(timer);
    open.hungUp.abort();
    open.call.hangUp();
  }
}
