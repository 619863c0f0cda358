import { type CallToolResult, createMcpHandler, Server } from "@modelcontextprotocol/server";
import type { ServedAnswer, ServedTools } from "../../../core/play/tool-calls/served.ts";
import { asText, isObject, type JsonObject } from "../../../core/util/json.ts";
import type { ToolRequest, ToolResponse } from "./endpoints.ts";

/** Answers one MCP message, from a stateless client or one that sends `initialize`. Neither needs a session. */
export async function serveMcp(tools: ServedTools, { method, headers, body }: ToolRequest): Promise<ToolResponse> {
  // An answer is passed on whole, so it may not be a stream that stays open.
  const handler = createMcpHandler(() => serverOf(tools), { maxSubscriptions: 0, keepAliveMs: 0 });
  try {
    const request = new Request("http://trial/mcp", { method, headers, body: method === "POST" ? body : undefined });
    const response = await handler.fetch(request);
    return { status: response.status, headers: Object.fromEntries(response.headers), body: await response.text() };
  } finally {
    await handler.close();
  }
}

/** Uses the SDK's low-level server, since a call with the wrong name or arguments must reach the transcript too. */
function serverOf(tools: ServedTools): Server {
  const server = new Server({ name: "tableread", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", () => ({
    tools: tools.list().map(({ name, description, parameters = { additionalProperties: true } }) => ({
      name,
      description,
      inputSchema: { properties: {}, ...parameters, type: "object" as const },
    })),
  }));
  server.setRequestHandler("tools/call", async ({ params }) =>
    resultOf(await tools.call(params.name, (params.arguments ?? {}) as JsonObject)),
  );
  return server;
}

function resultOf(answer: ServedAnswer): CallToolResult {
  if ("error" in answer) return { isError: true, content: [{ type: "text", text: answer.error }] };
  const { result } = answer;
  return { content: [{ type: "text", text: asText(result) }], ...(isObject(result) && { structuredContent: result }) };
}
