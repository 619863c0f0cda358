import { expect, test } from "vitest";
import { compareMeasures, latestSamples, measuredOf, measuresOf, withTopUps } from "../../../../core/run/measures.ts";
import { twoSidedPValue } from "../../../../core/run/noise.ts";
import { passedTrial } from "../../../support/results.ts";

/** Whether a change is shown. Each scenario is its baseline's values, its values here, and any earlier ones. */
function isShown(name, ...scenarios) {
  const measured = (values) =>
    measuredOf(values.map((value) => ({ tokens: null, cost_usd: null, latency_ms: null, [name]: value })));
  const pairs = scenarios.map(([baseline, here, earlier = []]) => ({
    baseline: { ...measured(baseline), earlierSamples: measured(earlier).samples },
    candidate: measured(here),
  }));
  return compareMeasures(pairs)[name].beyond_noise;
}
const around = (value, count = 10) => Array.from({ length: count }, (_, index) => value * (0.96 + 0.02 * (index % 5)));

test.each([
  [12.706, 1, 0.05],
  [4.303, 2, 0.05],
  [4.032, 5, 0.01],
  [3.385, 30, 0.002],
])("t = %d with %d degrees of freedom has p = %d, as tables give it", (t, freedom, p) => {
  expect(twoSidedPValue(-t, freedom)).toBeCloseTo(p, 4);
});

test.each([
  ["45% slower", "latency_ms", [around(1000), around(1450, 3)]],
  ["a third faster", "latency_ms", [around(1500), around(1000, 3)]],
  ["twice the tokens in one trial", "tokens", [around(900), [1800]]],
  ["twice the tokens, where each earlier run had one trial", "tokens", [[900], [1800], around(900)]],
  [
    "a second rise, after one in the baseline's past",
    "tokens",
    [[1800], [3600], [...around(900, 20), ...around(1800)]],
  ],
  ["a cost where there was none", "cost_usd", [around(0), around(0.002)]],
])("%s is shown", (_, name, scenario) => expect(isShown(name, scenario)).toBe(true));

test.each([
  ["the cold start of a quick agent's short run", "latency_ms", [around(70), around(180, 6)]],
  ["3 ms for 1 ms", "latency_ms", [around(1), around(3)]],
  ["10% slower", "latency_ms", [around(1000, 30), around(1100, 30)]],
  ["one stall among five trials", "latency_ms", [around(1000), [...around(1000, 4), 9000]]],
  ["one slow trial", "latency_ms", [around(1000), [9000]]],
  ["a baseline that was mostly played under load", "latency_ms", [[300, ...around(600, 29)], around(300, 5)]],
  ["one trial against one", "tokens", [[900], [1800]]],
  ["what the baseline has varied by", "tokens", [[900], [1800], [2000, 800, 1700, 950, 1900]]],
  ["a rise that the baseline's last run has too", "tokens", [[1800], [1800], around(900)]],
])("%s is not", (_, name, scenario) => expect(isShown(name, scenario)).toBe(false));

test("scenarios are paired, so their own sizes are no noise, and one of many may be the cause", () => {
  const sizes = [100, 300, 1000, 3000, 10_000];
  expect(isShown("tokens", ...sizes.map((size) => [[size], [size * 1.3]]))).toBe(true);
  const others = Array.from({ length: 29 }, () => [around(1000, 30), [1000]]);
  expect(isShown("tokens", [around(1000, 30), [10_000]], ...others)).toBe(true);
});

test("a baseline of an earlier release, which has only means, is compared too", () => {
  const measures = (tokens) => ({ tokens, cost_usd: null, latency_ms: null });
  const pairs = [100, 200, 300, 400].map((size) => ({
    baseline: { measures: measures(size) },
    candidate: measuredOf([measures(2 * size)]),
  }));
  expect(compareMeasures(pairs)).toEqual({ tokens: { baseline: 250, here: 500, beyond_noise: true } });
});

test("a turn that timed out counts towards latency, and one that broke off does not", () => {
  const turns = [
    { turn: 1, last_ms: 1000 },
    { turn: 2, last_ms: 3000, unfinished: true },
  ];
  const latency = (ended_by) => measuresOf(passedTrial({ turns, ended_by })).latency_ms;
  expect([latency("no_answer_in_time"), latency("agent_fault")]).toEqual([2000, 1000]);
});

test("the oldest samples are dropped first", () => {
  const of = (...tokens) => ({ tokens, cost_usd: [], latency_ms: [] });
  const all = { earlierSamples: of(1, 2), samples: of(3, 4) };
  expect([3, 1].map((count) => latestSamples(all, count))).toEqual([
    { earlierSamples: of(2), samples: of(3, 4) },
    { earlierSamples: of(), samples: of(4) },
  ]);
});

test("top-ups count towards a baseline's latency, unless playing them slowed the agent", () => {
  const trial = (latency_ms, tokens) => ({ latency_ms, tokens, cost_usd: null });
  const own = measuredOf([trial(300, 10)]);
  const after = (ms) => withTopUps([{ own, all: measuredOf([trial(300, 10), trial(ms, 20)]) }])[0];
  expect(after(320)).toMatchObject({ measures: trial(310, 15), samples: { latency_ms: [300, 320] } });
  expect(after(900)).toMatchObject({ measures: trial(300, 15), samples: { latency_ms: [300], tokens: [10, 20] } });
});
