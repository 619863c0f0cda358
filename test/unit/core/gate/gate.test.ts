import * as fc from "fast-check";
import { expect, test } from "vitest";
import { nextRound } from "../../../../core/gate/extra-trials.ts";
import { decide } from "../../../../core/gate/gate.ts";
import { binomialPValue, fisherPValue, passHatK, passRateInterval } from "../../../../core/gate/statistics.ts";
import { shouldResetWindow } from "../../../../core/gate/window.ts";

const tally = (passed, failed, errored = 0) => ({ passed, failed, errored });
const PULL = {
  compares: true,
  failOnAny: false,
  maxTrials: 20,
  baselineTrials: 30,
  suiteSize: 30,
  live: false,
  writesBaseline: false,
  topUpBudget: 0,
};
const MAIN = { ...PULL, compares: false, writesBaseline: true };

/** Plays one scenario to the end. `passes(n)` says how its nth trial goes. */
function settle(passes, baseline, policy = PULL, more = {}) {
  const evidence = { candidate: tally(0, 0), baseline, minPassRate: 0.7, critical: false, ...more };
  let played = 0;
  for (let batch = 1; batch > 0; batch = nextRound([evidence], policy).extraTrials[0].candidate) {
    for (let n = 0; n < batch; n++) evidence.candidate[passes(played++) ? "passed" : "failed"]++;
  }
  return { ...decide(evidence, policy), played, candidate: evidence.candidate };
}
const never = () => false;

test("the statistics give the textbook values", () => {
  expect(fisherPValue(tally(1, 3), tally(3, 1))).toBeCloseTo(17 / 70, 12);
  expect(fisherPValue(tally(0, 4), tally(30, 0))).toBeCloseTo(1 / 46376, 12);
  expect(binomialPValue(tally(1, 2), 0.5)).toBeCloseTo(0.5, 12);
  expect([passRateInterval(tally(8, 2)), passRateInterval(tally(0, 4))]).toEqual([
    [0.4902, 0.9433],
    [0, 0.4899],
  ]);
  expect(passHatK(tally(3, 1))).toEqual([0.75, 0.5, 0.25, 0]);
});

test.each([1, 30, 10_000])("a scenario that always fails blocks within 6 trials in a suite of %i", (suiteSize) => {
  for (const baseline of [tally(30, 0), tally(0, 0)]) {
    const { blocking, played } = settle(never, baseline, { ...PULL, suiteSize });
    expect([blocking, played <= 6]).toEqual([true, true]);
  }
});

test("no baseline that mostly passed, however short, lets a scenario that never passes through", () => {
  for (let passed = 0; passed <= 30; passed++) {
    for (let failed = 0; failed <= Math.min(passed, 30 - passed); failed++) {
      expect(settle(never, tally(passed, failed)).blocking, `${passed} of ${passed + failed}`).toBe(true);
    }
  }
  expect(settle(never, tally(0, 1)).blocking).toBe(true);
});

test("one failed trial costs three more trials and does not block", () => {
  expect(settle((n) => n > 0, tally(30, 0))).toMatchObject({ blocking: false, played: 4, change: "same" });
});

test("a known failure gets no extra trials, and blocks only a run that must meet min_pass_rate", () => {
  expect(settle(never, tally(0, 30))).toMatchObject({ blocking: false, played: 1, change: "known_failure" });
  expect(settle(never, tally(0, 30), MAIN)).toMatchObject({ blocking: true, change: "known_failure" });
  expect(settle(never, tally(0, 30), PULL, { critical: true })).toMatchObject({ blocking: true, played: 1 });
  expect(settle(never, tally(18, 12))).toMatchObject({ blocking: true, change: "regressed" });
});

test("a known failure's pass gets extra trials on its branch, and none on a pull request", () => {
  expect(settle(() => true, tally(0, 30), MAIN)).toMatchObject({ played: 4, change: "fixed" });
  expect(settle(() => true, tally(0, 30))).toMatchObject({ played: 1, change: "fixed" });
});

test("a mass failure gets no extra trials, and its failures block", () => {
  const suite = Array.from({ length: 30 }, (_, n) => ({
    candidate: n < 20 ? tally(0, 1) : tally(1, 0),
    baseline: tally(30, 0),
    minPassRate: 0.7,
    critical: false,
  }));
  const { kind, extraTrials } = nextRound(suite, PULL);
  expect([kind, extraTrials.some(({ candidate }) => candidate > 0)]).toEqual(["mass_failure", false]);
  expect(suite.filter((evidence) => decide(evidence, PULL).blocking)).toHaveLength(20);
});

test("on its branch a mass failure gets one look, which resets the windows", () => {
  const suite = (failed) =>
    Array.from({ length: 30 }, () => ({ candidate: tally(0, failed), baseline: tally(30, 0), minPassRate: 0.7 }));
  const added = (failed) => new Set(nextRound(suite(failed), MAIN).extraTrials.map(({ candidate }) => candidate));
  expect([added(1), added(4), shouldResetWindow(suite(4)[0], MAIN)]).toEqual([new Set([3]), new Set([0]), true]);
});

test("a run that may play no extra trials ends a known failure with one pass, unless that is nothing new", () => {
  const after = (baseline) =>
    shouldResetWindow({ candidate: tally(1, 0), baseline, minPassRate: 0.7 }, { ...MAIN, failOnAny: true });
  expect([tally(0, 30), tally(10, 20), tally(30, 0)].map(after)).toEqual([true, false, false]);
});

test("a top-up stays within its budget and fills the shortest windows first", () => {
  const suite = [0, 10, 30].map((size) => ({
    candidate: tally(1, 0),
    baseline: tally(size, 0),
    minPassRate: 0.7,
    critical: false,
  }));
  const added = (policy) => nextRound(suite, { ...MAIN, ...policy }).extraTrials.map(({ candidate }) => candidate);
  expect([
    added({ topUpBudget: 14 }),
    added({ topUpBudget: 500 }),
    added({ topUpBudget: 500, failOnAny: true }),
  ]).toEqual([
    [12, 2, 0],
    [29, 19, 0],
    [0, 0, 0],
  ]);
});

test("every scenario is settled within max_trials, and min_pass_rate is applied exactly", () => {
  const count = fc.integer({ min: 0, max: 15 });
  fc.assert(
    fc.property(
      fc.array(fc.boolean(), { minLength: 20, maxLength: 20 }),
      count,
      count,
      fc.boolean(),
      (outcomes, passed, failed, onMain) => {
        const {
          settled,
          played,
          blocking,
          candidate,
          rule: applied,
        } = settle((n) => outcomes[n], tally(passed, failed), onMain ? MAIN : PULL);
        expect([settled, played <= 20]).toEqual([true, true]);
        if (applied === "floor") expect(blocking).toBe(candidate.passed / played < 0.7);
      },
    ),
    { seed: 5, numRuns: 2000 },
  );
});
