// Groups failures by their cause, so that one change which breaks many scenarios is reported once.
import type { ScenarioResult } from "../../core/types/run.ts";
import { entriesOf } from "../../core/types/transcript.ts";
import { type Cause, type Check, partId, type TrialResult } from "../../core/types/trial.ts";
import { clipBytes, plural } from "../text.ts";
import type { FailedCheck, FailureGroup } from "./findings.ts";
import { groupBy } from "./group-by.ts";
import type { ScenarioView } from "./scenario.ts";

/** The most groups that the rows of one dataset may have to themselves. */
const GROUPS_PER_DATASET = 3;
const MAX_REASONS = 3;
const REASON_BYTES = 200;

/** One reason for which a check failed. */
export interface FailureCause {
  /** The same for the same cause, in whichever scenario. */
  key: string;
  /** Absent if the check gave none. `misplaced_call` is a step's call that was made on another turn. */
  kind?: Cause["kind"] | "misplaced_call";
  subject?: string;
  /** The cause as it showed in this trial. */
  message: string;
  /** The cause without what differs between trials. */
  summary: string;
  /** The turn on which it shows best. */
  turn?: number;
}

/** The scenarios that block for the same reasons. A scenario is in another group for any reason that these lack. */
export interface CauseGroup {
  /** The first is the example. */
  scenarios: [ScenarioView, ...ScenarioView[]];
  /** The scenario's name, or such as "14 scenarios". */
  subject: string;
  /** Such as "The agent no longer calls verify_identity". */
  reasons: string[];
  /** Where the example shows the first reason. */
  example: Occurrence;
}

interface Occurrence {
  scenario: ScenarioView;
  failure: FailureGroup;
  check: FailedCheck;
  cause: FailureCause;
}

/** Why a check failed. Where a known failure got worse, the parts that were already failing are left out. */
export function causesOf(check: Check, trial: TrialResult, { regressed_checks }: ScenarioResult): FailureCause[] {
  const { id = "", assertion, message = `${assertion} failed`, expected, actual, failed_parts: parts = [] } = check;
  const newParts = parts.filter(({ part }) => regressed_checks?.some((one) => one.id === partId(id, part)));
  const described = [newParts, parts].find(({ length }) => length > 0) ?? [{ message, causes: check.causes }];
  return described.flatMap(({ message, causes }): FailureCause[] => {
    // With no typed cause, only exact repeats are merged. What `answers` expects is only the turn's number.
    const same = assertion === "answers" ? [message, trial.ended_by] : [message, expected, actual];
    if (!causes?.length) return [{ key: JSON.stringify(same), message, summary: message }];
    return causes.map(({ kind: given, subject, detail, turn }) => {
      const isCalled = entriesOf(trial.transcript, "tool").some(({ name }) => name === subject);
      const kind = given === "missing_call" && isCalled ? "misplaced_call" : given;
      const summary = summaryOf(kind, subject, detail) ?? `The check ${assertion} expected ${expected}`;
      const key = JSON.stringify([kind, subject, detail, kind === "unmet" && [assertion, expected]]);
      return { key, kind, subject, message: causes.length > 1 || kind !== given ? summary : message, summary, turn };
    });
  });
}

function summaryOf(kind: FailureCause["kind"], subject?: string, detail?: string): string | undefined {
  switch (kind) {
    case "missing_call":
      return `The agent did not call ${subject}`;
    case "misplaced_call":
      return `The agent did not call ${subject} on the turn that needs it`;
    case "different_call":
      return `The agent called ${subject} differently (${detail})`;
    case "different_result":
      return `The call to ${subject} had a different result (${detail})`;
    case "too_few_calls":
      return `The agent made too few calls to ${subject}`;
    case "too_many_calls":
      return `The agent made too many calls to ${subject}`;
    case "forbidden_call":
      return `The agent made a forbidden call to ${subject}${detail ? ` ${detail}` : ""}`;
    case "forbidden_handoff":
      return `The agent handed off to ${subject}, which it must not`;
    case "missing_phrase":
      return `The agent did not say ${subject}`;
    case "forbidden_phrase":
      return `The agent said ${subject}${detail ? ` ${detail}` : ""}, which it must not`;
    default:
      return undefined;
  }
}

/** Groups the scenarios that block. Critical ones come first, then regressions, and larger groups within each. */
export function causeGroups(failing: ScenarioView[]): CauseGroup[] {
  const occurrences = failing.filter(({ blocking }) => blocking).flatMap(occurrencesIn);
  // Regressions are kept apart from the same failure in scenarios that never passed.
  const causes = groupBy(occurrences, ({ scenario, cause }) => `${scenario.fell} ${cause.key}`);
  const scenariosOf = (alike: Occurrence[]) => [...new Set(alike.map(({ scenario }) => scenario))];
  const groups = groupBy(causes, (alike) => String(scenariosOf(alike).map(({ index }) => index))).map((shared) => {
    const scenarios = scenariosOf(shared[0]) as CauseGroup["scenarios"];
    const reasons = [...new Set(shared.map((alike) => reasonOf(alike, scenarios.length)))];
    return { scenarios, subject: subjectOf(scenarios), reasons, example: shared[0][0] };
  });
  const rank = ({ scenarios: [{ critical, fell }] }: CauseGroup) => (critical ? 0 : 2) + (fell ? 0 : 1);
  groups.sort((a, b) => rank(a) - rank(b) || b.scenarios.length - a.scenarios.length);
  const later = groupBy(groups, ({ scenarios }) => datasetOf(scenarios)).flatMap((alike) =>
    datasetOf(alike[0].scenarios) === undefined ? [] : alike.slice(GROUPS_PER_DATASET),
  );
  const leftOut = new Set(later);
  return groups.filter((group) => !leftOut.has(group));
}

/** A scenario's causes, without those of the checks that were already failing. */
function occurrencesIn(scenario: ScenarioView): Occurrence[] {
  const all = scenario.failures.flatMap((failure) =>
    failure.checks.flatMap((check) => check.causes.map((cause) => ({ scenario, failure, check, cause }))),
  );
  const blocking = all.filter(({ check }) => check.level === "failure");
  return blocking.length > 0 ? blocking : all;
}

function reasonOf(alike: [Occurrence, ...Occurrence[]], scenarios: number): string {
  const { kind, subject, message, summary } = alike[0].cause;
  const verb = (kind === "missing_call" && "calls") || (kind === "missing_phrase" && "says");
  if (verb && scenarios > 1 && alike.every(({ check }) => check.passedInBaseline))
    return `The agent no longer ${alike.every(({ check }) => check.failsAlways) ? "" : "always "}${verb} ${subject}`;
  return scenarios === 1 || alike.every(({ cause }) => cause.message === message) ? message : summary;
}

function subjectOf(scenarios: CauseGroup["scenarios"]): string {
  if (scenarios.length === 1) return scenarios[0].name;
  const dataset = datasetOf(scenarios);
  return dataset === undefined ? plural(scenarios.length, "scenario") : `${scenarios.length} rows of ${dataset}`;
}

/** The dataset that all of the scenarios are rows of, if there is one. */
function datasetOf([first, ...others]: ScenarioView[]): string | undefined {
  const dataset = first?.row?.dataset;
  return others.every(({ row }) => row?.dataset === dataset) ? dataset : undefined;
}

/** Cuts a reason for a report that has only a line for it. */
export function shortReason(reason: string): string {
  return clipBytes(reason, REASON_BYTES);
}

/** A group's reasons as one sentence. */
export function reasonsText({ reasons }: CauseGroup): string {
  const shown = reasons.slice(0, MAX_REASONS).map((reason, at) => shortReason(at > 0 ? inLowerCase(reason) : reason));
  return shown.join("; ") + (reasons.length > MAX_REASONS ? ` (and ${reasons.length - MAX_REASONS} more)` : "");
}

/** Such as "14 scenarios: the agent no longer calls verify_identity". */
export function causeLine(group: CauseGroup): string {
  return `${group.subject}: ${inLowerCase(reasonsText(group))}`;
}

/** A sentence as it reads after a colon. A name or an acronym at its start keeps its capital. */
function inLowerCase(sentence: string): string {
  return sentence.replace(/^(The|No) /, (word) => word.toLowerCase());
}
