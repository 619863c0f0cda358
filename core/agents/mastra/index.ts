import * as z from "zod";
import { text } from "../../util/field-schemas.ts";
import type { AgentType } from "../agent-type.ts";
import { templatedUrl } from "../config.ts";
import { explainRefusal } from "../frameworks/agent-name.ts";
import { extraFields, frameworkKeys, merged } from "../frameworks/config.ts";
import { ReplyCollector } from "../frameworks/reply-collector.ts";
import { FrameworkServer } from "../frameworks/server.ts";
import { runRequest } from "./request.ts";
import { RunReader } from "./run-reader.ts";
import { listAgents, openThread, type Thread } from "./thread.ts";

const schema = z.strictObject({
  type: z.literal("mastra").describe("The agent is on a Mastra server."),
  url: templatedUrl.describe("The server's base URL, such as `http://localhost:4111`. It may end in `/api`."),
  agent: text.optional().describe("The agent's id. The default is the server's only agent."),
  ...frameworkKeys,
});

/** An agent on a Mastra server. A trial is one thread of its memory, or is sent whole each turn if it has none. */
export const mastraAgent: AgentType<z.infer<typeof schema>> = {
  type: "mastra",
  schema,
  isStateless: () => false,
  async send(config, input, io) {
    const server = new FrameworkServer({ ...config, url: apiUrl(config.url) }, input.timeoutMs, io);
    const thread = (input.memory as unknown as Thread | undefined) ?? (await openThread(server, config.agent));
    const { action, fields } = runRequest(config, input, thread);
    const path = `/agents/${encodeURIComponent(thread.agent)}/${action}`;
    const reply = new ReplyCollector(input, io, thread.waiting);
    const run = new RunReader(server, reply, thread);
    return reply.collect(async () => {
      await server
        .stream({ path, body: merged(fields, extraFields(config, input)) }, (value) => run.add(value))
        .catch((error) => explainRefusal(error, thread.agent, () => listAgents(server), server.who));
      return run.toReply();
    });
  },
};

function apiUrl(base: string): string {
  const url = new URL(base);
  url.pathname = url.pathname.replace(/(\/api)?\/*$/, "/api");
  return url.href;
}
