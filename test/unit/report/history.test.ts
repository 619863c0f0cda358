import { expect, test } from "vitest";
import { renderHistoryPage } from "../../../report/html/index.tsx";
import { historyCell, historyView } from "../../../report/view/history.ts";
import { failedTrial, passedTrial, resultOf, scenarioOf } from "../../support/results.ts";

/** A run from `{ name: [latency, passed, failed] }`. By default a scenario passed its one trial. */
function runOf(scenarios, fields = {}) {
  const results = Object.entries(scenarios).map(([name, [, passed = 1, failed = 0]]) =>
    scenarioOf(name, [...Array(passed).fill(passedTrial()), ...Array(failed).fill(failedTrial())]),
  );
  const run = resultOf(results, fields);
  return { run, scenarios: results.map((one) => historyCell(run, one, scenarios[one.name][0])) };
}
const seriesOf = (...oldestFirst) => historyView(oldestFirst.toReversed()).series[0];
const values = (points) => points.map(({ value }) => Math.round(value * 100) / 100);
const breaksOf = ({ breaks }) => breaks.map(({ names, since, before }) => [names, since.number, before?.number]);

test("a quick scenario that fails 30 times neither hides a slower agent nor outweighs the others", () => {
  const series = seriesOf(
    runOf({ quick: [100], a: [1000], b: [1000], c: [1000] }),
    runOf({ quick: [145, 0, 30], a: [1450], b: [1450], c: [1450] }),
  );
  expect(values(series.trends.latencyMs)).toEqual([775, 1123.75]);
  expect(values(series.trends.passRate)).toEqual([1, 0.75]);
  expect(series.latencyStep).toMatchObject({ since: { number: 2 }, ratio: expect.closeTo(1.45) });
});

test("adding or removing a scenario makes no trend, and hides none", () => {
  const steady = seriesOf(runOf({ a: [100], bad: [10, 0, 1] }), runOf({ a: [100] }), runOf({ a: [100], slow: [900] }));
  expect(values(steady.trends.latencyMs)).toEqual([500, 500, 500]);
  expect(steady.latencyStep).toBeUndefined();
  expect(values(steady.trends.passRate)).toEqual([0.5, 1, 1]);
  expect(steady.trends.passRate.map(({ continues }) => continues)).toEqual([false, false, false]);

  const slower = seriesOf(runOf({ a: [1000] }), runOf({ a: [1500], quick: [10] }));
  expect(slower.latencyStep.ratio).toBeCloseTo(1.5);
  const renamed = seriesOf(runOf({ a: [100] }), runOf({ b: [900] }));
  expect([values(renamed.trends.latencyMs), renamed.latencyStep]).toEqual([[100, 900], undefined]);
});

test.each([
  ["a step that lasts", [500, 520, 490, 730, 720, 750, 725], [4, 1.46]],
  ["a step after a cold start", [2000, 500, 510, 490, 730, 720, 750], [5, 1.45]],
  ["the later of two steps", [500, 500, 500, 1000, 1000, 1000, 1000, 1000, 700, 700], [9, 0.7]],
  ["a cold start alone", [2000, 500, 510, 490], undefined],
  ["one slow run that is over", [500, 510, 900, 505], undefined],
  ["runs that always swing", [400, 800, 450, 750, 420, 780], undefined],
  ["one more swing, a little wider", [500, 650, 480, 640, 510, 700], undefined],
  ["a few milliseconds", [4, 5, 4, 14, 15], undefined],
])("the latency's rise or fall, given %s", (_, latencies, expected) => {
  const step = seriesOf(...latencies.map((ms) => runOf({ a: [ms] }))).latencyStep;
  expect(step && [step.since.number, Number(step.ratio.toFixed(2))]).toEqual(expected);
});

test("a break is dated by what was played, and a regrade neither ends nor starts one", () => {
  const [good, bad] = [[1], [1, 0, 3]];
  const series = seriesOf(
    runOf({ old: bad, fixed: bad, removed: good, fresh: good }),
    runOf({ old: bad, fixed: good, removed: bad, fresh: good }),
    runOf({ old: bad, fixed: good, fresh: good }),
    runOf({ fresh: bad }, { stopped: { reason: "fail_fast", message: "" } }),
    runOf({ old: good, fixed: bad, fresh: good }, { regrade_of: "run-1" }),
  );
  expect(breaksOf(series)).toEqual([
    [["fresh"], 4, 3],
    [["old"], 1, undefined],
  ]);
  expect(series.runs.map(({ mark }) => mark)).toEqual([undefined, undefined, undefined, "stopped", "regrade"]);
  expect(series.counted).toHaveLength(3);
});

const shown = { branch: null, base: null };
const options = { links: { run: String, trial: String }, suites: ["core"], suite: "core", branches: [shown], shown };

test("a page of 2,000 scenarios keeps the failing one, and says how many it leaves off", () => {
  const many = Object.fromEntries(Array.from({ length: 2000 }, (_, at) => [`row${at}`, at < 1999 ? [1] : [1, 0, 1]]));
  const page = renderHistoryPage([runOf(many)], options);
  expect(page).toMatch(/<th scope="row"><p>row1999/);
  expect(page).toContain("Not shown: the 1700 steadiest scenarios.");
});

test("a figure says how many errored scenarios it leaves out", () => {
  const page = renderHistoryPage([runOf({ a: [1] }, { errored: 1 })], options);
  expect(page).toContain("Pass rate <b>100% without 1 errored</b>");
});

test("a pass with uncommitted changes ends only a failure that no commit has", () => {
  const [green, red] = [(fields) => runOf({ a: [1] }, fields), (fields) => runOf({ a: [1, 0, 1] }, fields)];
  const dirty = { dirty: true };
  expect(breaksOf(seriesOf(green(), red(), green(dirty)))).toEqual([[["a"], 2, 1]]);
  expect(breaksOf(seriesOf(green(), red(), green(dirty), red()))).toEqual([[["a"], 2, 1]]);
  expect(breaksOf(seriesOf(green(), red(dirty), green(dirty)))).toEqual([]);
});
