import type { IncomingHttpHeaders } from "node:http";
import { listen, readJson, sendJson } from "../support/server.ts";

export interface AgentRequest {
  conversation_id: string;
  turn: number;
  message: string | null;
  messages: { role: string; content: string | null }[];
  variables: Record<string, unknown>;
  [field: string]: unknown;
}

/**
 * An `http` agent that uses the default format. `answer` gives the JSON to send, a whole `Response` for any other status or
 * body, or a promise that never settles to hang. `requests` holds the posted bodies, and `headers` their headers.
 */
export async function startHttpAgent(answer: (body: AgentRequest) => unknown) {
  const requests: AgentRequest[] = [];
  const headers: IncomingHttpHeaders[] = [];
  const { url, server, close } = await listen(async (request, response) => {
    if (request.method !== "POST") return sendJson(response, 405, { error: "use POST" });
    if (!request.headers["content-type"]?.startsWith("application/json")) {
      return sendJson(response, 415, { error: "send application/json" });
    }
    const body = await readJson(request);
    requests.push(body);
    headers.push(request.headers);
    const result = await answer(body);
    if (!(result instanceof Response)) return sendJson(response, 200, result);
    response.writeHead(result.status, Object.fromEntries(result.headers));
    for await (const chunk of result.body ?? []) response.write(chunk);
    response.end();
  });
  return { url, server, requests, headers, close };
}
