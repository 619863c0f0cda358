import * as z from "zod";
import { shownUrl } from "../../net/http.ts";
import type { Io } from "../../net/io.ts";
import { Fault } from "../../types/fault.ts";
import { type AgentType, IncompleteReply } from "../agent-type.ts";
import { commonKeys, serviceKeys, templatedUrl, toolKeys } from "../config.ts";
import { sendRequest } from "../request.ts";
import { type AgentResponse, isEventStream, parseJsonEvent, readJsonBody, sseEvents } from "../response.ts";
import { discoverEndpoint, type Endpoint } from "./card.ts";
import { parseEvent } from "./events.ts";
import { type OpenTask, ReplyBuilder } from "./reply-builder.ts";
import { type A2aRequest, messageRequest, taskRequest } from "./requests.ts";

/**
 * How many times an unfinished task is polled. A Worker may make only a limited number of requests, so each wait is
 * twice as long as the last, and together they fill the turn's timeout.
 */
const MAX_POLLS = 8;

const schema = z.strictObject({
  type: z.literal("a2a").describe("The agent speaks the Agent2Agent (A2A) protocol, version 1.0 or 0.3."),
  url: templatedUrl.describe("This may be the agent's base URL, the URL of its agent card, or its A2A endpoint."),
  ...commonKeys,
  ...toolKeys,
  ...serviceKeys,
});

type Memory = { endpoint: Endpoint; contextId?: string; task?: OpenTask };

/** An A2A agent. The first turn reads its agent card to find the endpoint, which is then kept in `memory`. */
export const a2aAgent: AgentType<z.infer<typeof schema>> = {
  type: "a2a",
  schema,
  isStateless: () => false,
  async send(config, input, io) {
    const who = `The agent at ${shownUrl(config.url)}`;
    const deadline = io.now() + input.timeoutMs;
    const request = <T>(details: A2aRequest, read: (response: AgentResponse) => Promise<T>) =>
      sendRequest(config, { ...details, timeoutMs: Math.max(1, deadline - io.now()) }, io, read);
    const getCard = (url: string) => request({ url, method: "GET", headers: { "a2a-version": "1.0" } }, readJsonBody);

    const memory = input.memory as Memory | undefined;
    const endpoint = memory?.endpoint ?? (await discoverEndpoint(config.url, who, getCard));
    const builder = new ReplyBuilder(endpoint, memory?.task);
    const send = (details: A2aRequest) => request(details, (response) => readInto(builder, response, endpoint, io));
    const ids = { messageId: io.uniqueId(), contextId: memory?.contextId, taskId: memory?.task?.id };
    try {
      await send(messageRequest(config.url, endpoint, input, ids)).catch((error) => {
        throw endpoint.path === null && !memory ? withNoCardHint(error) : error;
      });
      let wait = (0.95 * (deadline - io.now())) / (2 ** MAX_POLLS - 1);
      for (let polls = 0; !builder.isFinished; polls++, wait *= 2) {
        if (!builder.taskId)
          throw new Fault("agent", `${who} ended its stream with no message or task. Look in its log.`);
        if (polls === MAX_POLLS) {
          const message = `${who} did not finish its task within ${config.timeout_seconds} s. If it needs longer, raise its \`timeout_seconds\`.`;
          throw new Fault("agent", message, { timedOut: true });
        }
        await io.sleep(wait);
        await send(taskRequest(config.url, endpoint, builder.taskId)).catch(rethrowUnlessTransient);
      }
      const next: Memory = { endpoint, contextId: builder.contextId ?? memory?.contextId, task: builder.openTask() };
      return { ...builder.reply(who), memory: next };
    } catch (error) {
      throw error instanceof Fault ? new IncompleteReply(error, builder.textSoFar()) : error;
    }
  },
};

async function readInto(builder: ReplyBuilder, response: AgentResponse, endpoint: Endpoint, io: Io): Promise<void> {
  const { who } = response;
  if (!isEventStream(response))
    return builder.add(parseEvent(await readJsonBody(response), endpoint, who), io.now(), false);
  for await (const { data } of sseEvents(response)) {
    if (data.trim() !== "") builder.add(parseEvent(parseJsonEvent(data, who), endpoint, who), io.now(), true);
    // A server may hold the stream open while it waits for input.
    if (builder.isFinished) return;
  }
  builder.streamClosed();
}

function withNoCardHint(error: unknown): unknown {
  if (!(error instanceof Fault)) return error;
  const note = "No agent card could be read, so `url` was treated as an A2A 1.0 JSON-RPC endpoint.";
  return new Fault(error.blame, `${note} ${error.message}`, error.traits);
}

/** Ignores a transient failure, since the next poll retries it. The engine's retry would resend the caller's message. */
function rethrowUnlessTransient(error: unknown): void {
  if (!(error instanceof Fault && error.traits.transient)) throw error;
}
