// A provider's content filter can stop a turn. The agent then says nothing, which every check that forbids would accept.

import { matches } from "../match/index.ts";
import type { Conversation } from "../types/conversation.ts";
import { CONTENT_FILTER, entriesOf } from "../types/transcript.ts";
import { type Note, turnsOfStep } from "../types/trial.ts";
import { asList, isObject } from "../util/json.ts";
import { type CheckDefinition, leafChecks } from "./checks.ts";

/** The turns that the filter stopped, except those on which the scenario checks for just that. */
export function filteredTurns(conversation: Conversation, checks: CheckDefinition[]): number[] {
  const expecting = checks.flatMap(leafChecks).filter(expectsFilter);
  const isExpected = (turn: number) =>
    expecting.some(({ step }) => step === undefined || turnsOfStep(conversation, step).includes(turn));
  return entriesOf(conversation.transcript, "state")
    .filter(({ guardrails }) => guardrails?.some(({ name, passed }) => name === CONTENT_FILTER && passed === false))
    .map(({ turn }) => turn)
    .filter((turn) => !isExpected(turn));
}

export function describeFiltered(turn: number): string {
  return `The provider's content filter stopped the answer on turn ${turn}`;
}

export function contentFilterNote(turn: number): Note {
  const advice = `If that is meant to happen, check for it with \`guardrail: ${CONTENT_FILTER}\`.`;
  const message = `${describeFiltered(turn)}, so no check saw what the agent would have said. ${advice}`;
  return { kind: "content_filter", message, turn };
}

function expectsFilter(check: CheckDefinition): boolean {
  if (check.name !== "guardrail" || !("assertion" in check)) return false;
  return asList(check.assertion.value).some((wanted) =>
    matches(isObject(wanted) ? wanted : { name: wanted }, { name: CONTENT_FILTER, passed: false }),
  );
}
