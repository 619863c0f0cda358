import * as z from "zod";
import { flag, httpUrl } from "../language/primitives.ts";
import type { AgentType } from "./agent-type.ts";
import { callAgent, readJsonAnswer } from "./call-agent.ts";
import { commonKeys, reportsKey, toolKeys } from "./common-config.ts";
import { readReply } from "./http-reply.ts";
import { postedFields } from "./http-request.ts";

const schema = z.strictObject({
  type: z.literal("http").describe("An endpoint that takes and answers JSON."),
  url: httpUrl.describe("Where each turn is posted."),
  stateless: flag.optional().describe("The agent keeps nothing between turns, so a turn may be sent again."),
  ...commonKeys,
  ...toolKeys,
  ...reportsKey,
});
export type HttpConfig = z.infer<typeof schema>;

export const httpAgent: AgentType<HttpConfig> = {
  type: "http",
  schema,
  isStateless: (config) => config.stateless === true,
  exchange(config, exchange, io) {
    const request = { url: config.url, body: postedFields(exchange), timeoutMs: exchange.timeoutMs };
    return callAgent(config, request, io, async (answer) => readReply(await readJsonAnswer(answer), answer.who));
  },
};
