// How the front Worker and the objects reach an object: by calling a method, or by handing it a request.
import type { DurableObjectNamespace } from "@cloudflare/workers-types";
import { sleep } from "../../core/net/host-io.ts";
import { type Host, type Place, type Remote, remote } from "../host.ts";
import { HttpError } from "../http-error.ts";
import type { Principal } from "../principal.ts";
import type { CallDepth } from "./call-depth.ts";

/** On a request it holds a `HandOver`. On the response it shows that the object knew what to do with that. */
export const HAND_OVER_HEADER = "Tableread-Hand-Over";

/** What the front Worker tells an object about a request. Only the front Worker can reach an object. */
export interface HandOver {
  place: Place;
  principal?: Principal;
}

const CALL_ATTEMPTS = 4;
/** The front Worker keeps a body of up to this size, so that it can send it again. Any other streams through. */
const KEPT_BODY_BYTES = 16_384;

interface Stub {
  call(method: string, args: unknown[], depth: number): Promise<unknown>;
  fetch(request: Request): Promise<Response>;
}

/** A stub that has thrown is broken, so each try takes a new one. */
export const stubOf = (namespace: DurableObjectNamespace, name: string) => namespace.getByName(name) as unknown as Stub;

type ObjectError = Partial<Record<"retryable" | "overloaded" | "durableObjectReset", boolean>>;

async function retried<T>(send: () => Promise<T>, attempts = CALL_ATTEMPTS): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await send();
    } catch (error) {
      const { retryable, overloaded, durableObjectReset } = error as ObjectError;
      if (!(retryable || durableObjectReset) || overloaded || attempt === attempts) throw error;
      await sleep(Math.random() * 100 * 2 ** attempt);
    }
  }
}

/** A remote object whose calls are retried, which every method allows. */
export function objectIn<T>(
  namespace: DurableObjectNamespace,
  name: string,
  caller: Pick<CallDepth, "send">,
): Remote<T> {
  return remote<T>((method, args) =>
    retried(() => caller.send((depth) => stubOf(namespace, name).call(method, args, depth))),
  );
}

/** See `Host.handOver`. No code reads a large body on its way, in either direction. */
export async function handOver(
  stub: () => Stub,
  request: Request,
  about: HandOver,
  report: Host["report"],
): Promise<Response | Request> {
  const headers = new Headers(request.headers);
  headers.set(HAND_OVER_HEADER, encodeURIComponent(JSON.stringify(about)));
  headers.delete("Upgrade");
  // A GET that arrives with `Content-Length: 0` has a body, but no GET can be made with one.
  const sent = ["GET", "HEAD"].includes(request.method) ? null : request.body;
  const streams = sent && Number(headers.get("Content-Length") ?? Infinity) > KEPT_BODY_BYTES;
  const body = streams ? sent : sent && (await request.arrayBuffer());
  const copy = () => new Request(request.url, { method: request.method, headers, body, redirect: "manual" });

  // For some minutes after an upgrade an object may run older code, which throws or takes this for the relay.
  const answer = await retried(() => stub().fetch(copy()), streams ? 1 : CALL_ATTEMPTS).catch((error: ObjectError) => {
    if (error.overloaded) throw error;
    report(error);
  });
  if (answer?.headers.has(HAND_OVER_HEADER)) {
    const response = new Response(answer.body, answer);
    response.headers.delete(HAND_OVER_HEADER);
    return response;
  }
  await answer?.body?.cancel();
  if (!streams) return copy();
  const error = new HttpError(
    503,
    "The Worker may have been restarting. Send the request again. If that fails too, its log has the cause.",
  );
  throw Object.assign(error, { retryAfterSeconds: 1 });
}
