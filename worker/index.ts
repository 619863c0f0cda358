import type { Request as WorkersRequest, Response as WorkersResponse } from "@cloudflare/workers-types";
import type { Hono } from "hono";
import { CLIENT_HEADER } from "../core/net/relay-protocol.ts";
import { createApp } from "./api/app.ts";
import { depthBehindFront } from "./cloudflare/call-depth.ts";
import { durable } from "./cloudflare/durable.ts";
import { type Env, frontHost } from "./cloudflare/host.ts";
import { isHttpError } from "./http-error.ts";
import { ProjectObject } from "./project/object.ts";
import { RunObject } from "./run/object.ts";
import { RunnerObject } from "./runner/object.ts";

declare const WebSocketPair: typeof import("@cloudflare/workers-types").WebSocketPair;
declare const Response: typeof WorkersResponse;

/** The Durable Object for a `ProjectObject`. wrangler.toml names these three classes. */
export class Project extends durable(ProjectObject) {}
/** The Durable Object for a `RunObject`. */
export class Run extends durable(RunObject) {
  /** A WebSocket cannot cross RPC, so the relay's upgrade comes as a request, with the client's own headers. */
  override async fetch(request: WorkersRequest): Promise<WorkersResponse> {
    const { headers } = request;
    if (!headers.has("Upgrade")) return super.fetch(request);
    const { 0: client, 1: server } = new WebSocketPair();
    server.accept();
    try {
      await this.call("attachRelay", [headers.get(CLIENT_HEADER) ?? "", server], depthBehindFront(headers));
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
    app ??= createApp(frontHost(env));
    return app.fetch(request);
  },
};
