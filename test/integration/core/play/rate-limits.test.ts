import { expect, onTestFinished, test } from "vitest";
import { restartDelay } from "../../../../core/net/retry.ts";
import { newTrialState } from "../../../../core/play/state.ts";
import { runTrial } from "../../../../core/play/trial.ts";
import { StepScheduler } from "../../../../worker/scheduler/index.ts";
import { apiError, judgeAnswer, startModel } from "../../../fakes/model.ts";
import { compile } from "../../../support/compile.ts";
import { gatewayRig, obedient, repliesOf } from "../../../support/gateway.ts";
import { manyScenarios, modelConfig, onBothHosts, serving } from "../../../support/hosts.ts";

const MINUTE = 60_000;
const SCENARIO =
  "scenario: a\npersona: { goal: Ask. }\nassertions: [{ rubric: [It answers.] }, { latency_under_ms: 1000 }]";
const tooMany = apiError(429, "Slow down", "rate_limit_exceeded");
const retryInfo = (retryDelay) => ({
  status: 429,
  body: [{ error: { code: 429, message: "Quota exceeded", details: [{ retryDelay }] } }],
});

function answerOf(request) {
  if (request.role === "judge") return judgeAnswer(request);
  return request.role === "simulator" ? JSON.stringify({ message: "Hi", done: true }) : "ok";
}

/** Plays trials on a clock that moves only when they sleep. `limit(request, now)` gives the provider's refusal, if any. */
async function onSimulatedClock(limit) {
  const clock = { now: 0 };
  const model = await serving(startModel((request) => limit(request, clock.now) || answerOf(request)));
  const { plan, scenarios } = compile({ "tableread.yaml": modelConfig(model.url), "scenarios/a.yaml": SCENARIO });
  const io = {
    transport: { fetch },
    signal: new AbortController().signal,
    now: () => clock.now,
    // This id gives the shortest waits.
    uniqueId: () => "00",
    async sleep(ms) {
      clock.now += ms;
    },
  };
  const scheduler = new StepScheduler({ trialsPerRunner: 5, requestsPerAlarm: 1000 }, () => {});
  scheduler.setQuota({ permits: 1, backoffs: 0, answered: 0, pauseMs: 0 });
  void scheduler.requests.openWindow();
  onTestFinished(() => scheduler.requests.closeWindow());

  /** The scheduler pauses for a named wait on the real clock, so tests of those leave it out. */
  async function play({ isScheduled = true } = {}) {
    const trial = { scenario: scenarios[0], plan, seed: 0, io, state: newTrialState(io) };
    await (isScheduled ? scheduler.run(trial, (schedule) => runTrial(trial, { schedule })) : runTrial(trial));
    return { ...trial.state.grade, waitedMs: clock.now - trial.state.startedAt };
  }
  return { play, requests: model.requests };
}

test.each(["agent", "simulator", "judge"])("the %s waits out 75 seconds of 429s that name no wait", async (limited) => {
  const { play } = await onSimulatedClock(({ role }, now) => role === limited && now < 75_000 && tooMany);
  expect(await play()).toMatchObject({ status: "passed" });
});

test("a wait in the body is kept to", async () => {
  const { play, requests } = await onSimulatedClock((_, now) => now < 58_000 && retryInfo("58s"));
  expect(await play({ isScheduled: false })).toMatchObject({ status: "passed", waitedMs: 58_000 });
  expect(requests).toHaveLength(4);
});

test("a provider that says to wait one second, for a whole minute, is waited out", async () => {
  const { play } = await onSimulatedClock((_, now) => now < MINUTE && { ...tooMany, headers: { "retry-after": "1" } });
  expect(await play({ isScheduled: false })).toMatchObject({ status: "passed" });
});

test("a limit that never ends is waited for in full only once, until the provider answers again", async () => {
  let endsAt = Infinity;
  const { play } = await onSimulatedClock(({ role }, now) => role === "agent" && now < endsAt && tooMany);
  const [first, second] = [await play(), await play()];
  expect([first.error, second.error]).toMatchObject([
    { source: "provider", message: expect.stringContaining("tried 12 times") },
    { source: "provider", message: expect.stringContaining("tried 3 times") },
  ]);
  expect([first.waitedMs > MINUTE, second.waitedMs < MINUTE / 3]).toEqual([true, true]);
  endsAt = 0;
  await play();
  endsAt = first.waitedMs + second.waitedMs + MINUTE;
  expect(await play()).toMatchObject({ status: "passed" });
});

test("the replays of a trial that was limited in mid-turn span more than a minute, and then end", () => {
  const waits = [0, 1, 2, 3, 4].map((restarts) => restartDelay({ transient: true, throttled: true }, restarts));
  expect(waits.pop()).toBeUndefined();
  expect(waits.reduce((sum, wait) => sum + wait)).toBeGreaterThan(75_000);
  expect(restartDelay({ transient: true, throttled: true, retryAfterMs: 58_000 }, 0)).toBe(58_000);
  expect(restartDelay({ endsRun: true }, 0)).toBeUndefined();
});

onBothHosts("a provider's trouble", (host) => {
  test("that lasts longer than the agent's timeout is waited out", async () => {
    let endsAt: number;
    const model = await serving(
      startModel(() => {
        endsAt ??= Date.now() + 1000;
        return Date.now() < endsAt ? retryInfo("1s") : "ok";
      }),
    );
    const files = {
      "tableread.yaml": modelConfig(model.url, { timeout_seconds: 0.9 }),
      "scenarios/a.yaml": manyScenarios(10),
    };
    expect(await host.play(files)).toMatchObject({ passed: 10, stopped: null });
  });

  test("that an agent behind the gateway gives up on has the trial played again", async () => {
    let calls = 0;
    const { run } = await gatewayRig(
      { respond: (request) => (++calls === 1 ? retryInfo("0.3s") : obedient(request)) },
      host,
    );
    const { trial } = await run({ script: ["call issue_refund A1"] });
    expect([trial.status, ...repliesOf(trial)]).toEqual(["passed", 'Results: {"refund":"first"}']);
    expect(trial.notes).toEqual([expect.stringContaining("provider failed in the middle of a turn")]);
  });
});
