import { expect, test } from "vitest";
import { nextRound } from "../../../../core/gate/extra-trials.ts";
import { assess } from "../../../../core/gate/gate.ts";

const tally = (passed, failed = 0) => ({ passed, failed, errored: 0 });
const scenario = (more) => ({
  candidate: tally(0),
  baseline: tally(29, 1),
  minPassRate: 0.7,
  critical: false,
  ...more,
});
const many = (count, more) => Array.from({ length: count }, () => scenario(more));
const policyOf = ({ length }, more) => ({
  ...{ compares: true, live: false, failOnAny: false, writesBaseline: false },
  ...{ maxTrials: 20, baselineTrials: 30, topUpBudget: 0, suiteSize: length, ...more },
});

test.each([
  { affected: 5, first: 3 },
  { affected: 15, first: 2 },
  { affected: 50, first: 1 },
  { affected: 5, trials: 8, first: 8 },
  { affected: 5, failOnAny: true, first: 1 },
  { affected: 5, maxTrials: 2, first: 2 },
])("the first trials of 50 replayed scenarios: %o", ({ affected, trials = 1, first, ...settings }) => {
  const suite = [...many(affected, { replay: "affected", trials }), ...many(50 - affected, { replay: "unchanged" })];
  const policy = policyOf(suite, settings);
  const { extraTrials } = nextRound(suite, assess(suite, policy), policy);
  expect(extraTrials.map(({ candidate }) => candidate)).toEqual(suite.map((_, at) => (at < affected ? first : 0)));
});

test("a known failure that is the only scenario played does not make it a run in which nothing passed", () => {
  const known = scenario({ replay: "affected", candidate: tally(0, 3), baseline: tally(0, 30) });
  const suite = [known, ...many(3, { replay: "unchanged" })];
  expect(assess(suite, policyOf(suite)).decisions.map(({ blocking }) => blocking)).not.toContain(true);
});

test("unchanged rows count at their baseline's rate, so that their replays hide no broken row", () => {
  const dataset = (outcomes) => ({ name: "faq", minPassRate: 0.85, outcomes });
  const unchanged = many(90, { replay: "unchanged", baseline: tally(9, 1), dataset: dataset("") });
  const rate = (outcomes, candidate) => {
    const rows = [...unchanged, ...many(10, { replay: "affected", candidate, dataset: dataset(outcomes) })];
    const { datasets, decisions } = assess(rows, policyOf(rows));
    return { ...datasets[0], blocking: decisions.filter(({ blocking }) => blocking).length };
  };
  expect(rate("P", tally(1))).toMatchObject({ status: "met", passRate: expect.closeTo(0.91), blocking: 0 });
  expect(rate("F", tally(0, 1))).toMatchObject({ status: "missed", passRate: expect.closeTo(0.81), blocking: 10 });
});
