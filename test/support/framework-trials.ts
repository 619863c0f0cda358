// What the tests of every framework's type share. Their agents have the same tools, and ../fakes/order-model.ts.
import { expect, test } from "vitest";
import { oneTrial } from "./one-trial.ts";

export const PASSED = { status: "passed", why: "" };
export const failedWith = (text) => ({ status: "failed", why: expect.stringContaining(text) });
export const erroredWith = (text, source = "agent_connection") => ({
  status: "errored",
  error: { source },
  why: expect.stringContaining(text),
});

/** Like `oneTrial`, and also gives the transcript's tool `calls` and `handoffs`. */
export async function trialOf(agent, scenario = {}, options = {}) {
  const trial = await oneTrial(agent, scenario, options);
  const calls = trial.transcript.filter(({ role }) => role === "tool");
  return { ...trial, calls, handoffs: trial.transcript.flatMap(({ handoff }) => handoff ?? []) };
}

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==";

/** Tests that an agent on a framework's real packages must pass. `get` gives its `agent` config and its `model`. */
export function testOrderAgent(get, host = undefined) {
  const play = (scenario, files = {}) => trialOf(get().agent, scenario, { host, files });

  test("holds a conversation, and counts each call and token once", async () => {
    const { requests } = get().model;
    const before = requests.length;
    const trial = await play({
      fixtures: { variables: { customer: "Ann" } },
      script: ["Use find_order", "Use track_parcel", "Thanks"],
      assertions: [{ tool_not_called: "cancel_order" }, { tokens_under: 76 }],
    });
    expect(trial).toMatchObject({
      ...PASSED,
      said: [
        "One moment.",
        expect.stringContaining("shipped"),
        "One moment.",
        expect.stringMatching(/^Result: /),
        "You help Ann with orders. Heard: Use find_order | Use track_parcel | Thanks",
      ],
      calls: [
        { turn: 1, name: "find_order", arguments: { order: "A17" }, result: { order: "A17", status: "shipped" } },
        { turn: 2, name: "track_parcel", error: expect.stringContaining("The carrier is offline") },
      ],
      usage: { agent: { input_tokens: 50, output_tokens: 25 } },
    });
    expect(requests.length - before).toBe(5);
    expect(requests.at(-1).messages.filter(({ role }) => role === "tool")).toHaveLength(2);
  });

  test("is sent the history and an attachment, and keeps them", async () => {
    const history = [{ caller: "I ordered a lamp" }, { agent: "It is order A17" }];
    const script = [{ caller: "It came broken", attach: "lamp.png" }, "Thanks"];
    const trial = await play({ fixtures: { history }, script }, { "scenarios/lamp.png": Buffer.from(PIXEL, "base64") });
    expect(trial).toMatchObject({ ...PASSED, said: [expect.any(String), expect.any(String)] });
    const sent = JSON.stringify(get().model.requests.at(-1).body);
    expect(sent).toContain("It is order A17");
    expect(sent.split(PIXEL)).toHaveLength(2);
  });

  test.each([
    ["Yes, please", { result: { cancelled: "A17" } }],
    [{ input: true }, { result: { cancelled: "A17" } }],
    ["No", { error: expect.any(String) }],
  ])("waits for approval of a call, and takes the answer %j", async (answer, outcome) => {
    const ask = { caller: "Use cancel_order", expect: [{ tool_not_called: "cancel_order" }] };
    const trial = await play({ script: [ask, answer, "Thanks"] });
    expect(trial).toMatchObject({
      ...PASSED,
      calls: [{ turn: 2, name: "cancel_order", arguments: { order: "A17" }, ...outcome }],
      usage: { agent: { input_tokens: 30, output_tokens: 15 } },
    });
    expect(trial.said.filter((text) => text === "One moment.")).toHaveLength(1);
    expect(trial.transcript.find(({ buttons }) => buttons)).toMatchObject({
      turn: 1,
      cards: [{ title: "cancel_order" }],
    });
  });

  test("errors if the caller's answer neither approves nor rejects", async () => {
    const trial = await play({ script: ["Use cancel_order", "What would that cost?"] });
    expect(trial).toMatchObject({ ...erroredWith('"Yes" or "No"'), calls: [] });
  });

  test("fails when its model does, keeping the turns before", async () => {
    const trial = await play({ script: ["Hello", "Break"] });
    expect(trial).toMatchObject({ ...failedWith("The model is broken"), said: [expect.stringContaining("Hello")] });
  });

  test("errors at a wrong URL", async () => {
    const { agent } = get();
    expect(await trialOf({ ...agent, url: `${agent.url}/wrong` }, {}, { host })).toMatchObject(erroredWith("`url`"));
  });
}
