import { DurableObject } from "cloudflare:workers";
import type {
  DurableObjectState,
  Request as WorkersRequest,
  Response as WorkersResponse,
} from "@cloudflare/workers-types";
import type { Hono } from "hono";
import { CLIENT_HEADER } from "../core/net/relay-protocol.ts";
import { createApp } from "./api/app.ts";
import { cloudflareHost, type Env } from "./cloudflare/host.ts";
import { type Host, invoke, type ObjectStorage } from "./host.ts";
import { isHttpError } from "./http-error.ts";
import { ProjectObject } from "./project/object.ts";
import { RunObject } from "./run/object.ts";
import { RunnerObject } from "./runner/object.ts";

declare const WebSocketPair: typeof import("@cloudflare/workers-types").WebSocketPair;
declare const Response: typeof WorkersResponse;

/**
 * Wraps an object in a Durable Object class. The objects know nothing of Cloudflare, so the embedded host can run them
 * too.
 */
function durable(Implementation: new (storage: ObjectStorage, host: Host) => object) {
  return class extends DurableObject<Env> {
    readonly #object: object;

    constructor(state: DurableObjectState, env: Env) {
      super(state, env);
      this.#object = new Implementation(state.storage, cloudflareHost(env));
    }

    call(method: string, args: unknown[]): unknown {
      return invoke(this.#object, method, args);
    }

    override async alarm(): Promise<void> {
      await this.call("alarm", []);
    }
  };
}

/** The Durable Object for a `ProjectObject`. wrangler.toml names these three classes. */
export class Project extends durable(ProjectObject) {}
/** The Durable Object for a `RunObject`. */
export class Run extends durable(RunObject) {
  /** A WebSocket cannot cross RPC, so the relay's upgrade comes as a request. */
  override fetch(request: WorkersRequest): WorkersResponse {
    const { 0: client, 1: server } = new WebSocketPair();
    server.accept();
    try {
      this.call("attachRelay", [request.headers.get(CLIENT_HEADER) ?? "", server]);
    } catch (error) {
      server.close();
      if (!isHttpError(error)) throw error;
      return Response.json({ error: error.message }, { status: error.status });
    }
    return new Response(null, { status: 101, webSocket: client });
  }
}
/** The Durable Object for a `RunnerObject`. */
export class Runner extends durable(RunnerObject) {}

let app: Hono | undefined;

export default {
  fetch(request: Request, env: Env) {
    app ??= createApp(cloudflareHost(env));
    return app.fetch(request);
  },
};
