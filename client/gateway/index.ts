// The model gateway: a loopback proxy between a started agent and its model providers.
//   base-urls.ts      which variables point the agent here, and where they pointed before
//   turns.ts          which turns may be in flight together, and whose each request is (attribution.ts,
//                     linger.ts, bypass-check.ts)
//   exchange.ts       answers one request, asking the model again after each mocked call (provider.ts, reply.ts)
//   history.ts        puts mocked calls back into later requests
//   conversation.ts   what is kept of a conversation, and its line to the trial (input-log.ts)
//   reuse.ts          records a conversation's model calls, or answers them from a record
//   apis/             a file for each model API
// core/net/gateway-protocol.ts describes how a trial drives it.
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { isLoopback } from "../../core/run/addresses.ts";
import { isObject, tryParseJson } from "../../core/util/json.ts";
import { LIMITS, megabytes } from "../../core/util/limits.ts";
import { CREDENTIAL_NAME, PLAIN_WORD, Secrets } from "../../core/util/secrets.ts";
import { listenOnLoopback } from "../../embedded/network/listen.ts";
import { NodeTransport } from "../../embedded/network/transport.ts";
import type { Environment } from "../types.ts";
import { modelApiAt } from "./apis/index.ts";
import type { ModelApi, ModelRequest } from "./apis/model-api.ts";
import { cluesOf } from "./attribution.ts";
import { ANTHROPIC_ORIGIN, baseUrlsOf, withOrigin } from "./base-urls.ts";
import type { EngineApi } from "./conversation.ts";
import { Exchange } from "./exchange.ts";
import { type AgentRequest, forwardedHeaders, passOn, refuseUpgrade, sendError, tunnel } from "./forward.ts";
import { Providers } from "./provider.ts";
import { Turns } from "./turns.ts";

const SHOWN_PATHS = 3;

/** A process that holds one conversation. Its ports are its own, so they show whose each request is. */
export interface GatewayOwner {
  /** Set once the process has been given its conversation. */
  conversation?: string;
  /** Closes its ports. */
  closed: AbortSignal;
  /** Resolves when a request may be read. `openedTurns` counts the conversation's turns so far. */
  beforeRequest?(openedTurns: () => number, signal: AbortSignal): Promise<void>;
  /** Resolves when the tool calls in a model's answer may be acted on. */
  beforeToolCalls?(signal: AbortSignal): Promise<void>;
}

/** The gateway of one agent process. It listens on a port for each provider, and adds no credentials of its own. */
export class ModelGateway {
  readonly turns: Turns;
  readonly #transport = new NodeTransport();
  readonly #providers = new Providers(this.#transport);
  readonly #servers = new Set<Server>();
  readonly #tunnels = new Set<Duplex>();
  /** Some of the requests that were passed on unread. They may explain why no model request arrives. */
  readonly #unreadPaths = new Set<string>();
  #variables: string[] = [];
  #lastKeys = { joined: "", secrets: new Secrets([]) };

  constructor(engine: EngineApi) {
    this.turns = new Turns(engine, (hasAnswered) => this.#explainBypass(hasAnswered));
  }

  /** Starts listening, and returns the variables that point an agent with this environment at the gateway. */
  async listen(env: Environment, cwd: string, moreVariables: string[], root = cwd): Promise<Record<string, string>> {
    return this.listenFor(baseUrlsOf(env, cwd, moreVariables, root), env);
  }

  /** As `listen`, for base URLs that have been read already. With an `owner`, it is called for each process. */
  async listenFor(baseUrls: Map<string, string>, env: Environment, owner?: GatewayOwner) {
    if (owner) this.turns.expectOwnPorts();
    const listeners = new Map<string, string>();
    const variables: Record<string, string> = {};
    for (const [name, url] of baseUrls) {
      const { origin } = new URL(url);
      const own = listeners.get(origin) ?? (await this.#openPort(origin, owner));
      listeners.set(origin, own);
      variables[name] = withOrigin(url, own);
    }
    this.#variables = Object.keys(variables);
    const noProxy = [env.no_proxy || env.NO_PROXY, "127.0.0.1"].filter(Boolean).join(",");
    return {
      ...variables,
      ...(env.no_proxy !== "*" && env.NO_PROXY !== "*" && { NO_PROXY: noProxy, no_proxy: noProxy }),
      // OpenAI's Agents SDK would upload every test conversation.
      OPENAI_AGENTS_DISABLE_TRACING: env.OPENAI_AGENTS_DISABLE_TRACING ?? "1",
    };
  }

  close(): void {
    this.turns.stop();
    for (const server of this.#servers) server.close().closeAllConnections();
    for (const socket of this.#tunnels) socket.destroy();
    this.#transport.close();
  }

  async #openPort(origin: string, owner: GatewayOwner | undefined): Promise<string> {
    const server = createServer((incoming, to) => {
      this.#serve(incoming, to, origin, owner).catch((error) => sendError(to, 502, error.message));
    });
    server.on("upgrade", (incoming, socket, head) => this.#upgrade(incoming, socket, head, origin));
    this.#servers.add(server);
    owner?.closed.addEventListener("abort", () => this.#servers.delete(server) && server.close().closeAllConnections());
    return listenOnLoopback(server);
  }

  async #serve(incoming: IncomingMessage, to: ServerResponse, origin: string, owner?: GatewayOwner): Promise<void> {
    const url = targetOf(incoming, origin);
    if (!url) return sendError(to, 403, "it serves only requests for a path on loopback");
    const hungUp = new AbortController();
    to.on("close", () => to.writableFinished || hungUp.abort());
    const body = await readBody(incoming);
    if (!body)
      return this.#refuse(to, 413, `the request is larger than the limit of ${megabytes(LIMITS.modelRequestBytes)}`);
    const { method = "GET", headers } = incoming;
    const request = { url, method, headers, body, signal: hungUp.signal };
    const api = method === "POST" ? modelApiAt(url.pathname) : undefined;
    if (api) return this.#serveModelRequest(request, api, to, owner);

    this.#noteUnread(`${method} ${url.pathname}`);
    const sent = { ...request, headers: forwardedHeaders(headers), body: body.length > 0 ? body : undefined };
    await passOn(await this.#transport.fetch(url.href, sent), to, request.signal);
  }

  async #serveModelRequest(request: AgentRequest, api: ModelApi, to: ServerResponse, owner?: GatewayOwner) {
    const json = tryParseJson(request.body.toString());
    let model: ModelRequest;
    try {
      if (!isObject(json)) throw new Error("its body is not plain JSON");
      model = api.readRequest(json, request.url.pathname);
    } catch {
      // It is not passed on, since its answer could hold a tool call.
      return this.#refuse(to, 400, `the body for ${request.url.pathname} is not uncompressed JSON in that API's form`);
    }
    await owner?.beforeRequest?.(() => this.turns.countOf(owner.conversation), request.signal);
    const messages = api.readItems(model.items);
    const clues = cluesOf(request.headers, model, messages);
    const attribution = owner ? this.turns.attributeTo(owner.conversation) : this.turns.attribute(clues);
    const read = {
      ...request,
      api,
      json,
      model,
      messages,
      userText: clues.userText,
      receivedAt: performance.now(),
      secrets: this.#keysOf(request),
      beforeToolCalls: owner?.beforeToolCalls,
    };
    const running = new Exchange(read, to, this.#providers, attribution).run();
    const { requests } = attribution.payer ?? {};
    const tracked: Promise<void> = running.then(() => void requests?.delete(tracked));
    requests?.add(tracked);
  }

  #refuse(to: ServerResponse, status: number, why: string): void {
    this.#noteUnread(`a request that it refused (${why})`);
    this.turns.noteRefusedRequest(`The gateway refused a request of the agent's: ${why}.`);
    sendError(to, status, why);
  }

  #upgrade(incoming: IncomingMessage, socket: Duplex, head: Buffer, origin: string): void {
    this.#tunnels.add(socket);
    socket.on("error", () => socket.destroy()).on("close", () => this.#tunnels.delete(socket));
    const url = targetOf(incoming, origin);
    this.#noteUnread(`a WebSocket to ${url?.pathname}`);
    // The Responses API is also served over a WebSocket, where its tool calls would pass unseen.
    if (!url || modelApiAt(url.pathname)) refuseUpgrade(socket, "403 Forbidden");
    else tunnel(incoming, socket, head, url).catch(() => refuseUpgrade(socket, "502 Bad Gateway"));
  }

  /** The credentials of a request, so that they can be hidden in all that is reported of it. */
  #keysOf({ headers, url }: AgentRequest): Secrets {
    const keys = [...Object.entries(headers), ...url.searchParams]
      .filter(([name]) => CREDENTIAL_NAME.test(name) && name !== "idempotency-key")
      .map(([, value]) => String(value).replace(/^(Bearer|Basic) +/i, ""))
      .filter((key) => !PLAIN_WORD.test(key));
    const joined = keys.join("\n");
    if (joined !== this.#lastKeys.joined) this.#lastKeys = { joined, secrets: new Secrets(keys) };
    return this.#lastKeys.secrets;
  }

  #noteUnread(request: string): void {
    if (this.#unreadPaths.size < SHOWN_PATHS) this.#unreadPaths.add(request);
  }

  #explainBypass(hasAnswered: boolean): string {
    if (!hasAnswered) {
      return (
        "The agent failed on its first turns, and none of them sent a model request to the gateway. The run stopped, in " +
        "case the agent calls its model directly and runs real tools. Fix those failures first."
      );
    }
    const main = this.#variables.filter((name) => !/^(OPENAI|ANTHROPIC)_API_/.test(name)).join(", ");
    const cause =
      this.#unreadPaths.size > 0
        ? `It got only ${[...this.#unreadPaths].join(", ")}, which it does not read.`
        : "Its base URL is probably set in its code or its command, or by a .env that overrides the environment.";
    return (
      "The agent answered, but none of its model requests reached the gateway, so its real tools would run unmocked. " +
      `${cause} Have it read its base URL from one of ${main}, or name its own variable under \`gateway_env\`. ` +
      "If this answer needs no model, run the scenario together with one whose first answer does."
    );
  }
}

/** Where a request was meant to go. It gives nothing for one from a web page that has renamed loopback. */
function targetOf({ url = "", headers }: IncomingMessage, origin: string): URL | undefined {
  const host = URL.parse(`http://${headers.host}`);
  if (!host || !isLoopback(host) || !url.startsWith("/")) return undefined;
  // The AI SDK takes Anthropic's base URL to include the version, and Anthropic's own SDK does not.
  return new URL(origin === ANTHROPIC_ORIGIN && !url.startsWith("/v1/") ? `${origin}/v1${url}` : origin + url);
}

/** Reads a request's body, or gives nothing if it is over the limit. */
async function readBody(incoming: IncomingMessage): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of incoming) {
    bytes += chunk.length;
    if (bytes <= LIMITS.modelRequestBytes) chunks.push(chunk);
  }
  return bytes <= LIMITS.modelRequestBytes ? Buffer.concat(chunks) : undefined;
}
