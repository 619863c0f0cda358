import { expect, test } from "vitest";
import { trialView } from "../../../report/view/trial.ts";
import { failedTrial, resultOf, scenarioOf } from "../../support/results.ts";

function viewOf(trial, run = {}, scenario = {}) {
  const result = resultOf([scenarioOf("renew", [trial], scenario)], run);
  return trialView(result, result.scenarios[0], trial, { scenario: 0, trial: 2, statuses: [] });
}

test("an older result's timed-out turn gets its time from the trace", () => {
  const fields = {
    turns: [{ turn: 2, last_ms: 0 }],
    trace: [{ kind: "agent", turn: 2, start_ms: 5, duration_ms: 3001, fault: "no answer within 3 s" }],
  };
  const measures = (more) =>
    viewOf(failedTrial({ ...fields, ended_by: "no_answer_in_time", ...more })).turns[1].measures;
  expect(measures({})).toEqual(["no answer after 3.00 s"]);
  expect(measures({ turns: [{ turn: 2, first_ms: 200, last_ms: 3001, unfinished: true }] })).toEqual([
    "unfinished after 3.00 s (first output 200 ms)",
  ]);
});

test("only the times that a recording reaches are offered", () => {
  const transcript = [0, 1, 2].map((turn) => ({ role: "agent", turn, text: "Hello" }));
  const turns = [
    { turn: 1, last_ms: 1, recording_start_ms: 2000, recording_answer_ms: 6000 },
    { turn: 2, last_ms: 1, recording_start_ms: 9000 },
  ];
  const recorded = (fields) => viewOf(failedTrial({ transcript, ...fields })).turns.map((turn) => turn.recorded);
  const recording = { seconds: 5, truncated: true };
  expect(recorded({ turns, recording })).toEqual([{ start: 0 }, { start: 2 }, {}]);
  expect(recorded({ turns })).toEqual([{}, {}, {}]);
  expect(recorded({ recording })).toEqual([{}, {}, {}]);
});

test("the rerun commands name a config that would not be found, and work out an older trial's seed", () => {
  const { rerun } = viewOf(failedTrial(), { config: "apps/kayak/nightly.yaml" }, { file: "shared/a b.yaml" });
  expect(rerun).toEqual([
    {
      folder: "apps/kayak",
      command: "tableread run '../../shared/a b.yaml' --name renew --config nightly.yaml --seed 9",
    },
    { folder: ".", command: "tableread run 'shared/a b.yaml' --name renew --config apps/kayak/nightly.yaml --seed 9" },
  ]);
});
