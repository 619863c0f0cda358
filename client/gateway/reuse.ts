import { setTimeout as sleep } from "node:timers/promises";
import type { RecordedAnswer, ReuseReport, ReuseRequest } from "../../core/net/gateway-protocol.ts";
import { takeExchange } from "../../core/reuse/record.ts";
import { RequestLog, shapeOf } from "../../core/reuse/request-log.ts";
import { partsOf } from "../../core/reuse/request-parts.ts";
import type { Json, JsonObject } from "../../core/util/json.ts";
import type { ReadRequest } from "./exchange.ts";
import { forwardedHeaders } from "./forward.ts";

type Answer = RecordedAnswer["answer"];

/** One model call of a conversation that is recorded or replayed. */
export interface ReusedCall {
  /** In a replay: the answer to give in the provider's place. */
  recorded?: Promise<Response>;
  /** While recording: returns the same response, and copies it as it is read. */
  copy?(response: Response): Response;
  /** While recording: takes the whole answer, once it has been read. */
  finish?(joined: Json): void;
}

/** Records one conversation's model calls, or answers them from a record. The trial decides what they prove. */
export class GatewayReuse {
  readonly #log: RequestLog;
  /** Both are set in a replay. */
  readonly #answers: RecordedAnswer[] | undefined;
  readonly #unused: RecordedAnswer[] | undefined;
  readonly #isPaced: boolean;
  #report: ReuseReport = { exchanges: [], values: {}, holdsKey: false };

  constructor(conversationId: string, { ignore, answers, isPaced = false }: ReuseRequest) {
    this.#log = new RequestLog(conversationId, ignore);
    this.#answers = answers;
    this.#unused = answers?.slice();
    this.#isPaced = isPaced;
  }

  /** Begins a call with `body`, which may be one of the gateway's own that follows the agent's `request`. */
  begin({ url, headers, secrets, signal }: ReadRequest, body: JsonObject): ReusedCall {
    const request = this.#log.add(partsOf({ url, headers: forwardedHeaders(headers), body }));
    Object.assign(this.#report.values, secrets.redact(this.#log.takeValues()));
    if (this.#unused) {
      this.#report.exchanges.push({ request });
      // After a difference the turn only has to end. An error could crash the agent, so it gets the answer to a request
      // of the same form, or else the provider's.
      const { answer } =
        takeExchange(this.#unused, request, "digest") ?? takeExchange(this.#unused, request, "shape") ?? {};
      return { recorded: answer && responseOf(this.#isPaced ? answer : { ...answer, pace: [] }, signal) };
    }

    const startMs = performance.now();
    const elapsedMs = () => Math.round(performance.now() - startMs);
    const chunks: Uint8Array[] = [];
    const pace: Answer["pace"] = [];
    let type = "";
    return {
      copy(response) {
        type = response.headers.get("content-type") ?? "";
        const copier = new TransformStream<Uint8Array, Uint8Array>({
          transform(chunk, controller) {
            chunks.push(chunk);
            pace.push([elapsedMs(), chunk.length]);
            controller.enqueue(chunk);
          },
        });
        return new Response(response.body?.pipeThrough(copier), response);
      },
      finish: (joined) => {
        const answer = { type, text: Buffer.concat(chunks).toString(), pace };
        const exchange = { request, answer, joined, ms: elapsedMs() };
        if (secrets.redact(exchange) === exchange) this.#report.exchanges.push(exchange);
        else this.#report.holdsKey = true;
      },
    };
  }

  /** In a replay: a recorded answer of the right form, for a request that may be any conversation's. */
  standIn({ url, headers, signal }: ReadRequest, body: JsonObject): ReusedCall | undefined {
    const shape = shapeOf(partsOf({ url, headers: forwardedHeaders(headers), body }));
    const answer = this.#answers?.findLast(({ request }) => request.shape === shape)?.answer;
    return answer && { recorded: responseOf({ ...answer, pace: [] }, signal) };
  }

  /** Hands over what has been seen since the last call. */
  takeReport(): ReuseReport {
    const report = this.#report;
    this.#report = { exchanges: [], values: {}, holdsKey: false };
    return report;
  }
}

/** Gives a recorded answer piece by piece. Its headers come with the first piece. */
async function responseOf({ type, text, pace }: Answer, signal: AbortSignal): Promise<Response> {
  const startMs = performance.now();
  async function waitUntil(ms = 0) {
    const leftMs = startMs + ms - performance.now();
    if (leftMs > 0) await sleep(leftMs, undefined, { signal });
  }
  async function* pieces() {
    let rest = Buffer.from(text);
    for (const [ms, bytes] of pace) {
      await waitUntil(ms);
      yield rest.subarray(0, bytes);
      rest = rest.subarray(bytes);
    }
    yield rest;
  }
  await waitUntil(pace[0]?.[0]);
  return new Response(pieces(), { headers: { "content-type": type } });
}
