import { expect, test } from "vitest";
import { fingerprintOf } from "../../../../core/config/fingerprint.ts";
import { checkAssertion } from "../../../../core/grade/assertions/index.ts";
import { inDigits, inventedDetail } from "../../../../core/play/caller/mistakes.ts";
import { truncateAtInterruption } from "../../../../core/voice/interruption.ts";
import { compile, problemsOf, STARTED_AT, scenario } from "../../../support/compile.ts";

const scripted = (script, channel = "voice") => ({
  "scenarios/a.yaml": `scenario: a\nchannel: ${channel}\nassertions: none\nscript: ${script}`,
});

test.each([
  ["[{ silence: 3 }]", "text", '"silence" is for calls'],
  ["[Hi, { caller: No, interrupt: true }]", "text", '"interrupt" is for calls'],
  ["[{ dtmf: 1x }]", "voice", "the keys 0 to 9"],
  ["[{ silence: 500 }]", "voice", "at most 120 seconds"],
  ["[{ caller: Hi, dtmf: 1 }]", "voice", "takes only one of"],
  ["[{ caller: Hi, interrupt: true }]", "voice", "no answer yet"],
  ["[Hi, { interrupt: true }]", "voice", "no words to interrupt with"],
  ["[Hi, { interrupt: true }, { silence: 2 }]", "voice", "a silence cannot interrupt"],
])("%s on the %s channel is refused", (script, channel, message) => {
  const problems = problemsOf(scripted(script, channel));
  expect(problems).toEqual([expect.stringContaining(message)]);
  expect(problems[0]).toMatch(/^scenarios\/a.yaml:4:/);
});

test("keys keep their leading zero, and a lone interrupt goes to the next step", () => {
  const { script } = compile(scripted("[Hi, { interrupt: true }, { dtmf: 007 }]")).scenarios[0];
  expect(script).toMatchObject([{ caller: "Hi" }, { dtmf: "007", interrupt: { afterMs: 1000 } }]);
});

test("a phone agent's channel is voice, and cannot be text", () => {
  const config = { "tableread.yaml": "agents:\n  desk: { type: conversation-relay, url: ws://127.0.0.1:4310 }" };
  expect(compile(config).scenarios[0].channel).toBe("voice");
  expect(problemsOf({ ...config, "scenarios/a.yaml": scenario("a", "channel: text") })).toEqual([
    expect.stringMatching(/^scenarios\/a.yaml:4:.* is a phone agent/),
  ]);
});

test("voice overrides change the agent that is played, and not the scenario's fingerprint", () => {
  const [plain, voiced] = ["", ", voice: { url: http://127.0.0.1:2 }"].map((more) => {
    const { plan, scenarios } = compile({
      "tableread.yaml": `agents:\n  desk: { type: http, url: http://127.0.0.1:1${more} }`,
      ...scripted("[Hi]"),
    });
    const subject = { config: "tableread.yaml", version: undefined, startedAt: STARTED_AT };
    return { url: plan.agents[scenarios[0].agent].config.url, fingerprint: fingerprintOf(scenarios[0], plan, subject) };
  });
  expect(voiced).toEqual({ url: "http://127.0.0.1:2", fingerprint: plain.fingerprint });
});

test.each([
  ["dead_air_under_ms", "dead_air_ms"],
  ["barge_in_under_ms", "barge_in_ms"],
])("%s requires the worst turn to be strictly under its limit", (name, field) => {
  const turns = [{ turn: 1 }, { turn: 2, [field]: 500 }, { turn: 3, [field]: 20 }];
  const check = (value) => checkAssertion({ name, value, at: {} }, { turns, transcript: [], capabilities: [] });
  expect(check(500)).toMatchObject({ status: "failed", turn: 2, actual: "500 ms" });
  expect(check(501).status).toBe("passed");
});

test("an answer without spaces is cut too", () => {
  const text = "本日は九時から五時まで営業しております";
  const [heard] = truncateAtInterruption([{ role: "agent", turn: 1, text }], 1, 800);
  expect([heard.interrupted, text.startsWith(heard.text), heard.text === text]).toEqual([true, true, false]);
});

test("a number that is read out is checked against the facts", () => {
  const said = inDigits("It is five five five, zero one two three.");
  expect(inventedDetail(said, "555-0123")).toBeUndefined();
  expect(inventedDetail(said, "555-0100")).toBeDefined();
});
