import type { AgentReply } from "../../agents/agent-type.ts";
import { shapeOf } from "../../agents/response.ts";
import { forbidsCall, toolsNamedBy } from "../../grade/assertions/index.ts";
import { Fault } from "../../types/fault.ts";
import type { PendingCall, ReportedCall } from "../../types/messages.ts";
import { type Entry, entriesOf, type ToolEntry } from "../../types/transcript.ts";
import { canonicalJson, type Json } from "../../util/json.ts";
import { allAssertions } from "../plan.ts";
import { currentTurn, type Trial } from "../state.ts";
import { recordCallBefore } from "./record.ts";

const isEmpty = (args: Json) => args === null || canonicalJson(args) === "{}";

/** Records the calls that the agent reports, in their order, except those already recorded when their mock was served. */
export function recordReportedCalls(trial: Trial, reported: ReportedCall[] = []): ReportedCall[] {
  const matches = pairWithRecorded(trial, reported, (entry) => entry.origin !== "reported");
  reported.forEach(({ id: _, unread: __, ...call }, index) => {
    if (matches[index]) return;
    const later = new Set<Entry | undefined>(matches.slice(index));
    recordCallBefore(trial, { ...call, origin: "reported" }, (entry) => later.has(entry));
  });
  return reported.filter((_, index) => !matches[index]);
}

/** The calls that still need an answer. An agent may announce a call that it has already made at `tools_url`. */
export function notYetServed(trial: Trial, pending: PendingCall[] = []): PendingCall[] {
  const matches = pairWithRecorded(trial, pending, (entry) => trial.tools?.unpaired.has(entry) === true);
  return pending.filter((_, index) => !matches[index]);
}

/** For each call, this turn's transcript entry for the same call, if there is one. */
function pairWithRecorded({ state, tools }: Trial, calls: ReportedCall[], isFree: (entry: ToolEntry) => boolean) {
  if (!tools || calls.length === 0) return [];
  const free = entriesOf(state.transcript, "tool").filter(
    (entry) => entry.turn === currentTurn(state) && isFree(entry),
  );
  const pair = (call: ReportedCall, fits: (args: Json) => boolean) => {
    const name = tools.nameOf(call.name);
    const index = free.findIndex((other) => other.name === name && fits(other.arguments));
    const [match] = index < 0 ? [] : free.splice(index, 1);
    if (match) tools.unpaired.delete(match);
    return match;
  };
  const exact = calls.map((call) => pair(call, (args) => canonicalJson(args) === canonicalJson(call.arguments)));
  // A report that gives only a name takes what the exact ones leave over.
  return calls.map((call, index) => exact[index] ?? pair(call, () => isEmpty(call.arguments)));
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
