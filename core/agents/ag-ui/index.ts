import * as z from "zod";
import { Fault } from "../../types/fault.ts";
import type { PendingCall, ReportedCall } from "../../types/messages.ts";
import type { Tokens } from "../../types/usage.ts";
import { isObject, type Json, tryParseJson } from "../../util/json.ts";
import type { AgentType, Reply } from "../agent-type.ts";
import { BrokenTurn } from "../broken-turn.ts";
import { callAgent, readJsonAnswer } from "../call-agent.ts";
import { commonKeys, reportsKey, toolKeys } from "../common-config.ts";
import { templatedUrl } from "../session.ts";
import { isEventStream } from "../sse.ts";
import type { MadeCall } from "./calls.ts";
import { type Finished, type ToolCall, textOf } from "./events.ts";
import { messagesToSend, runInput, type Thread, threadOf } from "./input.ts";
import { Run } from "./run.ts";

const schema = z.strictObject({
  type: z.literal("ag-ui").describe("An agent that speaks AG-UI."),
  url: templatedUrl.describe("Where each run is posted."),
  ...commonKeys,
  ...toolKeys,
  ...reportsKey,
});

export const agUiAgent: AgentType<z.infer<typeof schema>> = {
  type: "ag-ui",
  schema,
  // Every run carries the whole thread, but the agent may keep its own and has tools of its own.
  isStateless: () => false,
  exchange(config, exchange, io) {
    const thread = threadOf(exchange);
    const messages = messagesToSend(thread, exchange, () => io.uniqueId());
    const body = runInput(thread, messages, exchange, io.uniqueId());
    const request = { url: config.url, headers: { accept: "text/event-stream" }, body, timeoutMs: exchange.timeoutMs };
    const run = new Run(messages, thread.state, io);
    return callAgent(config, request, io, async (answer) => {
      if (!isEventStream(answer)) {
        const sent = JSON.stringify(await readJsonAnswer(answer));
        const advice = "Check its `type` and `url`.";
        throw new Fault(
          "agent",
          `${answer.who} answered with JSON, not an AG-UI event stream. ${advice} It sent: ${sent}`,
        );
      }
      const finished = await run.read(answer);
      if (finished.outcome?.type === "cancelled")
        throw new Fault("agent", `${answer.who} cancelled its run. Look in its log.`);
      return replyOf(run, finished, thread);
    }).catch((error) => {
      const calls = run.calls.made.filter(({ result }) => result).map(reported);
      throw error instanceof Fault ? new BrokenTurn(error, run.words(), calls) : error;
    });
  },
};

function replyOf(run: Run, { outcome, result, usage }: Finished, before: Thread): Reply {
  const interrupts = outcome?.interrupts ?? [];
  const words = run.words();
  const questions = interrupts.flatMap(({ message, reason }) => message || (words.length > 0 ? [] : reason));
  const named = outcome?.pendingToolCallIds ?? [];
  for (const id of named) run.calls.awaiting(id);
  const open = run.calls.made.filter((made) => !made.result);
  // Where the agent names the calls that it waits for, it has made the others itself.
  const isLeftToUs = ({ call }: MadeCall) => interrupts.length > 0 || named.length === 0 || named.includes(call.id);
  const waiting = open.filter(isLeftToUs);
  const own = run.calls.made.filter((made) => !waiting.includes(made));
  const isEntered = ({ call, isEarlier }: MadeCall) => isEarlier && before.unanswered.includes(call.id);
  const tokens = tokensOf(usage);
  const thread: Thread = {
    messages: run.messages(),
    state: run.state,
    interrupts: interrupts.map(({ id }) => id),
    unanswered: [...before.unanswered, ...open.filter((made) => !isLeftToUs(made)).map(({ call }) => call.id)],
  };
  return {
    messages: [...words, ...questions.filter((text) => !words.includes(text))].map((text) => ({ text })),
    reportedCalls: own.filter((made) => !isEntered(made)).map(reported),
    pendingCalls: interrupts.length > 0 ? [] : waiting.map(({ call }) => pending(call)),
    state: { ...(run.stateChanged && variablesOf(run.state, before.state)), output: result ?? undefined },
    tokens,
    capabilities: tokens ? ["tool_calls", "usage"] : ["tool_calls"],
    firstOutputAt: run.firstOutputAt,
    memory: thread as unknown as Json,
  };
}

function variablesOf(state: Json, before: Json): Reply["state"] {
  const variables = isObject(state) ? state : undefined;
  const removed = Object.keys(isObject(before) ? before : {}).filter((name) => !Object.hasOwn(variables ?? {}, name));
  return { variables, ...(removed.length > 0 && { removed_variables: removed }) };
}

function argumentsOf({ function: { arguments: text } }: ToolCall): Json {
  return text.trim() === "" ? {} : (tryParseJson(text) ?? text);
}

function reported({ call, result }: MadeCall): ReportedCall {
  const made = { name: call.function.name, arguments: argumentsOf(call) };
  if (!result) return made;
  const text = textOf(result);
  return result.error ? { ...made, error: result.error } : { ...made, result: tryParseJson(text) ?? text };
}

function pending(call: ToolCall): PendingCall {
  const parsed = argumentsOf(call);
  const invalid = isObject(parsed) ? undefined : `The arguments are not a JSON object: ${call.function.arguments}`;
  return { id: call.id, name: call.function.name, arguments: parsed, invalid };
}

function tokensOf(usage: Finished["usage"]): Tokens | undefined {
  const counted = usage?.filter(({ inputTokens, outputTokens }) => typeof (inputTokens ?? outputTokens) === "number");
  if (!counted?.length) return undefined;
  return {
    input_tokens: counted.reduce((sum, { inputTokens }) => sum + (inputTokens ?? 0), 0),
    output_tokens: counted.reduce((sum, { outputTokens }) => sum + (outputTokens ?? 0), 0),
  };
}
