import type { CommonConfig, Hook } from "../../agents/config.ts";
import { sendRequest } from "../../agents/request.ts";
import { quoteBody, readTextBody, shapeOf, unreadableAnswer } from "../../agents/response.ts";
import { parseKeepingIds, type SessionValues, sessionName, wholeSession } from "../../agents/session.ts";
import { fillBody } from "../../net/body.ts";
import { shownUrl } from "../../net/http.ts";
import { retryDelay } from "../../net/retry.ts";
import { Fault, faultOf, sourceOf } from "../../types/fault.ts";
import { tryParseJson } from "../../util/json.ts";
import { selectAll } from "../../util/json-path.ts";
import {
  type Address,
  addressed,
  capture,
  conversationFields,
  conversationScope,
  ioOf,
  uncapturedIn,
} from "../connection.ts";
import { type AgentSession, agentOf, agentTypeOf, type Trial } from "../state.ts";
import { traced } from "../trace.ts";

const GRACE_AFTER_STOP_MS = 5000;

/** Sends the agent's `setup` request, if it has one, and keeps the session values from its answer. */
export async function setupPhase(trial: Trial): Promise<void> {
  const { setup } = agentOf(trial).config;
  if (setup) capture(trial.state, await callHook(trial, "setup", setup, trial.state));
  trial.state.phase = "caller";
}

/** Reads the remaining traces. Then cleans up after the conversation, unless no request was ever sent. */
export async function teardownPhase(trial: Trial): Promise<void> {
  const { state } = trial;
  await trial.traces?.read().catch((error) => {
    // The teardown is sent whatever became of the traces.
    const fault = faultOf(error);
    if (trial.io.signal.aborted) state.endedBy = "cancelled";
    else state.error ??= { source: sourceOf(fault), message: fault.message };
  });
  if (state.trace.some((step) => step.kind !== "teardown")) await tearDown(trial, state);
  state.phase = "grade";
}

/** Cleans up after the conversation that a restart cut off, before this one begins. */
export async function tearDownAbandoned(trial: Trial, abandoned: AgentSession): Promise<void> {
  await tearDown(trial, abandoned);
  trial.state.abandoned = undefined;
}

/** Hangs up and sends the `teardown`. Its failure says nothing about the agent's answers, so it is only a note. */
async function tearDown(trial: Trial, conversation: AgentSession): Promise<void> {
  const { state, io, scenario } = trial;
  const { config } = agentOf(trial);
  await agentTypeOf(trial).hangUp?.(config, conversation.conversationId, io);
  const { teardown } = config;
  if (!teardown) return;
  const noteFailure = (message: string) => void state.notes.push({ kind: "teardown_failed", message });
  // Without its id, a DELETE of /threads/{{session.id}} would reach the whole collection.
  const missing = uncapturedIn(
    JSON.stringify([teardown.url, teardown.request]),
    conversationScope(scenario, conversation),
  );
  if (missing) return noteFailure(`The teardown was not sent, since {{${missing}}} was never captured.`);
  try {
    await withGracePeriod(io.signal, (signal) =>
      callHook({ ...trial, io: { ...io, signal } }, "teardown", teardown, conversation),
    );
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    if (!io.signal.aborted && retryDelay(error.traits, state.retries, 0) !== undefined) throw error;
    noteFailure(`The teardown failed. ${error.message}`);
  }
}

/** Runs `work` with a signal that aborts a few seconds after the run is stopped. */
async function withGracePeriod(stop: AbortSignal, work: (signal: AbortSignal) => Promise<unknown>): Promise<void> {
  const controller = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const countDown = () => {
    const message = `It did not answer within ${GRACE_AFTER_STOP_MS / 1000} s of the run being stopped.`;
    timer = setTimeout(() => controller.abort(new Fault("agent_connection", message)), GRACE_AFTER_STOP_MS);
  };
  if (stop.aborted) countDown();
  stop.addEventListener("abort", countDown);
  try {
    await work(controller.signal);
  } finally {
    if (timer !== undefined) clearTimeout(timer);
    stop.removeEventListener("abort", countDown);
  }
}

function callHook(
  trial: Trial,
  kind: "setup" | "teardown",
  hook: Hook,
  conversation: AgentSession,
): Promise<SessionValues> {
  const { config } = agentOf(trial);
  const { scenario } = trial;
  const scope = conversationScope(scenario, conversation);
  const session = wholeSession(conversation.session);
  const usualBody = ["GET", "DELETE"].includes(hook.method ?? "")
    ? undefined
    : { ...conversationFields(scenario, conversation.conversationId), ...(session !== undefined && { session }) };
  const paths = Object.entries(hook.response ?? {});

  return traced(trial, { kind }, async () => {
    try {
      const { url, ...sent } = addressed(addressOf(hook, config), scope);
      const body = hook.request === undefined ? usualBody : fillBody(hook.request, scope, sent.headers);
      const who = `The agent's \`${kind}\` at ${shownUrl(url)}`;
      const request = { url, who, method: hook.method, body, timeoutMs: config.timeout_seconds * 1000 };
      const connection = { ...sent, timeout_seconds: config.timeout_seconds };
      return await sendRequest(connection, request, ioOf(trial, conversation), async (answer) => {
        const text = await readTextBody(answer);
        return paths.length > 0 ? captured(text, paths, who) : {};
      });
    } catch (error) {
      // Even a 500 here is no verdict on the agent, which has not been asked anything.
      throw error instanceof Fault ? new Fault("agent_connection", error.message, error.traits) : error;
    }
  });
}

/** Where a hook is sent. The agent's headers and query hold its keys, so they go only to the agent's own origin. */
function addressOf({ url, headers }: Hook, agent: CommonConfig & Address): Address & { url: string } {
  const isAgents = agent.url !== undefined && new URL(agent.url.replace(/^ws/i, "http")).origin === new URL(url).origin;
  return isAgents ? { url, headers: { ...agent.headers, ...headers }, query: agent.query } : { url, headers };
}

function captured(text: string, paths: [string, string][], who: string): SessionValues {
  const body = tryParseJson(text);
  if (body === undefined)
    throw unreadableAnswer(`${who} did not answer in JSON, which its \`response\` needs.${quoteBody(text)}`);
  const entries = paths.map(([key, path]) => {
    const value = selectAll(parseKeepingIds(text), path)[0] ?? "";
    if (value !== "") return [sessionName(key), value];
    const message = `${who} sent nothing that \`response.${key}\` (${path}) matches. The body's shape: ${shapeOf(body)}`;
    throw unreadableAnswer(message);
  });
  return Object.fromEntries(entries);
}
