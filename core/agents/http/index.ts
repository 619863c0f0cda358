import * as z from "zod";
import { flag, json } from "../../util/field-schemas.ts";
import type { AgentType } from "../agent-type.ts";
import { commonKeys, serviceKeys, templatedUrl, toolKeys } from "../config.ts";
import { sendRequest } from "../request.ts";
import { responseMapping } from "./mapping.ts";
import { requestBody } from "./request.ts";
import { ResponseReader } from "./response-reader.ts";

const ACCEPT = "application/json, text/event-stream, text/plain";

const schema = z.strictObject({
  type: z
    .literal("http")
    .describe("The agent is an HTTP endpoint that takes JSON, and responds with JSON, text or server-sent events."),
  url: templatedUrl.describe("Each turn is posted to this URL. Its path and query may contain `{{name}}`."),
  request: json
    .optional()
    .describe('Replaces the default request body with this template, such as `{ text: "{{message}}" }`.'),
  response: responseMapping.optional(),
  stateless: flag
    .optional()
    .describe("Set this if the agent keeps nothing between turns, so that a turn is safe to send again."),
  ...commonKeys,
  ...toolKeys,
  ...serviceKeys,
});

/** An agent behind an HTTP endpoint, in Tableread's default format or in one that `request` and `response` describe. */
export const httpAgent: AgentType<z.infer<typeof schema>> = {
  type: "http",
  schema,
  isStateless: (config) => config.stateless === true,
  async send(config, input, io) {
    const reader = new ResponseReader(config, input.memory, () => io.now());
    const body = requestBody(config.request, input, config.headers);
    const request = { url: config.url, headers: { accept: ACCEPT }, body, timeoutMs: input.timeoutMs };
    try {
      return await sendRequest(config, request, io, (response) => reader.read(response));
    } catch (error) {
      throw reader.withPartialReply(error);
    }
  },
};
