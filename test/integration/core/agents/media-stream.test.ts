import { describe, expect, test, vi } from "vitest";
import { startToneAudio } from "../../../fakes/audio.ts";
import { startMediaAgent } from "../../../fakes/media-agent.ts";
import { onBothHosts, play } from "../../../support/hosts.ts";
import { listen, sendJson } from "../../../support/server.ts";

// Calls run in real time and mostly wait, so they all overlap.
vi.setConfig({ maxConcurrency: 25 });

const LONG = "We open at nine and close at five on every day of the week, but for the holidays, when we rest. THE END";
const echo = { onWords: (call, words) => call.say(`Got ${words}`) };
const keepsTalking = { onWords: (call, words) => call.say(words === "Hours?" ? LONG : `Got ${words}`) };
const stopsTalking = { ...keepsTalking, onVoice: (call) => call.send("clear") };
const interruptingScript = ["Hours?", { caller: "Wait", interrupt: { after_ms: 500 } }];

/** Plays one trial against a fake agent with this behaviour. */
async function playCall(behaviour, scenario, { host = { play }, agent: keys = {}, models = {}, fault } = {}) {
  const [agent, audio] = await Promise.all([startMediaAgent(behaviour), startToneAudio({ fault })]);
  try {
    const model = { model: "m", base_url: audio.url };
    const config = {
      agents: { bot: { type: "media-stream", url: agent.url, pause_ms: 700, greeting_wait_ms: 0, ...keys } },
      models: {
        speech: { ...model, voice: "alloy", ...models.speech },
        transcription: { ...model, ...models.transcription },
      },
      gate: { max_trials: 1 },
    };
    const outcome = await host.play({
      "tableread.yaml": JSON.stringify(config),
      "scenarios/call.yaml": JSON.stringify({ scenario: "call", assertions: "none", ...scenario }),
    });
    const [trial] = outcome.scenarios[0].trials;
    const [call] = agent.calls;
    await call?.closed;
    const answers = trial.transcript.filter((entry) => entry.role === "agent");
    return { trial, call, answers, said: answers.map((entry) => entry.text) };
  } finally {
    await Promise.all([agent.close(), audio.close()]);
  }
}

test.concurrent("a check that a call cannot prove gets advice that a phone agent can follow", async () => {
  const { trial } = await playCall(echo, { script: ["Hi"], assertions: [{ tool_not_called: "refund" }] });
  expect(trial.status).toBe("errored");
  expect(trial.error.message).toContain("call its tools at the `tools_url`");
});

test.concurrent("a call is placed again if the speech model is limited for longer than a call can wait", async () => {
  const limits = Array(4).fill({ status: 429, headers: { "retry-after": "0" }, body: { error: "Slow down" } });
  const { trial, said } = await playCall(echo, { script: ["Hi"] }, { fault: () => limits.shift() });
  expect([trial.status, said, trial.notes]).toEqual(["passed", ["Got Hi"], [expect.stringContaining("began again")]]);
});

describe.concurrent("a media stream", () => {
  onBothHosts("call", (host) => {
    test("carries a call in Twilio's messages", async () => {
      const { trial, call, said } = await playCall(
        { ...echo, onStart: (call) => call.say("Hello"), onKey: (call, key) => key === "#" && call.say("Thanks") },
        { first_turn: "agent", script: ["Hi there", { dtmf: "12#" }] },
        { host, agent: { parameters: { shop: "north" } } },
      );
      expect(said).toEqual(["Hello", "Got Hi there", "Thanks"]);
      expect(trial).toMatchObject({ status: "passed", ended_by: "script" });

      const [connected, ...events] = call.events;
      const bodies = (name) => events.filter(({ event }) => event === name).map((event) => event[name]);
      expect(connected).toEqual({ event: "connected", protocol: "Call", version: "1.0.0" });
      expect(events[0].start).toMatchObject({
        streamSid: expect.stringMatching(/^MZ[0-9a-f]{32}$/),
        tracks: ["inbound"],
        mediaFormat: { encoding: "audio/x-mulaw", sampleRate: 8000, channels: 1 },
        customParameters: { shop: "north", caller_id: "+12025550100" },
      });
      expect(events.map((event) => event.sequenceNumber)).toEqual(events.map((_, n) => String(n + 1)));
      expect(bodies("media").map(({ timestamp, payload }) => [timestamp, atob(payload).length])).toEqual(
        bodies("media").map((_, n) => [String(n * 20), 160]),
      );
      expect(bodies("dtmf")).toEqual([..."12#"].map((digit) => ({ track: "inbound_track", digit })));
      expect(bodies("mark")).toHaveLength(3);
      expect(events.at(-1).event).toBe("stop");
    });

    test("interrupts, and keeps only what was heard", async () => {
      const assertions = [{ barge_in_under_ms: 2500 }];
      const { trial, call, answers } = await playCall(
        stopsTalking,
        { script: interruptingScript, assertions },
        { host },
      );
      expect(answers).toMatchObject([{ text: "We open at", interrupted: true }, { text: "Got Wait" }]);
      expect(call.heard).toEqual(["Hours?", "Wait"]);
      expect(trial.status).toBe("passed");
    });

    test("fails an agent that keeps talking when interrupted", async () => {
      const { trial, said } = await playCall(
        keepsTalking,
        { script: interruptingScript, assertions: [{ barge_in_under_ms: 2500 }] },
        { host },
      );
      expect(trial.checks).toMatchObject([{ assertion: "barge_in_under_ms", status: "failed" }]);
      expect(said[1]).toContain("THE END");
    });

    test("ends when the agent hangs up", async () => {
      const hangsUp = { onWords: (call) => call.say("Bye").then(() => call.socket.close()) };
      const { trial, said } = await playCall(hangsUp, { script: ["Hi", "More"] }, { host, agent: { pause_ms: 5000 } });
      expect(said).toEqual(["Bye"]);
      expect(trial.ended_by).toBe("agent");
    });
  });
});

describe.concurrent("turns in audio", () => {
  test("a greeting is not talked over", async () => {
    let greeted = false;
    const { said } = await playCall(
      {
        onStart: (call) => call.sayAfter(200, "Good morning to you").then(() => (greeted = true)),
        onVoice: (call) => call.say(greeted ? "Go on, I am listening" : "How rude of you to do so"),
      },
      { script: ["Hi"] },
      { agent: { greeting_wait_ms: 10_000 } },
    );
    expect(said[0]).toBe("Good morning to you");
    expect(said[1]).toContain("listening");
  });

  test("an agent that streams silence still ends its turn", async () => {
    const { said } = await playCall(
      { ...echo, streams: true },
      { script: ["One", "Two"] },
      { agent: { pause_ms: 1500 } },
    );
    expect(said).toEqual(["Got One", "Got Two"]);
  });

  test("a pause in the audio is dead air, and does not end the turn", async () => {
    const onWords = (call) => [call.say("Hold on."), call.pause(2500), call.say(" Done")];
    const { trial, said } = await playCall({ onWords }, { script: ["Hi"], assertions: [{ dead_air_under_ms: 2000 }] });
    const [{ first_ms, last_ms }] = trial.turns;
    expect(said).toEqual(["Hold on. Done"]);
    expect(trial.checks).toMatchObject([{ assertion: "dead_air_under_ms", status: "failed" }]);
    expect(first_ms).toBeGreaterThanOrEqual(180);
    expect(last_ms - first_ms).toBeGreaterThanOrEqual(3100);
  });

  test("a silence may be answered or waited out", async () => {
    const onWords = (call) => call.say("Yes?").then(() => call.sayAfter(3000, "Still there?"));
    const { trial, answers } = await playCall({ onWords }, { script: ["Hi", { silence: 15 }, { silence: 0.5 }] });
    expect(answers).toMatchObject([
      { turn: 1, text: "Yes?" },
      { turn: 2, text: "Still there?" },
    ]);
    expect(trial).toMatchObject({ status: "passed", ended_by: "script" });
  });

  test("playback pauses for an interruption whose content is not known in advance", async () => {
    const onKey = (call) => [call.send("clear"), call.say("Pressed")];
    const script = ["Hours?", { dtmf: "0", interrupt: { after_ms: 500 } }];
    const { trial, answers } = await playCall(
      { ...keepsTalking, onKey },
      { script, assertions: [{ barge_in_under_ms: 2500 }] },
    );
    expect(answers[0]).toMatchObject({ text: "We open at", interrupted: true });
    expect(answers[1].text).toContain("Pressed");
    expect(trial.status).toBe("passed");
  });

  test("an answer that ends before the interruption is kept whole", async () => {
    const { answers } = await playCall(echo, { script: ["A", { caller: "B", interrupt: { after_ms: 600 } }] });
    expect(answers.map(({ text, interrupted }) => [text, interrupted])).toEqual([
      ["Got A", undefined],
      ["Got B", undefined],
    ]);
  });
});

describe.concurrent("failures on a media stream", () => {
  const onWords = (act) => ({ onWords: act });
  test.each([
    ["silence", {}, "no_answer_in_time", "made no sound within 2 s"],
    ["endless speech", { onStart: (call) => call.say(LONG) }, "no_answer_in_time", "did not stop speaking"],
    ["an endless answer", onWords((call) => call.say(LONG)), "no_answer_in_time", "did not stop speaking"],
    ["text", onWords((call) => call.socket.send("hello")), "agent_fault", "not a JSON object"],
    ["bad audio", onWords((call) => call.send("media", { payload: "%" })), "agent_fault", "`media.payload`"],
    ["a wrong id", onWords((call) => Object.assign(call, { streamSid: "x" }).say("Hi")), "agent_fault", "`streamSid`"],
    ["a crash", onWords((call) => call.socket.terminate()), "agent_fault", "code 1006"],
  ])("%s fails the trial", async (name, behaviour, ended_by, message) => {
    const agent = { timeout_seconds: 2, greeting_wait_ms: name === "endless speech" ? 1000 : 0 };
    const { trial } = await playCall(behaviour, { script: ["Hi"] }, { agent });
    expect(trial).toMatchObject({ status: "failed", ended_by });
    expect(JSON.stringify(trial.checks)).toContain(message);
  });

  test.each(["speech", "transcription"])("a failure of %s errors the trial", async (role) => {
    const broken = await listen((_, response) => sendJson(response, 400, { error: { message: "No." } }));
    const models = { [role]: { base_url: broken.url } };
    const { trial } = await playCall(echo, { script: ["Hi"] }, { models }).finally(broken.close);
    expect(trial).toMatchObject({ status: "errored", error: { source: "provider" } });
    expect(trial.error.message).toContain(`The ${role} model`);
  });
});
