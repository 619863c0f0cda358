import { describe, expect, test } from "vitest";
import { scenarioFromTranscript } from "../../../../authoring/shared/from-transcript.ts";
import { describeEntry } from "../../../../report/conversation.ts";
import { startA2aAgent } from "../../../fakes/a2a-agent.ts";
import { says, startAgUiAgent } from "../../../fakes/ag-ui-agent.ts";
import { startHttpAgent } from "../../../fakes/http-agent.ts";
import { judgeAnswer, judgeCase, startModel } from "../../../fakes/model.ts";
import { httpConfig, modelConfig, onBothHosts, play, serving } from "../../../support/hosts.ts";

const LONG = "We open at nine and close at five, except on Sundays.";
const LINE = "I would like to book a table for four people on Friday";
const INTERRUPTION = { caller: "Stop", interrupt: { after_ms: 1200 } };
const call = (keys) => JSON.stringify({ scenario: "call", channel: "voice", assertions: "none", ...keys });
const project = (config, keys) => ({ "tableread.yaml": config, "scenarios/a.yaml": call(keys) });
const trialOf = (result) => result.scenarios[0].trials[0];

async function callHttp(keys, answer = () => ({ reply: LONG }), options = {}) {
  const { url, requests } = await serving(startHttpAgent(answer));
  const result = await play(project(httpConfig(url), keys), options);
  return { result, trial: trialOf(result), requests };
}

describe("voice steps", () => {
  test("an http agent gets silences, keys and interruptions as fields, and may wait a silence out", async () => {
    const script = ["Hours?", { interrupt: { after_ms: 1200 } }, "Stop", { silence: 5 }, { dtmf: "012#" }];
    const { trial, requests } = await callHttp({ script, persona: { caller_id: "+15550100" } }, (body) => ({
      reply: body.silence_seconds ? "" : [LONG, "Anything else?"],
    }));
    expect(trial).toMatchObject({ status: "passed", channel: "voice", medium: "text" });
    expect(requests).toMatchObject([
      { caller_id: "+15550100", silence_seconds: null, dtmf: null, interruption: null },
      { message: "Stop", interruption: { after_ms: 1200, heard: "We open at" } },
      { message: "", silence_seconds: 5, interruption: null },
      { message: "", dtmf: "012#" },
    ]);
    expect(requests[1].messages.map(({ content }) => content)).toEqual(["Hours?", "We open at", "Stop"]);
    expect(trial.transcript.filter(({ role }) => role === "caller").map(describeEntry)).toEqual([
      "Hours?",
      "[cuts in after 1200 ms] Stop",
      "[silent for 5 s]",
      "[keys: 012#]",
    ]);
    expect(describeEntry(trial.transcript[1])).toBe("We open at [cut off]");
    expect(scenarioFromTranscript(trial.transcript, { name: "again" }).script).toEqual([
      { caller: "Hours?" },
      INTERRUPTION,
      ...script.slice(3),
    ]);
  });

  test("key presses must be answered", async () => {
    const { trial } = await callHttp({ script: [{ dtmf: 1 }] }, () => ({ reply: "" }));
    expect(trial).toMatchObject({ status: "failed", ended_by: "no_answer" });
  });

  test("an answer that ends before the interruption is kept whole, and a note says so", async () => {
    const { trial, requests } = await callHttp({ script: ["Hours?", INTERRUPTION] }, () => ({ reply: "Nine." }));
    expect([requests[1].interruption, trial.transcript[1].interrupted]).toEqual([null, undefined]);
    expect(trial.notes).toEqual(["The answer on turn 1 was over before the caller could cut in."]);
  });

  test.each(["dead_air_under_ms", "barge_in_under_ms"])("%s errors without audio", async (name) => {
    const { trial } = await callHttp({ script: ["Hours?", INTERRUPTION], assertions: [{ [name]: 500 }] });
    expect(trial).toMatchObject({ status: "errored", checks: [{ assertion: name, status: "errored" }] });
  });

  test.each(["chat", "responses"])("the agent (%s), the caller and the judge know only what was heard", async (api) => {
    const { url, requests } = await serving(
      startModel((request) => {
        if (request.role === "judge") return judgeAnswer(request);
        if (request.role === "simulator") return JSON.stringify({ message: "Stop", done: false });
        if (request.lastUser !== "Hours?") return "Yes?";
        return request.toolResults.length > 0 ? "Sundays too." : { text: LONG, toolCalls: [{ name: "hours" }] };
      }),
    );
    const result = await play(
      project(modelConfig(url, { api, tools: [{ name: "hours" }] }), {
        persona: { caller_id: "+15550100" },
        fixtures: { tools: { hours: { returns: 9 } } },
        script: ["Hours?", { intent: "Stop it", interrupt: true }, { dtmf: "1#" }, { silence: 1 }],
        assertions: [{ rubric: "Polite" }],
      }),
    );
    expect(result.verdict).toBe("passed");
    const [agent, caller, judge] = ["agent", "simulator", "judge"].map((role) =>
      requests.findLast((request) => request.role === role),
    );
    for (const { body } of [agent, caller, judge]) {
      expect(JSON.stringify(body)).toContain("We open at");
      expect(JSON.stringify(body)).not.toContain("Sundays");
    }
    expect(agent.system).toBe("Be brief.\n\nThe caller is calling from +15550100.");
    expect(agent.messages.some(({ role }) => role === "tool")).toBe(true);
    expect(agent.lastUser).toBe("(The caller says nothing for 1 second.)");
    expect(caller.system).toContain("telephone call");
    expect(judgeCase(judge).transcript.map(({ text }) => text)).toContain("(The caller presses the keys 1#)");
  });

  test("AG-UI and A2A agents get a cue and the fields", async () => {
    const keys = { script: ["Hours?", INTERRUPTION, { dtmf: "1" }] };
    const agUi = await serving(startAgUiAgent(() => says(LONG)));
    await play(project(httpConfig(agUi.url, { type: "ag-ui" }), keys));
    const cue = "(The caller presses the keys 1)";
    expect(agUi.inputs[2].messages.map(({ content }) => content)).toEqual(["Hours?", "We open at", "Stop", LONG, cue]);
    expect(agUi.inputs[2].forwardedProps.dtmf).toBe("1");

    const a2a = await serving(startA2aAgent((agent) => agent.say(LONG)));
    await play(project(httpConfig(a2a.url, { type: "a2a" }), keys));
    expect(a2a.messages.slice(1)).toMatchObject([
      { metadata: { interruption: { heard: "We open at" } } },
      { parts: [{ text: cue }], metadata: { dtmf: "1" } },
    ]);
  });
});

describe("styles", () => {
  test.each(["mumbler", "noisy"])("%s garbles a fixed line, the same way for the same seed", async (style) => {
    const heard = async (seed, channel = "voice") => {
      const keys = { channel, persona: { style }, script: [LINE], trials: 3 };
      const { result, requests } = await callHttp(keys, undefined, { seed });
      const said = result.scenarios[0].trials.map(({ transcript }) => transcript[0]);
      expect(requests.map(({ message }) => message).sort()).toEqual(said.map(({ text }) => text).sort());
      return said;
    };
    const first = await heard(7);
    expect(first.every(({ text, meant }) => meant === LINE && text !== LINE && text !== "")).toBe(true);
    expect(await heard(7)).toEqual(first);
    expect(await heard(8)).not.toEqual(first);
    expect((await heard(7, "text")).map(({ text }) => text)).toEqual([LINE, LINE, LINE]);
  });

  test("a silent caller lets one turn pass, and an expect keeps its own answer", async () => {
    const script = [
      "One",
      { caller: "Two", expect: [{ reply: "got Two" }, { transcript_excludes: "there" }] },
      "Three",
    ];
    const { trial, requests } = await callHttp({ persona: { style: "silent" }, script }, ({ message }) => ({
      reply: message ? `got ${message}` : "Are you there?",
    }));
    expect(requests.map(({ message }) => message)).toEqual(["One", "", "Two", "Three"]);
    expect(trial.status).toBe("passed");
  });

  test.each([
    [undefined, 1],
    [2, 2],
    [true, 3],
    [false, 0],
  ])("an interrupter with interruptions: %s interrupts %i answers", async (interruptions, count) => {
    const { trial } = await callHttp({
      persona: { style: "interrupter", interruptions },
      script: ["a", "b", "c", "d"],
    });
    expect(trial.transcript.filter(({ interrupted }) => interrupted)).toHaveLength(count);
    expect(trial.transcript.at(-1).text).toBe(LONG);
  });
});

onBothHosts("voice overrides", (host) => {
  test("apply to the voice channel alone, in a live baseline too", async () => {
    const { url, requests } = await serving(startModel(({ system }) => (system.includes("new") ? "No." : "Yes.")));
    const more = { voice: { prompt: "new voice" }, versions: { old: { voice: { prompt: "old voice" } } } };
    const keys = {
      matrix: { channel: ["text", "voice"] },
      script: ["Hi"],
      assertions: [{ transcript_contains: "Yes" }],
    };
    const result = await host.play(project(modelConfig(url, more), keys), { baseline: "old" });
    expect(result.scenarios.map(({ trials }) => trials[0].status)).toEqual(["passed", "failed"]);
    expect(new Set(requests.map(({ system }) => system))).toEqual(new Set(["Be brief.", "new voice", "old voice"]));
  });
});
