import { type HttpRequest, type HttpResponse, NetworkError, type Transport } from "../net/io.ts";
import { type Json, tryParseJson } from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";
import { type Connect, HandshakeRefused, type Line } from "../voice/call/line.ts";
import { isCallUrl, type Order, order, type Receipt } from "../voice/call/orders.ts";

/** A call whose trial has sent nothing for this long has lost it, as to a restart. */
const IDLE_MS = 150_000;

interface Call {
  trial: string;
  line: Line<Json, Json>;
  parse(command: Json): Json;
  overdue: AbortController;
  timers: { length: ReturnType<typeof setTimeout>; idle?: ReturnType<typeof setTimeout> };
}

/** A transport that also holds calls. It is the last hop: on the embedded host, in a Runner, or in the relay's client. */
export class CallManager implements Transport {
  readonly #http: Transport;
  readonly #connect: Connect;
  readonly #calls = new Map<string, Call>();
  readonly #tooLong = new Set<string>();

  constructor(http: Transport, connect: Connect) {
    this.#http = http;
    this.#connect = connect;
  }

  readonly fetch = (url: string, request: HttpRequest): Promise<HttpResponse> =>
    isCallUrl(url) ? this.#take(url, request) : this.#http.fetch(url, request);

  hangUpAll(): void {
    for (const id of this.#calls.keys()) this.#hangUp(id);
  }

  async #take(url: string, { body, signal }: HttpRequest): Promise<HttpResponse> {
    const { data } = order.safeParse(tryParseJson(typeof body === "string" ? body : new TextDecoder().decode(body)));
    if (!data) throw new NetworkError("a ws:// or wss:// URL takes only calls", false);
    if (data.type === "dial") return Response.json(await this.#dial(url, data, signal));
    if (data.type === "run") return Response.json(await this.#run(data.call, data.command, signal));
    this.#hangUp(data.call);
    this.#tooLong.delete(data.call);
    return Response.json({ done: true } satisfies Receipt);
  }

  async #dial(
    url: string,
    { call: id, trial = id, protocol: name, headers, setup }: Extract<Order, { type: "dial" }>,
    signal: AbortSignal,
  ): Promise<Receipt> {
    const protocol = (await import("./twilio/protocols.ts")).CALL_PROTOCOLS.find((known) => known.name === name);
    if (!protocol) throw new NetworkError(`this version of Tableread cannot place a ${name} call`, false);
    const settings = protocol.setup.parse(setup);
    // A trial that has moved to another Runner no longer knows the call that it left here.
    for (const [earlier, call] of this.#calls) if (call.trial === trial) this.#hangUp(earlier);
    try {
      const line = protocol.open(await this.#connect(url, headers, signal), settings);
      const length = setTimeout(() => {
        this.#tooLong.add(id);
        this.#hangUp(id);
      }, LIMITS.callSeconds * 1000);
      const call = {
        trial,
        line,
        parse: (command: Json) => protocol.command.parse(command),
        overdue: new AbortController(),
        timers: { length },
      };
      this.#calls.set(id, call);
      this.#awaitNextOrder(id, call);
      return { done: true };
    } catch (error) {
      if (error instanceof HandshakeRefused) return { refused: error.status };
      throw error;
    }
  }

  async #run(id: string, command: Json, signal: AbortSignal): Promise<Receipt> {
    const lost = (): Receipt => ({ lost: this.#tooLong.has(id) ? "too_long" : "unknown" });
    const call = this.#calls.get(id);
    if (!call) return lost();
    if (call.timers.idle) clearTimeout(call.timers.idle);
    try {
      const outcome = await call.line.run(call.parse(command), AbortSignal.any([signal, call.overdue.signal]));
      // A line that we hung up ourselves must not read as one that the agent ended.
      if (call.overdue.signal.aborted) return lost();
      this.#awaitNextOrder(id, call);
      return { done: true, outcome };
    } catch (error) {
      if (call.overdue.signal.aborted) return lost();
      this.#hangUp(id);
      throw error;
    }
  }

  #awaitNextOrder(id: string, call: Call): void {
    call.timers.idle = setTimeout(() => this.#hangUp(id), IDLE_MS);
  }

  #hangUp(id: string): void {
    const call = this.#calls.get(id);
    if (!call) return;
    this.#calls.delete(id);
    for (const timer of Object.values(call.timers)) clearTimeout(timer);
    call.overdue.abort();
    call.line.hangUp();
  }
}
