import type { AgentReply } from "../../agents/agent-type.ts";
import { shapeOf } from "../../agents/response.ts";
import { forbidsCall, toolsNamedBy } from "../../grade/assertions/index.ts";
import { Fault } from "../../types/fault.ts";
import type { ReportedCall } from "../../types/messages.ts";
import { entriesOf, type ToolEntry } from "../../types/transcript.ts";
import { digest } from "../../util/digest.ts";
import { canonicalJson, type Json } from "../../util/json.ts";
import { allAssertions } from "../plan.ts";
import { currentTurn, type Trial } from "../state.ts";
import { mergeCalls } from "./merge.ts";

/**
 * Records the calls in the agent's answer, and returns those that no other source had seen. An answer that has all the
 * calls of the one before, with the same ids and outcomes, is a whole thread. Ids alone do not show that, since some
 * models give every call the same one.
 */
export function recordReportedCalls(trial: Trial, reported: ReportedCall[] = []): ReportedCall[] {
  const { state } = trial;
  const keys = reported.map((call) => (call.id === undefined ? "" : digest(canonicalJson(call)).slice(0, 16)));
  const earlier = state.reportedCalls ?? [];
  const withIds = keys.filter(Boolean);
  const isThread = earlier.every((key, index) => withIds[index] === key);
  let repeats = isThread ? earlier.length : 0;
  const calls = reported.filter((_, index) => !keys[index] || repeats-- <= 0);
  state.reportedCalls = withIds.length > 0 ? withIds : undefined;
  return mergeCalls(trial, "reported", calls);
}

/** Throws if the scenario checks a call's arguments and they were not found, since the check would prove nothing. */
export function requireArguments({ scenario, state }: Trial, { name, unread }: ReportedCall): void {
  if (!unread) return;
  const made = (args: Json): ToolEntry => ({
    role: "tool",
    turn: currentTurn(state),
    name,
    arguments: args,
    origin: "reported",
  });
  const matters = allAssertions(scenario).some(
    (assertion) =>
      toolsNamedBy(assertion).some((tool) => tool.name === name && tool.with !== undefined) ||
      (!forbidsCall(assertion, made({})) && Object.values(unread).some((args) => forbidsCall(assertion, made(args)))),
  );
  if (!matters) return;
  const advice = "Set `response.tool_calls.arguments` to their path within a call.";
  const message = `The scenario checks the arguments of ${name}, and none were found in the agent's report. ${advice}`;
  throw new Fault("agent_connection", `${message} It also holds ${shapeOf(unread)}`);
}

/** Throws if a wrong mapping seems to have missed a call of a tool that the scenario checks. */
export function requireNoOverlookedCall({ scenario, state }: Trial, { overlookedCalls = [] }: AgentReply): void {
  if (overlookedCalls.length === 0) return;
  // A call that reached its mock is known without the mapping. A misspelt mapping is a mistake even then.
  const known = new Set([...entriesOf(state.transcript, "tool"), ...(state.pending ?? [])].map(({ name }) => name));
  const checked = allAssertions(scenario).flatMap(toolsNamedBy);
  for (const { names, cause, isMisspelt } of overlookedCalls) {
    const tool = checked.find(({ name }) => names.includes(name) && (isMisspelt || !known.has(name)));
    if (tool)
      throw new Fault(
        "agent_connection",
        `The agent's answer names ${tool.name}, but no call was read from it. ${cause}`,
      );
  }
}
