import { getRequestListener } from "@hono/node-server";
import { McpServer as OldServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { expect, test } from "vitest";
import * as z from "zod";
import { startModel } from "../../../fakes/model.ts";
import { modelConfig, onBothHosts, serving } from "../../../support/hosts.ts";
import { freePort, listen } from "../../../support/server.ts";

const INFO = { name: "shelf", version: "1" };

function find({ title }) {
  if (title === "lost") return { isError: true, content: [{ type: "text", text: "not on the shelf" }] };
  return { content: [{ type: "text", text: title === "huge" ? "x".repeat(3_000_000) : `${title}: aisle 4` }] };
}

const SERVERS = {
  stateless() {
    const build = () => {
      const server = new McpServer(INFO);
      server.registerTool("find", { inputSchema: z.object({ title: z.string() }) }, find);
      return server;
    };
    return getRequestListener(createMcpHandler(build, { legacy: "reject" }).fetch, { overrideGlobalObjects: false });
  },
  sessions(open = new Map()) {
    return async (request, response) => {
      let transport = open.get(request.headers["mcp-session-id"]);
      if (!transport) {
        transport = new StreamableHTTPServerTransport({
          sessionIdGenerator: () => crypto.randomUUID(),
          onsessioninitialized: (id) => void open.set(id, transport),
          onsessionclosed: (id) => void open.delete(id),
        });
        const server = new OldServer(INFO);
        server.registerTool("find", { inputSchema: { title: z.string() } }, find);
        await server.connect(transport);
      }
      await transport.handleRequest(request, response);
    };
  },
};

const scenario =
  "scenario: a\nscript: [hi]\nassertions: [{ tool_called: find }]\nfixtures: { tools: { find: { use: real } } }";

onBothHosts("live: { mcp }", (host) => {
  async function trialOf(live, titles) {
    const toolCalls = titles.map((title) => ({ name: "find", arguments: { title } }));
    const model = await serving(startModel(({ toolResults }) => (toolResults.length ? "ok" : { toolCalls })));
    const config = modelConfig(model.url, { tools: [{ name: "find" }] }, { mocks: { find: { real: { live } } } });
    return (await host.play({ "tableread.yaml": config, "scenarios/a.yaml": scenario })).scenarios[0].trials[0];
  }

  test.each(Object.keys(SERVERS))("passes calls to a server of the official SDK: %s", async (kind) => {
    const [open, seen] = [new Map(), new Set()];
    const handle = SERVERS[kind](open);
    const { url } = await serving(
      listen((request, response) => {
        seen.add(`${request.headers["x-shelf"]} ${request.headers["tableread-trial-id"]}`);
        return handle(request, response);
      }),
    );
    const trial = await trialOf({ mcp: url, headers: { "X-Shelf": "b" } }, ["Emma", "lost"]);
    expect(trial.error).toBeNull();
    expect(trial.transcript.filter(({ role }) => role === "tool")).toMatchObject([
      { origin: "live", result: "Emma: aisle 4" },
      { origin: "live", error: "not on the shelf" },
    ]);
    expect([...seen]).toEqual([`b ${trial.conversation_id}`]);
    expect(open.size).toBe(0);
  });

  test.each([
    ["HTTP 401", () => (_, response) => response.writeHead(401).end()],
    ["is an MCP endpoint", () => (_, response) => response.writeHead(200, { "content-type": "text/html" }).end("<p>")],
    ["sent too much", SERVERS.sessions],
    ["did not answer within", () => () => {}, 0.2],
    ["could not be reached"],
  ])("a broken server errors the trial: %s", async (cause, handler, timeout_seconds = 20) => {
    const mcp = handler ? (await serving(listen(handler()))).url : `http://127.0.0.1:${await freePort()}`;
    const { error } = await trialOf({ mcp, timeout_seconds }, ["huge"]);
    expect(error).toMatchObject({ source: "mock", message: expect.stringContaining(cause) });
  });
});
