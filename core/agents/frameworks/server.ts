import type * as z from "zod";
import { shownUrl } from "../../net/http.ts";
import type { Io } from "../../net/io.ts";
import { Fault } from "../../types/fault.ts";
import { isObject, type Json, tryParseJson } from "../../util/json.ts";
import { type AgentRequest, sendRequest } from "../request.ts";
import {
  type AgentResponse,
  isEventStream,
  isHtml,
  parseJsonEvent,
  parseOrFault,
  quoteBody,
  readTextBody,
  sseEvents,
  unreadableAnswer,
} from "../response.ts";
import type { FrameworkConfig } from "./config.ts";

type Route = Pick<AgentRequest, "body" | "maxBytes"> & {
  /** Follows the path of the server's URL. Without one, the request goes to that URL as it is. */
  path?: string;
  query?: Record<string, string>;
};

/** A framework's server, for one exchange. All requests share the time that is left of the turn. */
export class FrameworkServer {
  /** "The agent at …", to begin an error message with. */
  readonly who: string;
  readonly #config: FrameworkConfig;
  readonly #io: Io;
  readonly #deadline: number;

  constructor(config: FrameworkConfig, timeoutMs: number, io: Io) {
    this.who = `The agent at ${shownUrl(config.url)}`;
    this.#config = config;
    this.#io = io;
    this.#deadline = io.now() + timeoutMs;
  }

  /** Requests JSON that fits `schema`. Anything else shows that this is another kind of server. */
  json<T>(route: Route, schema: z.ZodType<T>): Promise<T> {
    return this.#send(route, "application/json", async (response) => {
      const body = await readTextBody(response);
      const parsed = schema.safeParse(tryParseJson(body));
      if (parsed.success) return parsed.data;
      throw this.#wrongServer(response, body);
    });
  }

  /**
   * Passes on each event of a stream, and returns whether it had `[DONE]`. It reads until the stream closes, because a
   * server may store the conversation after its last event, and stop doing so if the client leaves.
   */
  stream(route: Route, onEvent: (value: Json, name: string) => void): Promise<boolean> {
    return this.#send(route, "text/event-stream", async (response) => {
      if (!isEventStream(response)) throw this.#wrongServer(response, await readTextBody(response));
      let isDone = false;
      for await (const { event = "message", data } of sseEvents(response)) {
        if (data === "[DONE]") isDone = true;
        else onEvent(data.trim() === "" ? null : parseJsonEvent(data, this.who), event);
      }
      return isDone;
    });
  }

  /** Parses an event, or throws a `Fault` that names the invalid field. */
  parse<T>(schema: z.ZodType<T>, value: Json): T {
    return parseOrFault(schema, value, this.who, `a valid ${this.#config.type} event`);
  }

  /** The fault for an error that the agent reported with status 200. */
  reportedError(error: Json): Fault {
    return new Fault("agent", `${this.who} reported an error. Look in its log. It sent: ${errorText(error)}`);
  }

  cutShort(how: string): Fault {
    const advice = "Check its log, and any proxy in front of its `url`.";
    return new Fault("agent", `${this.who} cut its answer short: ${how}. ${advice}`);
  }

  #wrongServer({ who }: AgentResponse, body: string): Fault {
    const problem = `${who} did not answer as an agent of type ${this.#config.type} does.`;
    const sent = quoteBody(isHtml(body) ? "an HTML page" : body);
    return unreadableAnswer(`${problem} Check its \`type\` and \`url\`.${sent}`);
  }

  #send<T>({ path, query = {}, body, maxBytes }: Route, accept: string, read: (response: AgentResponse) => Promise<T>) {
    const url = new URL(this.#config.url);
    if (path) url.pathname = url.pathname.replace(/\/+$/, "") + path;
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
    const method = body === undefined ? "GET" : "POST";
    const timeoutMs = Math.max(1, this.#deadline - this.#io.now());
    const request = { url: url.href, method, headers: { accept }, body, timeoutMs, maxBytes };
    return sendRequest(this.#config, request, this.#io, read);
  }
}

/** An error's message. A serialised error may also hold the whole request that failed. */
export function errorText(error: Json): string {
  const message = isObject(error) ? error.message : error;
  return typeof message === "string" && message !== "" ? message : JSON.stringify(error);
}
