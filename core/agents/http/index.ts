import * as z from "zod";
import { flag, json } from "../../util/field-schemas.ts";
import type { AgentType } from "../agent-type.ts";
import { callAgent } from "../call-agent.ts";
import { commonKeys, reportsKey, toolKeys } from "../common-config.ts";
import { templatedUrl } from "../session.ts";
import { AnswerReader } from "./answer.ts";
import { responseMapping } from "./mapping.ts";
import { requestBody } from "./request.ts";

const ACCEPT = "application/json, text/event-stream, text/plain";

const schema = z.strictObject({
  type: z.literal("http").describe("An endpoint that takes JSON, and answers JSON, text or server-sent events."),
  url: templatedUrl.describe("Where each turn is posted."),
  request: json.optional().describe('A JSON template for the body, such as `{ text: "{{message}}" }`.'),
  response: responseMapping.optional(),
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
    const reader = new AnswerReader(config, exchange.memory, () => io.now());
    const request = {
      url: config.url,
      headers: { accept: ACCEPT },
      body: requestBody(config.request, exchange),
      timeoutMs: exchange.timeoutMs,
    };
    return callAgent(config, request, io, (answer) => reader.read(answer)).catch((error) =>
      Promise.reject(reader.explain(error)),
    );
  },
};
