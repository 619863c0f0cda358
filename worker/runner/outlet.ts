import type { Transport } from "../../core/net/io.ts";
import type { RelayCall } from "../../core/net/relay-protocol.ts";
import type { Host } from "../host.ts";
import { relayTransport } from "./relay-transport.ts";
import { OBJECT_CALL, OUTSIDE_REQUEST, RequestWindow } from "./request-window.ts";
import { type Routes, routesFor, routeTo } from "./routing.ts";

/** Runs a few pieces of work at a time, in the order of their coming. */
class Lanes {
  #free: number;
  readonly #waiting: (() => void)[] = [];

  constructor(count: number) {
    this.#free = count;
  }

  async run<T>(work: () => Promise<T>): Promise<T> {
    if (this.#free-- <= 0) await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      return await work();
    } finally {
      this.#free++;
      this.#waiting.shift()?.();
    }
  }
}

/** All that leaves a Runner, held within its host's limits on requests and on connections that wait at once. */
export class Outlet {
  readonly window = new RequestWindow();
  readonly routes: Routes;
  readonly transport: Transport;
  readonly #trialLanes: Lanes;
  readonly #controlLane = new Lanes(1);

  constructor(host: Host, runId: () => string) {
    this.#trialLanes = new Lanes(host.settings.trialsPerRunner);
    const relay = async (call: RelayCall) => host.run(runId()).relay(call);
    this.routes = {
      direct: { fetch: (url, request) => this.#send(OUTSIDE_REQUEST, () => host.transport.fetch(url, request)) },
      // An abort is what frees the lane of the pull that it ends.
      relay: relayTransport((call) =>
        call.type === "abort" ? this.control(() => relay(call)) : this.callObject(() => relay(call)),
      ),
      relayedOrigins: new Set(),
      reachesPrivate: host.settings.reachesPrivate,
    };
    this.transport = {
      fetch: async (url, request) =>
        routeTo(url, routesFor(request, this.routes, host.settings.model.apiKey)).fetch(url, request),
    };
  }

  /** A call to another object on a trial's behalf. */
  callObject<T>(call: () => Promise<T>): Promise<T> {
    return this.#send(OBJECT_CALL, call);
  }

  /** A short call to the Run, which never waits behind a trial's request. */
  control<T>(call: () => Promise<T>): Promise<T> {
    this.window.count(OBJECT_CALL);
    return this.#controlLane.run(call);
  }

  #send<T>(cost: number, request: () => Promise<T>): Promise<T> {
    return this.#trialLanes.run(() => this.window.spend(cost, request));
  }
}
