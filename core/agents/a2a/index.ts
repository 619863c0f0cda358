import * as z from "zod";
import { shownUrl } from "../../net/http.ts";
import type { Io } from "../../net/io.ts";
import { Fault } from "../../types/fault.ts";
import type { AgentType } from "../agent-type.ts";
import { BrokenTurn } from "../broken-turn.ts";
import { type AgentAnswer, callAgent, readJsonAnswer } from "../call-agent.ts";
import { commonKeys, reportsKey, toolKeys } from "../common-config.ts";
import { eventJson } from "../protocol.ts";
import { templatedUrl } from "../session.ts";
import { isEventStream, sseEvents } from "../sse.ts";
import { discover, type Endpoint } from "./card.ts";
import { parseEvent } from "./events.ts";
import { type A2aRequest, messageRequest, taskRequest } from "./requests.ts";
import { type OpenTask, Turn } from "./turn.ts";

/** A Worker may make only so many requests, so the waits between these double and together span the turn. */
const POLLS = 8;

const schema = z.strictObject({
  type: z.literal("a2a").describe("An agent that speaks A2A."),
  url: templatedUrl.describe("The agent's base address, its card, or its endpoint."),
  ...commonKeys,
  ...toolKeys,
  ...reportsKey,
});

type Memory = { endpoint: Endpoint; contextId?: string; task?: OpenTask };

export const a2aAgent: AgentType<z.infer<typeof schema>> = {
  type: "a2a",
  schema,
  isStateless: () => false,
  async exchange(config, exchange, io) {
    const who = `The agent at ${shownUrl(config.url)}`;
    const deadline = io.now() + exchange.timeoutMs;
    const call = <T>(request: A2aRequest, read: (answer: AgentAnswer) => Promise<T>) =>
      callAgent(config, { ...request, timeoutMs: Math.max(1, deadline - io.now()) }, io, read);
    const getCard = (url: string) => call({ url, method: "GET", headers: { "a2a-version": "1.0" } }, readJsonAnswer);

    const memory = exchange.memory as Memory | undefined;
    const endpoint = memory?.endpoint ?? (await discover(config.url, who, getCard));
    const turn = new Turn(endpoint, memory?.task);
    const send = (request: A2aRequest) => call(request, (answer) => readInto(turn, answer, endpoint, io));
    const ids = { messageId: io.uniqueId(), contextId: memory?.contextId, taskId: memory?.task?.id };
    try {
      await send(messageRequest(config.url, endpoint, exchange, ids)).catch((error) => {
        throw endpoint.path === null && !memory ? withoutCard(error) : error;
      });
      let wait = (0.95 * (deadline - io.now())) / (2 ** POLLS - 1);
      for (let polls = 0; !turn.isSettled; polls++, wait *= 2) {
        if (!turn.taskId) throw new Fault("agent", `${who} ended its stream with no message or task. Look in its log.`);
        if (polls === POLLS) {
          const message = `${who} did not finish its task within ${config.timeout_seconds} s. If it needs longer, raise its \`timeout_seconds\`.`;
          throw new Fault("agent", message, { timedOut: true });
        }
        await io.sleep(wait);
        await send(taskRequest(config.url, endpoint, turn.taskId)).catch(unlessTransient);
      }
      const next: Memory = { endpoint, contextId: turn.contextId ?? memory?.contextId, task: turn.openTask() };
      return { ...turn.reply(who), memory: next };
    } catch (error) {
      throw error instanceof Fault ? new BrokenTurn(error, turn.wordsSoFar()) : error;
    }
  },
};

async function readInto(turn: Turn, answer: AgentAnswer, endpoint: Endpoint, io: Io): Promise<void> {
  const { who } = answer;
  if (!isEventStream(answer))
    return turn.take(parseEvent(await readJsonAnswer(answer), endpoint, who), io.now(), false);
  for await (const { data } of sseEvents(answer)) {
    if (data.trim() !== "") turn.take(parseEvent(eventJson(data, who), endpoint, who), io.now(), true);
    // A server may hold the stream open while it waits for input.
    if (turn.isSettled) return;
  }
  turn.streamClosed();
}

function withoutCard(error: unknown): unknown {
  if (!(error instanceof Fault)) return error;
  const note = "No agent card could be read, so `url` was taken for an A2A 1.0 JSON-RPC endpoint.";
  return new Fault(error.blame, `${note} ${error.message}`, error.traits);
}

/** The next poll is the retry: the engine's would send the caller's message a second time. */
function unlessTransient(error: unknown): void {
  if (!(error instanceof Fault && error.traits.transient)) throw error;
}
