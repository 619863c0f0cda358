import { expect, test } from "vitest";
import { audioToEmbed, trialsToEmbed } from "../../../client/runs/recordings.ts";
import { renderOfflineReport } from "../../../report/html/index.tsx";
import { makeProject } from "../../support/project.ts";
import { erroredTrial, failedTrial, passedTrial, resultOf, scenarioOf } from "../../support/results.ts";

const call = (conversation_id, seconds, truncated = false) => ({
  conversation_id,
  channel: "voice",
  medium: "audio",
  recording: { seconds, truncated },
});
const runOf = (...trials) => resultOf([scenarioOf("renew", trials)]);
const wordsOf = (html) => html.replace(/<[^>]+>/g, "");

test("the offline file takes failures first, a scenario at a time, and then whatever still fits", () => {
  const result = resultOf([
    scenarioOf("a", [passedTrial(call("long pass", 200)), passedTrial(call("short pass", 50)), passedTrial()]),
    scenarioOf("b", [failedTrial(call("b1", 200)), failedTrial(call("b2", 200)), failedTrial(call("none", 0, true))]),
    scenarioOf("c", [erroredTrial({}, call("error", 200)), failedTrial(call("c1", 200))]),
  ]);
  expect(trialsToEmbed(result).map((trial) => trial.conversation_id)).toEqual([
    "b1",
    "c1",
    "b2",
    "error",
    "short pass",
  ]);
});

test("a trial says when its recording is cut short, left out or not kept", () => {
  const page = (fields) => renderOfflineReport(runOf(passedTrial(fields)), { wavs: new Map([["in", "UklGRg=="]]) });
  expect(page(call("in", 3))).toContain('src="data:audio/wav;base64,UklGRg=="');
  expect(page(call("in", 3))).not.toContain("stops before");
  expect(page(call("in", 3, true))).toContain("The recording stops before the call did");
  expect(page(call("out", 3))).toContain("left out of this file, which holds 15 minutes");
  expect(page(call("out", 0, true))).toContain("None of this call was kept");
  expect(page({ conversation_id: "in", medium: "audio" })).not.toContain("<audio");
});

test("a call's timeline says why its steps are longer than the turns' times", () => {
  const trace = [{ kind: "agent", turn: 1, start_ms: 0, duration_ms: 4000 }];
  const page = (fields) => renderOfflineReport(runOf(passedTrial({ trace, ...fields })));
  expect(page(call("in", 4))).toContain("a step includes the caller");
  expect(page({})).not.toContain("a step includes the caller");
});

test("audio that cannot be fetched does not cost the report", async () => {
  const result = runOf(failedTrial(call("gone", 3)));
  const audio = await audioToEmbed({ cwd: makeProject({ "tableread.yaml": "" }), env: {} }, result);
  expect(renderOfflineReport(result, audio)).toContain("since fetching failed. There is no such run.");
});

test("the chat shows what happened on the line, as text", () => {
  const transcript = [
    { role: "agent", turn: 0, text: "Welcome to", interrupted: true },
    { role: "caller", turn: 1, text: "re… loan", meant: "<b>renew</b> my loan", interrupts_after_ms: 400 },
    { role: "caller", turn: 2, text: "", silence_seconds: 6 },
    { role: "caller", turn: 3, text: "", dtmf: "12#" },
  ];
  const turns = [{ turn: 1, last_ms: 900, dead_air_ms: 1250, barge_in_ms: 0 }];
  const words = wordsOf(
    renderOfflineReport(runOf(passedTrial({ transcript, turns, channel: "voice", medium: "text" }))),
  );
  for (const mark of [
    "voice, as text",
    "Welcome tocut off here by the caller",
    "cuts in after 400 ms",
    "meant: &lt;b&gt;renew&lt;/b&gt; my loan",
    "Callersilence for 6 s",
    "Callerpresses 12#",
    "dead air 1.25 s",
    "kept speaking for 0 ms when interrupted",
  ])
    expect(words).toContain(mark);
});
