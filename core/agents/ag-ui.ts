import * as z from "zod";
import { Fault } from "../fault.ts";
import { isObject, type Json, tryParseJson } from "../json.ts";
import type { Tokens } from "../result/usage.ts";
import { type Finished, type ToolCall, textOf } from "./ag-ui-events.ts";
import { messagesToSend, runInput, type Thread, threadOf } from "./ag-ui-input.ts";
import { Run } from "./ag-ui-run.ts";
import type { AgentType, PendingCall, Reply } from "./agent-type.ts";
import { callAgent, readJsonAnswer } from "./call-agent.ts";
import { commonKeys, reportsKey, toolKeys } from "./common-config.ts";
import { templatedUrl } from "./session.ts";
import { isEventStream } from "./sse.ts";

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
    return callAgent(config, request, io, async (answer) => {
      if (!isEventStream(answer)) {
        const sent = JSON.stringify(await readJsonAnswer(answer));
        const advice = "Check its `type` and `url`.";
        throw new Fault(
          "agent",
          `${answer.who} answered with JSON, not an AG-UI event stream. ${advice} It sent: ${sent}`,
        );
      }
      const run = new Run(messages, thread.state, io);
      const finished = await run.read(answer);
      if (finished.outcome?.type === "cancelled")
        throw new Fault("agent", `${answer.who} cancelled its run. Look in its log.`);
      return replyOf(
        run,
        finished,
        messages.flatMap(({ toolCalls }) => toolCalls ?? []),
      );
    });
  },
};

function replyOf(run: Run, { outcome, result, usage }: Finished, earlierCalls: ToolCall[]): Reply {
  const interrupts = outcome?.interrupts ?? [];
  const words = run.words();
  const questions = interrupts.flatMap(({ message, reason }) => message || (words.length > 0 ? [] : reason));
  // A call that waited for approval gets its result in a later run than the one that began it.
  const calls = new Map([...earlierCalls, ...run.calls.values()].map((call) => [call.id, call]));
  const named = outcome?.pendingToolCallIds;
  const waiting = named?.length ? named : [...run.calls.keys()].filter((id) => !run.results.has(id));
  const tokens = tokensOf(usage);
  const thread: Thread = {
    messages: [...run.earlier, ...run.added],
    state: run.state,
    interrupts: interrupts.map(({ id }) => id),
  };
  return {
    messages: [...words, ...questions.filter((text) => !words.includes(text))].map((text) => ({ text })),
    reportedCalls: [...calls.values()].flatMap((call) => reported(call, run)),
    pendingCalls: interrupts.length > 0 ? [] : waiting.flatMap((id) => calls.get(id) ?? []).map(pending),
    state: { variables: run.stateChanged && isObject(run.state) ? run.state : undefined, output: result ?? undefined },
    tokens,
    shows: tokens ? ["tool_calls", "usage"] : ["tool_calls"],
    firstOutputAt: run.firstOutputAt,
    memory: thread as unknown as Json,
  };
}

function argumentsOf({ function: { arguments: text } }: ToolCall): Json {
  return text.trim() === "" ? {} : (tryParseJson(text) ?? text);
}

function reported(call: ToolCall, run: Run): NonNullable<Reply["reportedCalls"]> {
  const answer = run.results.get(call.id);
  if (!answer) return [];
  const text = textOf(answer);
  const ending = answer.error ? { error: answer.error } : { result: tryParseJson(text) ?? text };
  return [{ name: call.function.name, arguments: argumentsOf(call), ...ending }];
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
