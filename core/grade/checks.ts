import type { Span } from "../types/diagnostic.ts";
import { type Assertion, canonicalName, criteriaOf } from "./assertions/index.ts";
import type { Criterion } from "./judge/criterion.ts";

/** An assertion as it was written. If its value is a list, `items` has the position of each item. */
export type PlacedAssertion = Assertion & { items?: Span[] };

/** A criterion for the judge that comes from a key other than `rubric`, which `assertion` names. */
export interface PlacedCriterion {
  at: Span;
  assertion: string;
  criterion: Criterion;
}

/** The keys of a scenario that say what to check. */
export interface WrittenChecks {
  at: Span;
  script: { at: Span; improvise?: number; expect: PlacedAssertion[] }[];
  assertions: PlacedAssertion[];
  criteria: PlacedCriterion[];
  onlyAnswers?: true;
}

interface CheckBase {
  /** Unique in its scenario: `tool_called`, `tool_called-2`, `step-3/rubric`. Moving a line does not change it. */
  id: string;
  /** The name that results carry. */
  name: string;
  at: Span;
  /** The script step whose turns it looks at, from 0. Without one it looks at the whole conversation. */
  step?: number;
}

/** A check that code decides. */
export interface AssertionCheck extends CheckBase {
  assertion: Assertion;
}

/** A check that the judge decides. */
export interface JudgedCheck extends CheckBase {
  criterion: Criterion;
}

export type CheckDefinition = AssertionCheck | JudgedCheck;

/** Everything that a conversation is graded against. */
export interface Checks {
  /** In the order in which they were written. */
  list: CheckDefinition[];
  /** For the built-in check that the agent answered. */
  answers: {
    at: Span;
    steps: { at: Span; optional: boolean }[];
    /** Set by `assertions: none`: every step that is not optional must have been sent and answered. */
    everyStep: boolean;
  };
}

/** Lists a scenario's checks and gives each an id. A rubric with several criteria becomes a check for each. */
export function checksOf({ at, script, assertions, criteria, onlyAnswers }: WrittenChecks): Checks {
  const counts = new Map<string, number>();
  const identify = (name: string, step?: number) => {
    const base = step === undefined ? name : `step-${step + 1}/${name}`;
    const count = (counts.get(base) ?? 0) + 1;
    counts.set(base, count);
    return { id: count === 1 ? base : `${base}-${count}`, name, step };
  };
  const define = (assertion: PlacedAssertion, step?: number): CheckDefinition[] => {
    const name = canonicalName(assertion);
    const judged = criteriaOf(assertion);
    if (judged.length === 0) return [{ ...identify(name, step), at: assertion.at, assertion }];
    return judged.map((criterion, index) => ({
      ...identify(name, step),
      at: assertion.items?.[index] ?? assertion.at,
      criterion,
    }));
  };
  return {
    list: [
      ...script.flatMap(({ expect }, step) => expect.flatMap((assertion) => define(assertion, step))),
      ...assertions.flatMap((assertion) => define(assertion)),
      ...criteria.map(({ at, assertion, criterion }) => ({ ...identify(assertion), at, criterion })),
    ],
    answers: {
      at,
      steps: script.map((step) => ({ at: step.at, optional: step.improvise !== undefined })),
      everyStep: onlyAnswers === true,
    },
  };
}
