// Stand-ins for the servers of LangGraph, ADK and Mastra. Each answers its runs in order from a list of events, and
// refuses what the real server refuses. test/frameworks/servers.test.ts runs the real ones.
import { listen, readBody, sendJson } from "../support/server.ts";

/** `route` gives `[status, body]`, or `{ events }` in which each event is its data or `[name, data]`. */
async function startServer(route) {
  const requests = [];
  const server = await listen(async (incoming, response) => {
    const { pathname: path, searchParams } = new URL(incoming.url, "http://127.0.0.1");
    const text = await readBody(incoming);
    const body = text ? JSON.parse(text) : undefined;
    const request = {
      line: `${incoming.method} ${path}`,
      query: Object.fromEntries(searchParams),
      headers: incoming.headers,
      body,
    };
    requests.push(request);
    const answer = route(request) ?? [404, "404 Not Found"];
    if (!answer.events) return sendJson(response, ...answer);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of answer.events) {
      const [name, data] = Array.isArray(event) ? event : [undefined, event];
      response.write(`${name ? `event: ${name}\n` : ""}data: ${data === "[DONE]" ? data : JSON.stringify(data)}\n\n`);
    }
    response.end();
  });
  return { ...server, requests };
}

/** Serves UI message chunks that the `ai` package would not write. */
export function startChatRoute(runs) {
  const left = [...runs];
  return startServer(({ body }) => (Array.isArray(body?.messages) ? { events: left.shift() } : [400, "no messages"]));
}

/**
 * A run is `(messages) => events`, where `messages` is the thread with the run's input. The server adds the run's first
 * state, and keeps its last. It sends no `end` event, as some servers do not, and gives each run the `status`.
 */
export function startLangGraph(runs, { status = "success", hasMessages = true } = {}) {
  const left = [...runs];
  const threads = new Map();
  return startServer(({ line, body }) => {
    if (line === "POST /assistants/search") return [200, [{ assistant_id: "a1", graph_id: "agent" }]];
    if (/^GET \/threads\/[^/]+\/runs\/r1$/.test(line)) return [200, { status }];
    const [, id] = /^POST \/threads\/([^/]+)\/runs\/stream$/.exec(line) ?? [];
    if (!id) return undefined;
    if (!/^[0-9a-f-]{36}$/.test(id)) return [422, { detail: "Invalid thread ID" }];
    if (body.assistant_id !== "agent") return [404, `No assistant found for "${body.assistant_id}".`];
    if (!threads.has(id) && body.if_not_exists !== "create") return [404, "Thread not found"];
    if (body.context && body.config?.configurable) return [400, "Cannot specify both configurable and context."];
    const added = (body.input?.messages ?? []).map(({ role, content }) => ({
      id: crypto.randomUUID(),
      type: role === "user" ? "human" : "ai",
      content,
    }));
    const messages = [...(threads.get(id) ?? []), ...added];
    const events = [
      ["metadata", { run_id: "r1" }],
      ["values", hasMessages ? { messages } : {}],
      ...left.shift()(messages),
    ];
    threads.set(id, events.findLast(([name]) => name === "values")[1].messages);
    return { events };
  });
}

export function startAdk(runs, { apps = ["desk"] } = {}) {
  const left = [...runs];
  const sessions = new Set();
  return startServer(({ line, body }) => {
    if (line === "GET /list-apps") return [200, apps];
    const [, app, user] = /^POST \/apps\/([^/]+)\/users\/([^/]+)\/sessions$/.exec(line) ?? [];
    if (app) {
      const id = crypto.randomUUID();
      sessions.add(`${app} ${user} ${id}`);
      return [200, { id, state: body.state, events: [] }];
    }
    if (line !== "POST /run_sse") return undefined;
    if (!sessions.has(`${body.appName} ${body.userId} ${body.sessionId}`)) return [404, { error: "Session not found" }];
    if (!body.newMessage?.parts?.length) return [422, { detail: "newMessage is required" }];
    return { events: left.shift().map((event) => (event.error ? event : { author: "desk", ...event })) };
  });
}

export function startMastra(runs, { hasMemory = true } = {}) {
  const left = [...runs];
  return startServer(({ line, query, body }) => {
    if (line === "GET /api/agents") return [200, { desk: { id: "desk", name: "Desk" } }];
    const isStatus = line === "GET /api/memory/status";
    const [, agent = query.agentId, action] =
      /^POST \/api\/agents\/([^/]+)\/(stream|resume-stream|(?:approve|decline)-tool-call)$/.exec(line) ?? [];
    if (!isStatus && !action) return undefined;
    if (agent !== "desk") return [404, { error: `Agent with id ${agent} not found` }];
    if (isStatus) return [200, { result: hasMemory }];
    if (action === "stream" ? !body.messages : !body.runId || !body.toolCallId) return [400, { error: "Invalid body" }];
    if (body.memory && !body.memory.resource) return [400, { error: "A resource is required" }];
    return { events: [...left.shift(), "[DONE]"] };
  });
}
