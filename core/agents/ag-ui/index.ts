import * as z from "zod";
import { readTokens, sumTokens } from "../../llm/token-counts.ts";
import { Fault } from "../../types/fault.ts";
import type { PendingCall, ReportedCall } from "../../types/messages.ts";
import { isObject, type Json, tryParseJson } from "../../util/json.ts";
import { type AgentReply, type AgentType, IncompleteReply } from "../agent-type.ts";
import { commonKeys, serviceKeys, templatedUrl, toolKeys } from "../config.ts";
import { sendRequest } from "../request.ts";
import { isEventStream, readJsonBody } from "../response.ts";
import { type AgUiToolCall, type RunFinished, textOf } from "./events.ts";
import { messagesToSend, runInput, type Thread, threadOf } from "./request.ts";
import { RunReader } from "./run-reader.ts";
import type { TrackedToolCall } from "./tool-calls.ts";

const schema = z.strictObject({
  type: z.literal("ag-ui").describe("The agent speaks the AG-UI protocol."),
  url: templatedUrl.describe("Each AG-UI run is posted to this URL. Its path and query may contain `{{name}}`."),
  ...commonKeys,
  ...toolKeys,
  ...serviceKeys,
});

/** An AG-UI agent. Tableread acts as its front end, and keeps the thread in `memory`. */
export const agUiAgent: AgentType<z.infer<typeof schema>> = {
  type: "ag-ui",
  schema,
  // Every run carries the whole thread, but the agent may store it too, and its own tools may have side effects.
  isStateless: () => false,
  send(config, input, io) {
    const thread = threadOf(input);
    const messages = messagesToSend(thread, input, () => io.uniqueId());
    const body = runInput(thread, messages, input, io.uniqueId());
    const request = { url: config.url, headers: { accept: "text/event-stream" }, body, timeoutMs: input.timeoutMs };
    const run = new RunReader(messages, thread.state, io);
    return sendRequest(config, request, io, async (response) => {
      if (!isEventStream(response)) {
        const sent = JSON.stringify(await readJsonBody(response));
        const advice = "Check its `type` and `url`.";
        throw new Fault(
          "agent",
          `${response.who} answered with JSON, not an AG-UI event stream. ${advice} It sent: ${sent}`,
        );
      }
      const finished = await run.read(response);
      if (finished.outcome?.type === "cancelled")
        throw new Fault("agent", `${response.who} cancelled its run. Look in its log.`);
      return replyOf(run, finished, thread);
    }).catch((error) => {
      const calls = run.toolCalls.all.filter(({ result }) => result).map(toReportedCall);
      throw error instanceof Fault ? new IncompleteReply(error, run.texts(), calls) : error;
    });
  },
};

function replyOf(run: RunReader, { outcome, result, usage }: RunFinished, before: Thread): AgentReply {
  const interrupts = outcome?.interrupts ?? [];
  const texts = run.texts();
  const questions = interrupts.flatMap(({ message, reason }) => message || (texts.length > 0 ? [] : reason));
  const pendingIds = outcome?.pendingToolCallIds ?? [];
  for (const id of pendingIds) run.toolCalls.callForResult(id);
  const open = run.toolCalls.all.filter((tracked) => !tracked.result);
  // If the agent lists the calls that it is waiting for, it has made the others itself.
  const isWaiting = ({ call }: TrackedToolCall) =>
    interrupts.length > 0 || pendingIds.length === 0 || pendingIds.includes(call.id);
  const waiting = open.filter(isWaiting);
  const own = run.toolCalls.all.filter((tracked) => !waiting.includes(tracked));
  const isInTranscript = ({ call, isEarlier }: TrackedToolCall) => isEarlier && before.unanswered.includes(call.id);
  const tokens = sumTokens(usage?.map(readTokens) ?? []);
  const thread: Thread = {
    messages: run.messages(),
    state: run.state,
    interrupts: interrupts.map(({ id }) => id),
    unanswered: [...before.unanswered, ...open.filter((tracked) => !isWaiting(tracked)).map(({ call }) => call.id)],
  };
  return {
    messages: [...texts, ...questions.filter((text) => !texts.includes(text))].map((text) => ({ text })),
    reportedCalls: own.filter((tracked) => !isInTranscript(tracked)).map(toReportedCall),
    pendingCalls: interrupts.length > 0 ? [] : waiting.map(({ call }) => toPendingCall(call)),
    state: { ...(run.stateChanged && variablesOf(run.state, before.state)), output: result ?? undefined },
    tokens,
    capabilities: tokens ? ["tool_calls", "usage"] : ["tool_calls"],
    firstOutputAt: run.timer.firstSpeechAt(),
    memory: thread as unknown as Json,
  };
}

function variablesOf(state: Json, before: Json): AgentReply["state"] {
  const variables = isObject(state) ? state : undefined;
  const removed = Object.keys(isObject(before) ? before : {}).filter((name) => !Object.hasOwn(variables ?? {}, name));
  return { variables, ...(removed.length > 0 && { removed_variables: removed }) };
}

function argumentsOf({ function: { arguments: text } }: AgUiToolCall): Json {
  return text.trim() === "" ? {} : (tryParseJson(text) ?? text);
}

function toReportedCall({ call, result }: TrackedToolCall): ReportedCall {
  const reportedCall = { name: call.function.name, arguments: argumentsOf(call) };
  if (!result) return reportedCall;
  const text = textOf(result);
  return result.error
    ? { ...reportedCall, error: result.error }
    : { ...reportedCall, result: tryParseJson(text) ?? text };
}

function toPendingCall(call: AgUiToolCall): PendingCall {
  const parsed = argumentsOf(call);
  const invalid = isObject(parsed) ? undefined : `The arguments are not a JSON object: ${call.function.arguments}`;
  return { id: call.id, name: call.function.name, arguments: parsed, invalid };
}
