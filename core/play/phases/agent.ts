import type { AgentInput, AgentReply, PartialReply } from "../../agents/agent-type.ts";
import { IncompleteReply } from "../../agents/agent-type.ts";
import { acceptsNullOutput } from "../../grade/assertions/index.ts";
import { leavesOf } from "../../grade/checks.ts";
import { Fault } from "../../types/fault.ts";
import type { Message } from "../../types/messages.ts";
import {
  type CallerEntry,
  type Entry,
  entriesOf,
  isOnlyThinking,
  reachesCaller,
  visibleTexts,
} from "../../types/transcript.ts";
import type { TurnRecord } from "../../types/trial.ts";
import { tokenCount } from "../../types/usage.ts";
import { fillText } from "../../util/templates.ts";
import { textBeforeInterruption, truncateAtInterruption } from "../../voice/interruption.ts";
import { addressed, capture, conversationScope, ioOf } from "../connection.ts";
import { agentVariablesOf, scopeOf } from "../plan.ts";
import {
  addCapabilities,
  agentOf,
  agentTypeOf,
  currentTurn,
  endConversation,
  type Trial,
  type TrialState,
} from "../state.ts";
import { withThinkingApart } from "../thinking.ts";
import { notYetServed, requireMocksReached, withdrawCalls } from "../tool-calls/merge.ts";
import { hasHandoff, recordHandoff } from "../tool-calls/record.ts";
import { recordOverlookedCalls, recordReportedCalls } from "../tool-calls/reported.ts";
import { recordUsage, traced } from "../trace.ts";
import { newTraceContext, traceHeaders } from "../trace-context.ts";
import { hasTestedNothing, settleInterruption, withdrawTurn } from "./spoken-lines.ts";

const REPORTED = "The agent reported";

/** Sends the caller's message, or the answers to the agent's tool calls, and records the reply. */
export async function agentPhase(trial: Trial): Promise<void> {
  const { state, io } = trial;
  const record = state.turns.at(-1) as TurnRecord;
  const exchange = exchangeOf(trial, record);
  state.failedTiming = undefined;
  const config = addressed(agentOf(trial).config, conversationScope(trial.scenario, state));
  const context = newTraceContext(trial);
  const own = { ...trial.tools?.headers, ...(context && traceHeaders(context)) };
  const headers = trial.tools || context ? { ...own, ...config.headers } : config.headers;
  if (context) await trial.gateway?.openTurn(exchange, context.traceId);
  if (context) await trial.traces?.open(context);

  const sentAt = io.now();
  let known: PartialReply = {};
  const keepIfFailed = (partial: PartialReply) => {
    known = partial;
  };
  const received = await traced(trial, { kind: "agent" }, () =>
    agentTypeOf(trial).send({ ...config, headers }, { ...exchange, keepIfFailed }, ioOf(trial)),
  ).catch(async (error) => {
    state.failedTiming = known.timing ?? { last_ms: record.last_ms + io.now() - sentAt };
    recordTalkedOver(state, known.talkedOver);
    state.agentMemory = known.memory ?? state.agentMemory;
    await recordFailedTurn(trial, error);
    throw error;
  });
  const reply = { ...received, messages: withThinkingApart(received.messages) };
  if (exchange.audio && exchange.message?.interrupts && !exchange.message.silenceMs) settleInterruption(state, reply);

  if (reply.timing) Object.assign(record, reply.timing);
  else {
    const spoke = reply.messages.some((message) => visibleTexts(message).length > 0);
    if (spoke) record.first_ms ??= record.last_ms + (reply.firstOutputAt ?? io.now()) - sentAt;
    record.last_ms += io.now() - sentAt;
  }
  // The gateway's count comes first, since the agent's own leaves out the model calls that answered its mocks.
  const proxied = await trial.gateway?.closeTurn("answered");
  if (reply.tokens && !proxied?.hasTokens) {
    record.tokens = (record.tokens ?? 0) + tokenCount(reply.tokens);
    recordUsage(trial, "agent", reply.tokens);
  }
  if (reply.hasUncountedCall && !proxied?.hasTokens) record.uncounted_calls = (record.uncounted_calls ?? 0) + 1;
  trial.traces?.noteOutcome({
    reported: reply.capabilities ?? [],
    settled: proxied?.hasTokens ? ["tool_calls", "handoff", "usage"] : reply.tokens ? ["usage"] : [],
  });
  await trial.tools?.settle();
  recordReply(trial, reply);
  if (reply.endedBeforeMessage) withdrawTurn(state);
  if (state.pending.length > 0) {
    state.toolSteps++;
    state.phase = "tools";
  } else {
    await trial.traces?.readIfNeededNow(hasAnswer(trial));
    closeTurn(trial);
  }
}

/** Records what is known of a turn that got no whole reply. It throws a `Fault` if it finds a deeper cause. */
export async function recordFailedTurn(trial: Trial, error: unknown): Promise<void> {
  trial.traces?.noteOutcome();
  const { timedOut, transient } = error instanceof Fault ? error.traits : { timedOut: true, transient: false };
  await trial.gateway?.closeTurn(timedOut ? "abandoned" : transient ? "refused" : "failed");
  if (error instanceof IncompleteReply)
    requireMocksReached(trial, recordReportedCalls(trial, error.toolCalls), REPORTED);
}

export function exchangeOf(trial: Trial, { turn, step, last_ms }: TurnRecord): AgentInput {
  const { state, scenario, plan, tools, seed, record = async () => {} } = trial;
  const agent = agentOf(trial);
  const said = entriesOf(state.transcript, "caller").at(-1);
  const attached = said?.attachments && scenario.script[step ?? -1]?.attachments;
  const attachments = attached?.map(({ digest, lf_digest: _, ...file }) => ({
    ...file,
    base64: plan.attachments[digest] ?? "",
  }));
  return {
    agent: scenario.agent,
    conversationId: state.conversationId,
    turn,
    message: said ? { ...messageOf(said, state.transcript), attachments } : null,
    callerHasMore: state.step < scenario.script.length,
    interruption: state.interruption,
    audio:
      agentTypeOf(trial).callMedia === "audio"
        ? { persona: scenario.persona, seed, models: plan.models, record }
        : undefined,
    answeredCalls: state.answered.length > 0 ? state.answered : undefined,
    history: scenario.history,
    transcript: state.transcript,
    prompt: agent.prompt && fillText(agent.prompt, scopeOf(scenario)),
    tools: agent.tools,
    variables: agentVariablesOf(scenario),
    channel: scenario.channel,
    now: scenario.now,
    callerId: scenario.persona.caller_id,
    scope: conversationScope(scenario, state),
    toolsUrl: tools?.toolsUrl,
    mcpUrl: tools?.mcpUrl,
    memory: state.agentMemory,
    askModel: trial.reuse?.askAgentModel.bind(trial.reuse),
    timeoutMs: Math.max(1, agent.config.timeout_seconds * 1000 - last_ms),
  };
}

function messageOf(said: CallerEntry, transcript: Entry[]): Message {
  const { text, input, dtmf, silence_seconds: silence, interrupts_after_ms: afterMs } = said;
  return {
    text,
    input,
    dtmf,
    silenceMs: silence && Math.round(silence * 1000),
    interrupts:
      afterMs === undefined
        ? undefined
        : { afterMs, heard: textBeforeInterruption(transcript, said.turn - 1)?.join(" ") ?? "" },
  };
}

export function recordReply(trial: Trial, reply: AgentReply): void {
  const { state } = trial;
  const turn = currentTurn(state);
  addCapabilities(state, [...(reply.capabilities ?? []), ...(agentOf(trial).config.reports ?? [])]);
  recordTalkedOver(state, reply.talkedOver);
  if (reply.lateMessages?.length) recordLateMessages(state, withThinkingApart(reply.lateMessages));
  const recorded = recordReportedCalls(trial, reply.reportedCalls);
  for (const target of reply.handoffs ?? []) recordHandoff(trial, target);
  for (const message of reply.messages) {
    if (reachesCaller(message) || message.thinking !== undefined)
      state.transcript.push({ role: "agent", turn, ...message });
  }
  const news = hasHandoff(trial, reply.state?.handoff) ? { ...reply.state, handoff: undefined } : reply.state;
  if (Object.values(news ?? {}).some((value) => value !== undefined))
    state.transcript.push({ role: "state", turn, ...news });
  if (reply.session) capture(state, reply.session);
  state.unmatchedMappings = reply.unmatchedMappings;
  state.presumedCapabilities = reply.presumedCapabilities;
  state.agentMemory = reply.memory;
  withdrawCalls(trial, [...(reply.pendingCalls ?? []), ...(reply.waitingCalls ?? [])]);
  state.pending = notYetServed(trial, reply.pendingCalls);
  state.answered = [];
  requireMocksReached(trial, recorded, REPORTED);
  recordOverlookedCalls(trial, reply);
}

/** Adds what the agent said on a call before this turn's message to the turn before. */
function recordLateMessages(state: TrialState, messages: AgentReply["messages"]): void {
  const entries = messages.map((message): Entry => ({ role: "agent", turn: currentTurn(state) - 1, ...message }));
  state.transcript.splice(state.transcript.length - entriesOfThisTurn(state).length, 0, ...entries);
  // They were inserted among entries that were already counted against the size limit.
  state.measured = undefined;
}

/** Adds what the agent said over this turn's message to the answer that the message interrupted. */
function recordTalkedOver(state: TrialState, words: string | undefined): void {
  const interrupted = entriesOf(state.transcript, "agent").findLast((entry) => entry.interrupted);
  if (!words || !interrupted) return;
  interrupted.talked_over = words;
  state.measured = undefined;
}

function entriesOfThisTurn(state: TrialState): Entry[] {
  return state.transcript.slice(state.transcript.findLastIndex((entry) => entry.turn !== currentTurn(state)) + 1);
}

export function agentHasEnded(state: TrialState): boolean {
  return entriesOf(entriesOfThisTurn(state), "state").some((entry) => entry.end);
}

/** Ends the conversation if the agent hung up or gave no answer, and otherwise passes the turn to the caller. */
function closeTurn(trial: Trial): void {
  const { state } = trial;
  if (agentHasEnded(state) && hasTestedNothing(trial)) {
    state.agentFault =
      "The agent ended the conversation before the caller could speak. If that is what the scenario tests, check what it said.";
    endConversation(state, "agent_fault");
  } else if (agentHasEnded(state)) endConversation(state, "agent");
  else if (hasAnswer(trial)) {
    // With audio, the reply holds only what was heard.
    if (state.interruption && agentTypeOf(trial).callMedia !== "audio") {
      state.transcript = truncateAtInterruption(state.transcript, currentTurn(state), state.interruption.afterMs);
      state.measured = undefined;
    }
    state.phase = "caller";
  } else {
    const only = entriesOfThisTurn(state).some(isOnlyThinking) ? ", only thinking" : "";
    state.agentFault = `The agent gave no answer on turn ${currentTurn(state)}${only}`;
    endConversation(state, "no_answer");
  }
}

function hasAnswer(trial: Trial): boolean {
  return entriesOfThisTurn(trial.state).some((entry) => isAnswer(entry, trial) || isSilence(entry));
}

/** An agent need not answer a caller who says nothing. */
function isSilence(entry: Entry): boolean {
  return entry.role === "caller" && entry.silence_seconds !== undefined;
}

/** Variables, an outcome and a null output are no answer: many agents send them with every reply, even an empty one. */
function isAnswer(entry: Entry, trial: Trial): boolean {
  if (entry.role !== "state") return entry.role !== "caller" && !isOnlyThinking(entry);
  return (
    entry.handoff !== undefined ||
    (entry.output === null ? expectsNullOutput(trial) : entry.output !== undefined) ||
    !!entry.guardrails?.some((guardrail) => guardrail.passed === false)
  );
}

function expectsNullOutput({ scenario, state }: Trial): boolean {
  const expected = scenario.script[state.turns.at(-1)?.step ?? -1]?.expect ?? [];
  return leavesOf([...expected, ...scenario.assertions]).some(acceptsNullOutput);
}
