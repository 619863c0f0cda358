import { ClientError } from "../../client/client-error.ts";
import { canonicalName, forbidsCall, toolsNamedBy } from "../../core/grade/assertions/index.ts";
import type { PlacedAssertion } from "../../core/grade/checks.ts";
import type { Scenario } from "../../core/play/plan.ts";
import type { Span } from "../../core/types/diagnostic.ts";
import { type Entry, entriesOf, type ToolEntry } from "../../core/types/transcript.ts";
import type { Check, TrialResult } from "../../core/types/trial.ts";
import { REDACTED } from "../../core/util/secrets.ts";

export interface FailedAssertion {
  assertion: PlacedAssertion;
  /** The script step that expects it, if it is not about the whole conversation. */
  step?: number;
}

/** A result says where a check was written but not what it asks, so that is read from today's scenario. */
export function failedAssertions(trial: TrialResult, original: Scenario): FailedAssertion[] {
  const written: FailedAssertion[] = [
    ...original.script.flatMap(({ expect }, step) => expect.map((assertion) => ({ assertion, step }))),
    ...original.assertions.map((assertion) => ({ assertion })),
  ];
  const failed = trial.checks.filter(({ status, assertion }) => status === "failed" && assertion !== "answers");
  return [...new Set(failed.flatMap((check) => sourcesOf(check, written, original)))];
}

function sourcesOf(check: Check, written: FailedAssertion[], original: Scenario): FailedAssertion[] {
  const isAlike = (at: Span) => readsAs(at.source, check.source) && at.column === check.column;
  const isSame = (at: Span) => isAlike(at) && at.file === check.file && at.line === check.line;
  for (const fits of [isSame, isAlike]) {
    const found = written.filter(
      ({ assertion }) =>
        canonicalName(assertion) === check.assertion && [assertion.at, ...(assertion.items ?? [])].some(fits),
    );
    if (found.length > 0) return found;
    const judged = original.criteria.filter(({ assertion, at }) => assertion === check.assertion && fits(at));
    if (judged.length > 0)
      return judged.map(({ at, criterion }) => ({ assertion: { name: "rubric", value: criterion.text, at } }));
  }
  throw new ClientError(
    `The check that failed at ${check.file}:${check.line} has changed since the run. Run the scenario again, then import it.`,
  );
}

/** A stored line has `***` in place of each secret. */
function readsAs(line: string, stored: string): boolean {
  const pieces = stored.split(REDACTED).map((piece) => piece.replace(/[^\w\s]/g, "\\$&"));
  return new RegExp(`^${pieces.join(".+")}$`, "s").test(line);
}

/** The calls made before anything can have gone wrong. Expecting a later one could make the mistake a requirement. */
export function blamelessCalls(trial: TrialResult, failed: FailedAssertion[]): ToolEntry[] {
  const starts = failed.map((failure) => troubleStart(trial, failure));
  const unanswered = trial.checks.filter(({ status, assertion }) => status === "failed" && assertion === "answers");
  const calls = entriesOf(trial.transcript.slice(0, Math.min(...starts)), "tool");
  return calls.filter((call) => unanswered.every(({ turn = 0 }) => call.turn < turn));
}

/** The first call that the assertion objects to or, where it names none, the start of all that it looked at. */
function troubleStart({ transcript, turns }: TrialResult, { assertion, step }: FailedAssertion): number {
  const isInScope = ({ turn }: Entry) =>
    step === undefined || turns.some((record) => record.turn === turn && record.step === step);
  const named = toolsNamedBy(assertion).map(({ name }) => name);
  const calls = entriesOf(transcript, "tool").filter(isInScope);
  const culprit = calls.find((call) => forbidsCall(assertion, call)) ?? calls.find((call) => named.includes(call.name));
  const lacksCall =
    !calls.some((call) => forbidsCall(assertion, call)) &&
    named.some((name) => calls.every((call) => call.name !== name));
  const start = culprit && !lacksCall ? transcript.indexOf(culprit) : transcript.findIndex(isInScope);
  return start < 0 ? transcript.length : start;
}
