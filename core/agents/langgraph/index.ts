import * as z from "zod";
import { text } from "../../util/field-schemas.ts";
import { LIMITS } from "../../util/limits.ts";
import type { AgentType } from "../agent-type.ts";
import { templatedUrl } from "../config.ts";
import { explainRefusal } from "../frameworks/agent-name.ts";
import { frameworkKeys } from "../frameworks/config.ts";
import { ReplyCollector } from "../frameworks/reply-collector.ts";
import { FrameworkServer } from "../frameworks/server.ts";
import { runBody } from "./request.ts";
import { RunReader, type Thread } from "./run-reader.ts";

/** Each token comes with a kilobyte of metadata, so the usual limit would stop an answer of a few pages. */
const MAX_STREAM_BYTES = 8 * LIMITS.answerBytes;
const NEW_THREAD: Thread = { seen: [], interrupts: [], waiting: [] };

const assistants = z.array(z.object({ assistant_id: z.string(), graph_id: z.string() }));
const storedRun = z.object({ status: z.string() });

const schema = z.strictObject({
  type: z.literal("langgraph").describe("The agent is a graph on a LangGraph server."),
  url: templatedUrl.describe("The server's base URL, such as `http://localhost:2024`."),
  agent: text.default("agent").describe("The graph's name in `langgraph.json`, or an assistant's id."),
  ...frameworkKeys,
});

/** A graph on a LangGraph server. A trial is one thread, whose id is the conversation's. */
export const langGraphAgent: AgentType<z.infer<typeof schema>> = {
  type: "langgraph",
  schema,
  isStateless: () => false,
  async send(config, input, io) {
    const server = new FrameworkServer(config, input.timeoutMs, io);
    const thread = (input.memory as unknown as Thread | undefined) ?? NEW_THREAD;
    const reply = new ReplyCollector(input, io, thread.waiting);
    const run = new RunReader(server, reply, thread);
    const runs = `/threads/${input.conversationId}/runs`;
    const route = { path: `${runs}/stream`, body: runBody(config, input, thread), maxBytes: MAX_STREAM_BYTES };
    return reply.collect(async () => {
      await server
        .stream(route, (value, name) => run.add(value, name))
        .catch((error) => explainRefusal(error, config.agent, () => listGraphs(server, config.agent), server.who));
      if (!run.runId) throw server.cutShort("the stream named no run");
      // Some servers close the stream with no last event. Only the run's status then shows that it was whole.
      const status =
        run.status ?? (await server.json({ path: `${runs}/${encodeURIComponent(run.runId)}` }, storedRun)).status;
      if (status !== "success" && !(status === "interrupted" && run.isPaused))
        throw server.cutShort(`its run has the status "${status}"`);
      return run.toReply();
    });
  },
};

/** The names of the server's graphs, and `wanted` if that is an assistant's id. */
async function listGraphs(server: FrameworkServer, wanted: string): Promise<string[]> {
  const found = await server.json({ path: "/assistants/search", body: { limit: 1000 } }, assistants);
  return [...new Set(found.map(({ assistant_id, graph_id }) => (assistant_id === wanted ? wanted : graph_id)))].sort();
}
