import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { conversationRelay } from "../../../../core/agents/twilio/conversation-relay/protocol.ts";
import { BufferedSocket } from "../../../../core/voice/call/line.ts";
import { echo, relayConfig, startRelayAgent } from "../../../fakes/relay-agent.ts";
import { play, serving } from "../../../support/hosts.ts";
import { freePort } from "../../../support/server.ts";

/** Plays one scenario, given without its name. `lines` is what was said, as "turn role: text". */
async function call(answer, scenario, settings = {}, options = {}) {
  const agent = await serving(startRelayAgent(answer, options));
  const result = await play({
    "tableread.yaml": relayConfig(agent.url, settings),
    "scenarios/a.yaml": JSON.stringify({ scenario: "a", script: ["hi"], assertions: "none", ...scenario }),
  });
  const [trial] = result.scenarios[0].trials;
  const lines = trial.transcript.flatMap(({ turn, role, text }) => (text ? `${turn} ${role}: ${text}` : []));
  return {
    trial,
    lines,
    frames: agent.calls[0]?.frames,
    failure: trial.checks.find(({ status }) => status === "failed")?.message,
  };
}

const onPrompt = (respond) => (frame, line) => (frame.type === "prompt" ? respond(line, frame.voicePrompt) : undefined);

test("the setup names the caller and carries custom parameters, and a prompt its language", async () => {
  const scenario = { persona: { caller_id: "+15550142" }, fixtures: { variables: { shop: "north", tier: 2 } } };
  const { frames } = await call(echo, scenario, { parameters: { branch: "b-{{shop}}" }, language: "en-GB" });
  expect(frames).toEqual([
    {
      type: "setup",
      sessionId: expect.stringMatching(/^VX[\da-f]{32}$/),
      accountSid: expect.stringMatching(/^AC[\da-f]{32}$/),
      callSid: expect.stringMatching(/^CA[\da-f]{32}$/),
      parentCallSid: "",
      from: "+15550142",
      to: "+12025550199",
      forwardedFrom: "",
      callType: "PSTN",
      callerName: "",
      direction: "inbound",
      callStatus: "RINGING",
      customParameters: expect.objectContaining({
        branch: "b-north",
        tier: "2",
        tools_url: expect.stringMatching(/^http:/),
        mcp_url: expect.stringMatching(/^http:/),
      }),
    },
    { type: "prompt", voicePrompt: "hi", lang: "en-GB", last: true },
  ]);
});

test("tokens join into messages, and a pause within a message does not end the turn", async () => {
  const answer = onPrompt(async (line) => {
    line.say("One ", false);
    await sleep(400);
    line.say('<say-as interpret-as="x">moment</say-as>.', false);
    line.say("");
    line.send({ type: "play", source: "https://example.com/hold.mp3?key=1" });
    line.send({ type: "sendDigits", digits: "9w1" });
    return "Done.";
  });
  const { lines, trial } = await call(answer, {}, { end_of_turn_ms: 200 });
  expect(lines.slice(1)).toEqual([
    "1 agent: One moment.",
    "1 agent: [plays https://example.com/hold.mp3]",
    "1 agent: [presses 9w1]",
    "1 agent: Done.",
  ]);
  expect(trial.turns[0].first_ms).toBeLessThan(trial.turns[0].last_ms);
});

test("a message that comes after its turn seemed over is never taken for the next answer", async () => {
  const say = (token, last) => socket.receive(JSON.stringify({ type: "text", token, last }));
  const socket = new BufferedSocket({ send: (frame) => frame.includes("prompt") && say("Answer.", true), close() {} });
  const line = conversationRelay.open(socket, { details: { callSid: "CA" }, language: "en", quietMs: 0 });
  const turn = () => line.run({ say: "hi", timeoutMs: 10_000 }, new AbortController().signal);
  await turn();
  say("By the ", false);
  const next = turn();
  say("way.", true);
  expect(await next).toMatchObject({ late: ["By the way."], messages: ["Answer."] });
});

test.each(["agent", "caller"])("a greeting is turn 0 when the first turn is the %s's", async (first_turn) => {
  const greets = (frame) => (frame.type === "setup" ? "Hello." : echo(frame));
  const { lines } = await call(greets, { first_turn }, { end_of_turn_ms: 300 });
  expect(lines).toEqual(["0 agent: Hello.", "1 caller: hi", "1 agent: ok hi"]);
});

test.each(["agent", "caller"])("Twilio's own greeting is heard when the first turn is the %s's", async (first_turn) => {
  const { lines } = await call(echo, { first_turn }, { welcome_greeting: "Welcome." });
  expect(lines).toEqual(["0 agent: Welcome.", "1 caller: hi", "1 agent: ok hi"]);
});

test("each key is a frame, and a change of language shows in the next prompt", async () => {
  const answer = (frame, line) => {
    if (frame.digit !== "#") return echo(frame);
    line.send({ type: "language", transcriptionLanguage: "es-MX" });
    return "Hola.";
  };
  const { frames } = await call(answer, { script: [{ dtmf: "2#" }, "si"] });
  expect(frames.slice(1)).toEqual([
    { type: "dtmf", digit: "2" },
    { type: "dtmf", digit: "#" },
    { type: "prompt", voicePrompt: "si", lang: "es-MX", last: true },
  ]);
});

test("a silence sends nothing, hears a re-prompt, and needs none", async () => {
  const script = ["hi", { silence: 1, expect: [{ contains: "still there" }] }, { silence: 0.05 }];
  const answer = onPrompt((line) => {
    setTimeout(() => line.say("Are you still there?"), 600);
    return "Yes?";
  });
  const { trial, frames } = await call(answer, { script, assertions: [{ ended_by: "script" }] });
  expect([trial.status, frames.map(({ type }) => type)]).toEqual(["passed", ["setup", "prompt"]]);
  expect(trial.turns[1].first_ms).toBeUndefined();
});

const INTERRUPTED = { script: ["list", { caller: "stop", interrupt: { after_ms: 900 } }] };

function rambler({ stops }) {
  let timer = null;
  return (frame, line) => {
    if (frame.type === "interrupt" && stops) clearInterval(timer);
    if (frame.voicePrompt === "list") timer = setInterval(() => line.say("more ", false), 20);
    if (frame.voicePrompt !== "stop") return;
    setTimeout(() => {
      clearInterval(timer);
      line.say("Stopped.");
    }, 200);
  };
}

test("an interruption tells the agent what was heard, and the rest is dropped", async () => {
  const { lines, frames } = await call(rambler({ stops: true }), INTERRUPTED);
  const heard = frames[2].utteranceUntilInterrupt;
  expect(frames[2]).toEqual({ type: "interrupt", utteranceUntilInterrupt: heard, durationUntilInterruptMs: 900 });
  expect(heard).toMatch(/^more( more){0,4}$/);
  expect(lines.slice(1)).toEqual([`1 agent: ${heard}`, "2 caller: stop", "2 agent: Stopped."]);
});

test("an agent that ignores an interruption is heard to go on", async () => {
  const { lines } = await call(rambler({ stops: false }), INTERRUPTED);
  expect(lines.at(-1)).toMatch(/^2 agent: (more )+Stopped\.$/);
});

test.each([
  ['{"reasonCode":"live-agent-handoff","team":"billing"}', {}, "billing"],
  ['{"reasonCode":"live-agent-handoff"}', {}, "live-agent-handoff"],
  ['{"summary":"upset"}', {}, true],
  ["front desk", {}, "front desk"],
  [undefined, {}, false],
  ['{"route":{"to":"sales"}}', { handoff_path: "$.route.to" }, "sales"],
  ['{"reasonCode":"goodbye"}', { handoff_path: "$.route.to" }, false],
])("an end with the handoffData %s and %o is a handoff to %s", async (handoffData, settings, target) => {
  const answer = onPrompt((line) => {
    line.say("Bye.");
    line.send({ type: "end", handoffData });
  });
  const scenario = { script: ["hi", "unsent"], assertions: [{ handoff_to: target }, { ended_by: "agent" }] };
  const { trial, frames } = await call(answer, scenario, { end_of_turn_ms: 200, ...settings });
  expect([trial.status, frames.length]).toEqual(["passed", 2]);
});

test.each([
  ["text that is not JSON", (line) => line.socket.send("<html>"), "agent_fault", /not JSON.*<html>/],
  ["a null token", (line) => line.say(null), "agent_fault", /would refuse \(token: /],
  ["an unknown type", (line) => line.send({ type: "speak" }), "agent_fault", /would refuse \(type: /],
  ["handoffData as an object", (line) => line.send({ type: "end", handoffData: {} }), "agent_fault", /handoffData: /],
  ["a dropped socket", (line) => line.socket.terminate(), "agent_fault", /dropped the call on turn 1.*1006/],
  ["a flood", (line) => [1, 2, 3].map(() => line.say("a".repeat(1e6), false)), "agent_fault", /limit of 2 MB/],
  ["no answer", () => {}, "no_answer_in_time", /did not answer on turn 1/],
  ["no last token", (line) => line.say("Well", false), "no_answer_in_time", /needs `last: true`/],
  ["an empty answer", () => "", "no_answer", /no answer on turn 1/],
])("%s fails the agent", async (_, respond, ended_by, message) => {
  const timeout_seconds = ended_by === "no_answer_in_time" ? 0.5 : 30;
  const { trial, failure } = await call(onPrompt(respond), {}, { timeout_seconds });
  expect(trial).toMatchObject({ status: "failed", ended_by });
  expect(failure).toMatch(message);
});

test("a clean close after a goodbye is the agent hanging up", async () => {
  const answer = onPrompt((line) => {
    line.say("Bye.");
    line.socket.close(1000);
  });
  const { trial } = await call(answer, { assertions: [{ ended_by: "agent" }] }, { end_of_turn_ms: 500 });
  expect(trial.status).toBe("passed");
});

test("a call that is turned away is an error, unless the agent's service failed", async () => {
  const closed = await call((_, line) => line.socket.close(1008, "bad signature"), {});
  expect(closed.trial.error).toMatchObject({ source: "agent_connection", message: expect.stringContaining("bad sig") });
  expect((await call(echo, {}, {}, { status: 404 })).trial.error.message).toContain("Check the path");
  expect((await call(echo, {}, {}, { status: 500 })).trial).toMatchObject({ status: "failed", error: null });
  const absent = await call(echo, {}, { url: `ws://127.0.0.1:${await freePort()}/` });
  expect(absent.trial.error).toMatchObject({ source: "agent_connection", message: expect.stringContaining("REFUSED") });
});
