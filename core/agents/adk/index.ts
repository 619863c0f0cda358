import * as z from "zod";
import { text } from "../../util/field-schemas.ts";
import { asText } from "../../util/json.ts";
import type { AgentType } from "../agent-type.ts";
import { templatedUrl } from "../config.ts";
import { extraFields, frameworkKeys, merged } from "../frameworks/config.ts";
import { ReplyCollector } from "../frameworks/reply-collector.ts";
import { FrameworkServer } from "../frameworks/server.ts";
import { partsToSend } from "./request.ts";
import { RunReader } from "./run-reader.ts";
import { createSession, type Session } from "./session.ts";

const schema = z.strictObject({
  type: z.literal("adk").describe("The agent is an app on the `api_server` of Google's Agent Development Kit."),
  url: templatedUrl.describe("The server's base URL, such as `http://localhost:8000`."),
  agent: text.optional().describe("The app's name, which is its folder's. The default is the server's only app."),
  ...frameworkKeys,
});

/** An app on ADK's API server. A trial is one session, of a user of its own, so that trials share no `user:` state. */
export const adkAgent: AgentType<z.infer<typeof schema>> = {
  type: "adk",
  schema,
  isStateless: () => false,
  async send(config, input, io) {
    const server = new FrameworkServer(config, input.timeoutMs, io);
    const stored = input.memory as unknown as Session | undefined;
    const newMessage = { role: "user", parts: partsToSend(config, input, stored) };
    const { userId, ...extra } = extraFields(config, input);
    const session =
      stored ?? (await createSession(server, config.agent, asText(userId ?? input.conversationId), input.variables));
    // Tokens are streamed only if `request` asks for that, since it changes how some versions run the agent.
    const body = merged({ ...session.address, newMessage }, extra);
    const reply = new ReplyCollector(input, io, session.waiting);
    const run = new RunReader(server, reply);
    return reply.collect(async () => {
      await server.stream({ path: "/run_sse", body }, (value) => run.add(value));
      return run.toReply(session);
    });
  },
};
