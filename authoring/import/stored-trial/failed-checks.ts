import { ClientError } from "../../../client/types.ts";
import { forbidsCall, toolsNamedBy } from "../../../core/grade/assertions/index.ts";
import { type CheckDefinition, checksOf, type PlacedAssertion } from "../../../core/grade/checks.ts";
import type { Scenario } from "../../../core/play/plan.ts";
import { type Entry, entriesOf, type ToolEntry } from "../../../core/types/transcript.ts";
import type { Check, TrialResult } from "../../../core/types/trial.ts";
import { REDACTED } from "../../../core/util/secrets.ts";

export interface FailedAssertion {
  assertion: PlacedAssertion;
  /** The script step that expects it. Without one, it is about the whole conversation. */
  step?: number;
}

/** Finds the assertions behind a trial's failed checks in the current scenario, since a result does not hold their values. */
export function failedAssertions(trial: TrialResult, original: Scenario): FailedAssertion[] {
  const written: FailedAssertion[] = [
    ...original.script.flatMap(({ expect }, step) => expect.map((assertion) => ({ assertion, step }))),
    ...original.assertions.map((assertion) => ({ assertion })),
  ];
  const { list } = checksOf(original);
  const failed = trial.checks.filter(({ status, assertion }) => status === "failed" && assertion !== "answers");
  const definitions = new Set(failed.flatMap((check) => definitionsOf(check, list)));
  return [...new Set([...definitions].flatMap((definition) => assertionOf(definition, written)))];
}

/**
 * The checks of the current scenario that a stored check may be.
 *
 * An edit since the run can give another check the stored line number, or the stored id, which counts checks of one
 * name. So one check is chosen only if both agree. Otherwise every check that starts with the same text is kept:
 * an extra assertion does little harm, but a missing one would let the replay pass.
 */
function definitionsOf(check: Check, list: CheckDefinition[]): CheckDefinition[] {
  const similar = list.filter(
    ({ name, at }) =>
      name === check.assertion && at.column === check.column && matchesRedacted(at.source, check.source),
  );
  if (similar.length === 0)
    throw new ClientError(
      `The check that failed at ${check.file}:${check.line} has changed since the run. Run the scenario again, then import it.`,
    );
  // Older results have no ids.
  const exact = similar.filter(
    ({ id, at }) => at.file === check.file && at.line === check.line && id === (check.id ?? id),
  );
  return exact.length > 0 ? exact : similar;
}

/** Whether a source line is the stored one, which has `***` in place of each secret. */
function matchesRedacted(line: string, stored: string): boolean {
  const pieces = stored.split(REDACTED).map((piece) => piece.replace(/[^\w\s]/g, "\\$&"));
  return new RegExp(`^${pieces.join(".+")}$`, "s").test(line);
}

/** The assertion that defines a check. A criterion from another key, such as `ideal_outcome`, becomes a rubric. */
function assertionOf(definition: CheckDefinition, written: FailedAssertion[]): FailedAssertion[] {
  const { at } = definition;
  const found = written.filter(
    ({ assertion, step }) => step === definition.step && [assertion.at, ...(assertion.items ?? [])].includes(at),
  );
  if (found.length > 0 || !("criterion" in definition)) return found;
  return [{ assertion: { name: "rubric", value: definition.criterion.text, at } }];
}

/** The tool calls made before anything can have gone wrong. Expecting a later one could make the mistake a requirement. */
export function callsBeforeFailure(trial: TrialResult, failed: FailedAssertion[]): ToolEntry[] {
  const starts = failed.map((failure) => firstSuspectIndex(trial, failure));
  const unanswered = trial.checks.filter(({ status, assertion }) => status === "failed" && assertion === "answers");
  const calls = entriesOf(trial.transcript.slice(0, Math.min(...starts)), "tool");
  return calls.filter((call) => unanswered.every(({ turn = 0 }) => call.turn < turn));
}

/** The index of the first call that the assertion objects to. If there is none, that of the first entry it looked at. */
function firstSuspectIndex({ transcript, turns }: TrialResult, { assertion, step }: FailedAssertion): number {
  const isInScope = ({ turn }: Entry) =>
    step === undefined || turns.some((record) => record.turn === turn && record.step === step);
  const named = toolsNamedBy(assertion).map(({ name }) => name);
  const calls = entriesOf(transcript, "tool").filter(isInScope);
  const forbidden = calls.find((call) => forbidsCall(assertion, call));
  const lacksCall = named.some((name) => calls.every((call) => call.name !== name));
  const suspect = forbidden ?? (lacksCall ? undefined : calls.find((call) => named.includes(call.name)));
  const start = suspect ? transcript.indexOf(suspect) : transcript.findIndex(isInScope);
  return start < 0 ? transcript.length : start;
}
