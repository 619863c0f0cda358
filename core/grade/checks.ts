import type { Span } from "../types/diagnostic.ts";
import type { Json } from "../util/json.ts";
import { type Assertion, canonicalName, criteriaOf } from "./assertions/index.ts";
import type { Criterion } from "./judge/criterion.ts";

/** An assertion as it was written. */
export interface PlacedAssertion extends Assertion {
  /** If its value is a list: the position of each item. */
  items?: Span[];
  /** For `any_of`: the assertions of each alternative. Its `value` holds the same without positions. */
  alternatives?: PlacedAssertion[][];
}

/** Replaces each `any_of` with the assertions that it holds, however deeply. */
export function leavesOf(assertions: PlacedAssertion[]): PlacedAssertion[] {
  return assertions.flatMap((one) => (one.alternatives ? leavesOf(one.alternatives.flat()) : one));
}

/** Every assertion of a scenario, those inside an `any_of` in its place. One in an `expect` has its step, from 0. */
export function leafAssertions({
  script,
  assertions,
}: Pick<WrittenChecks, "script" | "assertions">): { assertion: PlacedAssertion; step?: number }[] {
  return [
    ...script.flatMap(({ expect }, step) => leavesOf(expect).map((assertion) => ({ assertion, step }))),
    ...leavesOf(assertions).map((assertion) => ({ assertion })),
  ];
}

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

/** An `any_of`. It has one result, to which the checks of its alternatives lead. */
export interface AlternativesCheck extends CheckBase {
  alternatives: CheckDefinition[][];
  /** As it was written. */
  value: Json;
}

export type CheckDefinition = AssertionCheck | JudgedCheck | AlternativesCheck;

/** A check itself or, for an `any_of`, all the checks in it. */
export function leafChecks(check: CheckDefinition): (AssertionCheck | JudgedCheck)[] {
  return "alternatives" in check ? check.alternatives.flat().flatMap(leafChecks) : [check];
}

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
  const identify = (name: string, step?: number, parent?: string) => {
    const scope = parent ?? (step === undefined ? undefined : `step-${step + 1}`);
    const base = scope === undefined ? name : `${scope}/${name}`;
    const count = (counts.get(base) ?? 0) + 1;
    counts.set(base, count);
    return { id: count === 1 ? base : `${base}-${count}`, name, step };
  };
  const define = (assertion: PlacedAssertion, step?: number, parent?: string): CheckDefinition[] => {
    const name = canonicalName(assertion);
    if (assertion.alternatives) {
      const identity = identify(name, step, parent);
      const alternatives = assertion.alternatives.map((all) => all.flatMap((one) => define(one, step, identity.id)));
      return [{ ...identity, at: assertion.at, alternatives, value: assertion.value }];
    }
    const judged = criteriaOf(assertion);
    if (judged.length === 0) return [{ ...identify(name, step, parent), at: assertion.at, assertion }];
    return judged.map((criterion, index) => ({
      ...identify(name, step, parent),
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
