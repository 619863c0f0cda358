import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { driftOf, incidentOf, isIncidentInTopUps } from "../../../../core/gate/drift.ts";
import { nextRound, topUpTrials, trialCount } from "../../../../core/gate/extra-trials.ts";
import { assess } from "../../../../core/gate/gate.ts";
import { PassRateModel } from "../../../../core/gate/odds.ts";
import { olderDecision } from "../../../../core/gate/older-gate.ts";
import { binomialPValue, fisherPValue, passHatK, passRateInterval } from "../../../../core/gate/statistics.ts";
import {
  checkEvidenceOf,
  joined,
  latest,
  suitePassRates,
  tallyOf,
  withoutLatest,
} from "../../../../core/gate/window.ts";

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
const evidence = (candidate, baseline, more = {}) => ({
  candidate,
  baseline,
  minPassRate: 0.7,
  critical: false,
  ...more,
});
const many = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const never = () => false;
const always = () => true;

/** Plays a suite to the end. Each scenario's `passes(n)` says how its nth trial goes. */
function settleAll(scenarios, policy = PULL) {
  const all = scenarios.map(({ baseline, more }) => evidence(tally(0, 0), baseline, more));
  let extraTrials = all.map(() => ({ candidate: 1, baseline: 0 }));
  for (;;) {
    for (const [index, { candidate }] of all.entries())
      for (let n = 0; n < extraTrials[index].candidate; n++)
        candidate[scenarios[index].passes(candidate.passed + candidate.failed) ? "passed" : "failed"]++;
    const assessment = assess(all, policy);
    ({ extraTrials } = nextRound(all, assessment, policy));
    if (trialCount(extraTrials) > 0) continue;
    const results = all.map(({ candidate }, index) => ({
      ...assessment.decisions[index],
      candidate,
      played: candidate.passed + candidate.failed,
    }));
    return { results, all, assessment };
  }
}

/** Plays one scenario to the end, beside 29 that always pass and have baselines as long as its own. */
function settle(passes, baseline, policy = PULL, more = {}) {
  const others = many(29, () => ({ passes: always, baseline: tally(baseline.passed + baseline.failed, 0) }));
  return settleAll([{ passes, baseline, more }, ...others], policy).results[0];
}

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

test("the odds stay numbers at the largest counts, and more failures never lower them", () => {
  const model = new PassRateModel([tally(1000, 0), tally(0, 1000), tally(500, 500)]);
  for (const baseline of [tally(1000, 0), tally(0, 1000), tally(500, 500)]) {
    const odds = [0, 1, 10, 1000].map((failed) => model.oddsOfFall({ candidate: tally(5, failed), baseline }));
    expect(odds.some(Number.isNaN)).toBe(false);
    expect(odds).toEqual(odds.toSorted((a, b) => a - b));
  }
});

describe("one scenario", () => {
  test.each([1, 30, 10_000])("that always fails blocks within 6 trials in a suite of %i", (suiteSize) => {
    for (const baseline of [tally(30, 0), tally(0, 0)]) {
      const { blocking, played } = settle(never, baseline, { ...PULL, suiteSize });
      expect([blocking, played <= 6]).toEqual([true, true]);
    }
  });

  test("that never passes blocks, if its baseline met min_pass_rate or has ten trials that mostly passed", () => {
    for (let passed = 0; passed <= 30; passed++) {
      for (let failed = 0; failed <= Math.min(passed, 30 - passed); failed++) {
        // A short baseline under min_pass_rate cannot be told from one that seldom passes.
        if (passed + failed < 10 && passed / (passed + failed) < 0.7) continue;
        expect(settle(never, tally(passed, failed)).blocking, `${passed} of ${passed + failed}`).toBe(true);
      }
    }
    expect([tally(0, 1), tally(1, 1)].map((baseline) => settle(never, baseline).blocking)).toEqual([true, true]);
  });

  test.each([1, 2, 3, 5, 10])(
    "that never passes blocks with max_trials of %i, even on a short baseline",
    (maxTrials) => {
      for (const baseline of [tally(3, 0), tally(30, 0)])
        expect(settle(never, baseline, { ...PULL, maxTrials })).toMatchObject({ blocking: true, settled: true });
    },
  );

  test("that fails once costs three more trials and does not block", () => {
    expect(settle((n) => n > 0, tally(30, 0))).toMatchObject({ blocking: false, played: 4, change: "same" });
    expect(settle((n) => n > 0, tally(30, 0), PULL, { minPassRate: 0.9 }).blocking).toBe(false);
  });

  test("that is a known failure gets no extra trials, and blocks only a run that must meet min_pass_rate", () => {
    expect(settle(never, tally(0, 30))).toMatchObject({ blocking: false, played: 1, change: "known_failure" });
    expect(settle(never, tally(0, 30), MAIN)).toMatchObject({ blocking: true, change: "known_failure" });
    expect(settle(never, tally(0, 30), PULL, { critical: true })).toMatchObject({ blocking: true, played: 1 });
    expect(settle(never, tally(18, 12))).toMatchObject({ blocking: true, change: "regressed" });
  });

  test("that was a known failure and passes gets extra trials on its branch, and none on a pull request", () => {
    expect(settle(always, tally(0, 30), MAIN)).toMatchObject({ played: 4, change: "fixed" });
    expect(settle(always, tally(0, 30))).toMatchObject({ played: 1, change: "fixed" });
  });

  test("is settled within max_trials, and min_pass_rate is applied exactly", async () => {
    const count = fc.integer({ min: 0, max: 15 });
    const outcomes = fc.array(fc.boolean(), { minLength: 20, maxLength: 20 });
    await fc.assert(
      fc.property(outcomes, count, count, fc.boolean(), (passes, passed, failed, onMain) => {
        const result = settle((n) => passes[n], tally(passed, failed), onMain ? MAIN : PULL);
        expect([result.settled, result.played <= 20]).toEqual([true, true]);
        if (result.rule === "floor") expect(result.blocking).toBe(result.candidate.passed / result.played < 0.7);
      }),
      { seed: 5, numRuns: 500 },
    );
  });
});

describe("a check", () => {
  const trials = (count, failed, ungraded = []) => ({
    window: "F".repeat(count),
    failures: many(count, () => ({ failed, ungraded })),
  });
  function decide(candidate, baseline) {
    const failedChecks = checkEvidenceOf(candidate, baseline);
    const scenarios = [
      evidence(tallyOf(candidate), tallyOf(baseline), { failedChecks, checkCount: 3 }),
      evidence(tally(1, 0), tally(30, 0)),
    ];
    return assess(scenarios, { ...PULL, suiteSize: 2 }).decisions[0];
  }

  test("that passes on the base regresses even though another already fails", () => {
    expect(decide(trials(1, ["a", "b"]), trials(30, ["a"]))).toMatchObject({ settled: false });
    expect(decide(trials(4, ["a", "b"]), trials(30, ["a"]))).toMatchObject({
      blocking: true,
      settled: true,
      change: "regressed",
      regressedChecks: [{ id: "b", baseline: { passed: 30, failed: 0 } }],
    });
    expect(decide(trials(4, ["b"]), trials(30, ["a"])).blocking).toBe(true);
  });

  test("that the base failed too, or did not grade, or did not record, is no regression", () => {
    for (const baseline of [trials(30, ["a", "b"]), trials(30, ["a"], ["b"]), { window: "F".repeat(30) }])
      expect(decide(trials(4, ["a", "b"]), baseline)).toMatchObject({ blocking: false, change: "known_failure" });
  });

  test("has parts that are compared apart, unless the base failed it as a whole", () => {
    expect(decide(trials(4, ["a[1]", "a[2]"]), trials(30, ["a[1]"])).regressedChecks).toMatchObject([{ id: "a[2]" }]);
    expect(decide(trials(4, ["a[2]"]), trials(30, ["a"])).blocking).toBe(false);
  });

  test("stays with its trial as a window moves on", () => {
    const window = joined(joined({ window: "FFP" }, trials(1, ["a"])), trials(1, ["b"]));
    expect(withoutLatest(window, 1)).toEqual({ window: "FFPF", failures: trials(1, ["a"]).failures });
    expect([4, 1, 0].map((size) => latest(window, size))).toEqual([
      {
        window: "FPFF",
        failures: [
          { failed: ["a"], ungraded: [] },
          { failed: ["b"], ungraded: [] },
        ],
      },
      trials(1, ["b"]),
      { window: "", failures: [] },
    ]);
  });
});

describe("the suite", () => {
  /** Every scenario fails one trial in five, each on a different one. */
  const declined = many(50, (index) => ({ passes: (n) => (index + n) % 5 !== 0, baseline: tally(29, 1) }));

  test("blocks when all of it is a little worse, and pins that on a few scenarios", () => {
    const { results, assessment } = settleAll(declined);
    expect(assessment.suite).toBe("worse");
    expect(results.filter(({ blocking }) => blocking).map(({ blockedBy }) => blockedBy)).toEqual(
      Array(5).fill("suite"),
    );
  });

  test("restarts every baseline once its branch has declined, or recovered", () => {
    const recovered = many(50, () => ({ passes: always, baseline: tally(24, 6) }));
    for (const suite of [declined, recovered]) {
      const { all, assessment } = settleAll(suite, MAIN);
      expect(new Set(driftOf(all, assessment, MAIN))).toEqual(new Set(["worse"]));
    }
  });

  test("is not blamed for one broken scenario, and gets no extra trials if everything passes", () => {
    const healthy = many(29, () => ({ passes: always, baseline: tally(29, 1) }));
    const { results, assessment } = settleAll([{ passes: never, baseline: tally(30, 0) }, ...healthy]);
    expect([assessment.suite, results[1].played]).toEqual(["fine", 1]);
    expect(new Set(settleAll(healthy, MAIN).results.map(({ played }) => played))).toEqual(new Set([1]));
  });

  test("never passes if nothing did, but first retries a scenario that has passed before", () => {
    const suite = (passes) => [
      { passes: never, baseline: tally(0, 30) },
      { passes, baseline: tally(6, 24) },
    ];
    const outcomes = (passes) =>
      settleAll(suite(passes), { ...PULL, suiteSize: 2 }).results.map(({ blockedBy }) => blockedBy);
    expect(outcomes(never)).toEqual(["nothing_passed", "nothing_passed"]);
    expect(outcomes((n) => n === 5)).toEqual([undefined, undefined]);
  });

  test.each([30, 0])(
    "gets no extra trials in a mass failure, with a baseline of %i, and its failures block",
    (size) => {
      const { results } = settleAll(many(30, (n) => ({ passes: () => n >= 20, baseline: tally(size, 0) })));
      expect(new Set(results.map(({ played }) => played))).toEqual(new Set([1]));
      expect(results.filter(({ blocking }) => blocking)).toHaveLength(20);
    },
  );

  test("is an incident on its branch if most of its healthy scenarios fail, and gets one look", () => {
    const play = (failing) =>
      settleAll(
        many(30, (n) => ({ passes: () => n >= failing, baseline: tally(30, 0) })),
        MAIN,
      );
    const [most, half] = [play(16), play(15)];
    expect(incidentOf(most.all, most.assessment, MAIN, true)).toHaveLength(16);
    expect(incidentOf(half.all, half.assessment, MAIN, true)).toEqual([]);
    expect(most.results[0].played).toBe(4);
  });

  test("has a pass rate that extra trials do not skew", () => {
    const sides = ["FPPP", "P", "P", "P"].map((window) => ({
      candidate: { window },
      baseline: { window: "PPPPPPPPPF" },
    }));
    expect(suitePassRates(sides)).toEqual({ here: 0.75, baseline: 0.9 });
  });
});

test("a run that may play no extra trials ends a known failure with one pass, unless that is nothing new", () => {
  const rules = { ...MAIN, failOnAny: true };
  const after = (baseline) => {
    const scenarios = [evidence(tally(1, 0), baseline)];
    return driftOf(scenarios, assess(scenarios, rules), rules)[0] === "worse";
  };
  expect([tally(0, 30), tally(10, 20), tally(30, 0)].map(after)).toEqual([true, false, false]);
});

test.each([
  [4, "F".repeat(29), true],
  [10, `${"P".repeat(15)}FFFFF`, true],
  [50, "FPFF", true],
  [1, "F".repeat(29), false],
  [30, "PPFPPPP", false],
])("%i scenarios that passed once and then played %s are in an incident: %s", (count, window, wanted) => {
  const scenarios = many(count, () => ({ earlier: { window: "P" }, topUps: { window }, minPassRate: 0.7 }));
  expect(isIncidentInTopUps(scenarios)).toBe(wanted);
});

test("a top-up stays within its budget and fills the shortest windows first", () => {
  const suite = many(3, () => evidence(tally(1, 0), tally(0, 0)));
  const added = (policy) => topUpTrials(suite, [1, 11, 31], { ...MAIN, ...policy });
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

test.each([
  [tally(0, 4), tally(30, 0), "baseline true regressed"],
  [tally(3, 1), tally(30, 0), "baseline false same"],
  [tally(0, 4), tally(0, 3), "floor true regressed"],
  [tally(0, 20), tally(2, 2), "baseline true regressed"],
  [tally(0, 1), tally(0, 30), "baseline false known_failure"],
])("an older run keeps its decision on %j against %j", (candidate, baseline, wanted) => {
  const { rule, blocking, change } = olderDecision(evidence(candidate, baseline), PULL);
  expect(`${rule} ${blocking} ${change}`).toBe(wanted);
});
