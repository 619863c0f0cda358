// Tells a failure that is the agent's doing from one that the test caused, by a missing mock or a made-up detail.

import type { Conversation } from "../types/conversation.ts";
import { type Entry, entriesOf, type ToolEntry } from "../types/transcript.ts";
import { type Check, type Note, type TrialError, turnsOfStep } from "../types/trial.ts";
import { forbidsCall, forbidsEntry } from "./assertions/index.ts";
import type { CheckDefinition } from "./checks.ts";

const GATEWAY_REMEDIES = "mock it under fixtures.tools, or list it under the agent's real_tools to let it really run";

/** The error to report in place of the failed checks, if the test itself caused all of them. */
export function excuseFor(
  conversation: Conversation,
  checks: CheckDefinition[],
  results: Check[],
): TrialError | undefined {
  const failedIds = new Set(results.filter(({ status }) => status === "failed").map(({ id }) => id));
  if (failedIds.size === 0) return undefined;
  const failed = checks.filter(({ id }) => failedIds.has(id));
  return missingMockError(conversation, failed) ?? inventedDetailError(conversation, failed);
}

/** Whether one of these entries breaks the check whatever follows, as a forbidden call or phrase does. */
export function isBrokenBy(check: CheckDefinition, entries: Entry[], conversation: Conversation): boolean {
  if ("alternatives" in check)
    return check.alternatives.every((all) => all.some((one) => isBrokenBy(one, entries, conversation)));
  if (!("assertion" in check)) return false;
  const turns = check.step === undefined ? undefined : turnsOfStep(conversation, check.step);
  return entries.some((entry) => (turns?.includes(entry.turn) ?? true) && forbidsEntry(check.assertion, entry));
}

/** Whether nothing from `turn` on can change a check's result: its step is over, or one of these entries breaks it. */
export function isDecidedBefore(
  check: CheckDefinition,
  turn: number,
  entries: Entry[],
  conversation: Conversation,
): boolean {
  const lastTurn = check.step === undefined ? undefined : turnsOfStep(conversation, check.step).at(-1);
  return (lastTurn ?? Infinity) < turn || isBrokenBy(check, entries, conversation);
}

/** Names the tools that no mock answered, whether or not that changed the verdict. */
export function missingMockNote(conversation: Conversation): Note[] {
  const blocked = blockedCalls(conversation);
  if (blocked.length === 0) return [];
  const withArguments = blocked.some((call) => call.unmatched) ? " with these arguments" : "";
  const remedy = blocked.some((call) => call.gateway && !call.unmatched) ? ` To change that, ${GATEWAY_REMEDIES}.` : "";
  const message = `No mock answers ${namesOf(blocked)}${withArguments}, so the call failed.${remedy}`;
  return [{ kind: "missing_mock", message }];
}

/** A failure that follows a call with no mock is the missing mock's doing, unless the call itself was forbidden. */
function missingMockError(conversation: Conversation, failed: CheckDefinition[]): TrialError | undefined {
  const blocked = blockedCalls(conversation);
  const [first] = blocked;
  if (!first || failedBefore(first, failed, conversation)) return undefined;
  if (failed.some((check) => forbidsAny(check, blocked))) return undefined;
  const unmatched = blocked.find((call) => call.unmatched)?.unmatched;
  const remedy = unmatched
    ? `no ${unmatched} matches the call`
    : first.gateway
      ? GATEWAY_REMEDIES
      : "add it under fixtures.tools";
  const message = `The agent called ${namesOf(blocked)}, which no mock answers: ${remedy}`;
  return { source: "mock", code: "missing_mock", message, turn: first.turn };
}

function forbidsAny(check: CheckDefinition, calls: ToolEntry[]): boolean {
  if ("alternatives" in check) return check.alternatives.every((all) => all.some((one) => forbidsAny(one, calls)));
  return "assertion" in check && calls.some((call) => forbidsCall(check.assertion, call));
}

/** An agent is not to blame for failing a caller who gave it made-up details. */
function inventedDetailError(conversation: Conversation, failed: CheckDefinition[]): TrialError | undefined {
  const note = conversation.notes.find(({ kind }) => kind === "invented_detail");
  const line = note && conversation.transcript.find(({ turn }) => turn === note.turn);
  if (!line || failedBefore(line, failed, conversation)) return undefined;
  const message = `${note.message} Add what the agent asks for to persona.facts.`;
  return { source: "simulator", code: "invented_detail", message };
}

/** Whether a check had already failed by the time of `fault`: on an earlier step, or by a forbidden act. */
function failedBefore(fault: Entry, failed: CheckDefinition[], conversation: Conversation): boolean {
  const before = conversation.transcript.slice(0, conversation.transcript.indexOf(fault));
  return failed.some((check) => isDecidedBefore(check, fault.turn, before, conversation));
}

function blockedCalls({ transcript }: Conversation): ToolEntry[] {
  return entriesOf(transcript, "tool").filter(({ origin }) => origin === "blocked");
}

function namesOf(calls: ToolEntry[]): string {
  return [...new Set(calls.map(({ name }) => name))].join(", ");
}
