import { DurableObject } from "cloudflare:workers";
import type {
  DurableObjectState,
  Request as WorkersRequest,
  Response as WorkersResponse,
} from "@cloudflare/workers-types";
import type { Hono } from "hono";
import { createApp } from "../api/app.ts";
import { type Host, invoke, type ObjectStorage, type Place, remote } from "../host.ts";
import { CallDepth, depthBehindFront, FRESH, TOO_DEEP } from "./call-depth.ts";
import { cloudflareHost, type Env } from "./host.ts";
import { HAND_OVER_HEADER, type HandOver } from "./objects.ts";

/** An object must take an alarm that comes early. One that stays in its alarm must be able to leave it. */
type Alarmed = object & { alarm?(): Promise<void>; endAlarm?(): void };

/**
 * Wraps an object in a Durable Object class. The objects know nothing of Cloudflare, so the embedded host can run them
 * too.
 */
export function durable(Implementation: new (storage: ObjectStorage, host: Host) => object) {
  return class extends DurableObject<Env> {
    readonly #depth: CallDepth;
    readonly #host: Host;
    readonly #object: Alarmed;
    #app: Hono | undefined;

    constructor(state: DurableObjectState, env: Env) {
      super(state, env);
      this.#depth = new CallDepth(() => {
        state.storage.setAlarm(Date.now()).catch(this.#host.report);
        this.#object.endAlarm?.();
      });
      this.#host = cloudflareHost(env, this.#depth);
      this.#object = new Implementation(state.storage, this.#host);
    }

    /** A caller that runs older code states no depth. */
    call(method: string, args: unknown[], depth = TOO_DEEP): unknown {
      if (method === "alarm") return this.#depth.receive(FRESH, () => this.#object.alarm?.());
      return this.#depth.receive(depth, () => invoke(this.#object, method, args));
    }

    override async alarm(): Promise<void> {
      await this.call("alarm", []);
    }

    /** Answers a request that the front Worker has handed over, with the same routes. */
    override async fetch(request: WorkersRequest): Promise<WorkersResponse> {
      const { headers } = request;
      const { place, principal }: HandOver = JSON.parse(decodeURIComponent(headers.get(HAND_OVER_HEADER) ?? ""));
      const app = this.#app ?? createApp(hostInside(place, this.#object, this.#host));
      this.#app = app;
      const answer = () => app.fetch(request as unknown as Request, { principal });
      const response = await this.#depth.receive(depthBehindFront(headers), answer);
      response.headers.set(HAND_OVER_HEADER, "answered");
      return response as unknown as WorkersResponse;
    }
  };
}

/** The host for the routes that run inside the `object` at `place`. They call that object directly. */
function hostInside(place: Place, object: object, host: Host): Host {
  const inside = { ...host, handOver: undefined };
  const itself = <T>() => remote<T>(async (method, args) => invoke(object, method, args));
  if (!("run" in place)) return inside;
  if (place.runner === undefined) return { ...inside, run: (id) => (id === place.run ? itself() : host.run(id)) };
  return {
    ...inside,
    runner: (id, index) => (id === place.run && index === place.runner ? itself() : host.runner(id, index)),
  };
}
