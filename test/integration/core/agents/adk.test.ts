import { expect, test } from "vitest";
import { startAdk } from "../../../fakes/framework-servers.ts";
import { erroredWith, failedWith, PASSED, trialOf } from "../../../support/framework-trials.ts";
import { onBothHosts, serving } from "../../../support/hosts.ts";

const counts = (input, output) => ({ usageMetadata: { promptTokenCount: input, candidatesTokenCount: output } });
const event = (parts, more = {}) => ({ content: { parts: [parts].flat() }, ...more });
const says = (text, more) => event({ text }, more);
const calls = (id, name, args, more) => event({ functionCall: { id, name, args } }, more);
const returns = (id, name, response, actions) => event({ functionResponse: { id, name, response } }, { actions });

async function playAgainst(runs, scenario = {}, { agent, server, host } = {}) {
  const { url, requests } = await serving(startAdk(runs, server));
  const trial = await trialOf({ type: "adk", url, ...agent }, scenario, { host });
  return { ...trial, requests, sent: requests.flatMap(({ body }) => body?.newMessage ?? []) };
}

onBothHosts("an ADK agent", (host) => {
  test("holds a conversation in one session, and counts streamed text and tokens once", async () => {
    const finished = { finishReason: "STOP", ...counts(10, 5) };
    const trial = await playAgainst(
      [
        [
          event({ text: "Hmm", thought: true }, { partial: true }),
          says("Look", { partial: true, ...counts(10, 1) }),
          event({ functionCall: { partialArgs: [] } }, { partial: true }),
          event([{ text: "Hmm", thought: true }, { text: "Looking" }], counts(10, 3)),
          calls("a", "find", { n: 1 }, finished),
          returns("a", "find", { error: null, ok: true }, { stateDelta: { found: 1 } }),
          finished,
          says("Found", finished),
        ],
        [
          calls("b", "pay"),
          returns("b", "pay", { error: "Declined" }),
          calls("c", "transfer_to_agent", { agent_name: "billing" }),
          returns("c", "transfer_to_agent", {}, { transferToAgent: "billing" }),
          says("Billing here", { author: "billing", ...counts(30, 1) }),
        ],
      ],
      {
        fixtures: { history: [{ agent: "Welcome" }], variables: { tier: "gold" } },
        script: [{ caller: "One", expect: [{ handoff_to: false }] }, "Two"],
        assertions: [{ variable_equals: { found: 1 } }],
      },
      { host, agent: { request: { userId: "ann" } } },
    );
    expect(trial).toMatchObject({
      ...PASSED,
      said: ["Looking", "Found", "Billing here"],
      calls: [{ arguments: { n: 1 }, result: { ok: true } }, { error: "Declined" }, { name: "transfer_to_agent" }],
      handoffs: ["billing"],
      usage: { agent: { input_tokens: 50, output_tokens: 11 } },
      sent: [
        { parts: [{ text: expect.stringContaining("assistant: Welcome") }, { text: "One" }] },
        { parts: [{ text: "Two" }] },
      ],
    });
    expect(trial.requests[1]).toMatchObject({
      line: "POST /apps/desk/users/ann/sessions",
      body: { state: { tier: "gold" } },
    });
  });
});

test("a response that only asks for confirmation is not the call's result", async () => {
  const originalFunctionCall = { id: "a", name: "pay", args: {} };
  const trial = await playAgainst(
    [
      [
        calls("a", "pay"),
        calls("q", "adk_request_confirmation", { originalFunctionCall, toolConfirmation: { hint: "Pay now?" } }),
        returns("a", "pay", { error: "Needs confirmation" }, { requestedToolConfirmations: { a: {} } }),
      ],
      [returns("a", "pay", { paid: true }), says("Paid")],
    ],
    { script: ["Pay", "OK"] },
  );
  expect(trial).toMatchObject({ ...PASSED, said: ["Pay now?", "Paid"], calls: [{ turn: 2, result: { paid: true } }] });
  expect(trial.sent[1].parts).toMatchObject([{ functionResponse: { id: "q", response: { confirmed: true } } }]);
});

test("a workflow's question is answered with a function response", async () => {
  const runs = [[calls("q", "adk_request_input", { interruptId: "q", message: "Which town?" })], [says("Noted")]];
  const trial = await playAgainst(runs, { script: ["Move it", "Hull"] });
  expect(trial).toMatchObject({ ...PASSED, said: ["Which town?", "Noted"], calls: [] });
  expect(trial.sent[1].parts).toMatchObject([{ functionResponse: { id: "q", response: { result: "Hull" } } }]);
});

test.each([
  ["an error code", { errorCode: "SAFETY", errorMessage: "Blocked" }, "SAFETY: Blocked"],
  ["an error code on a partial event", { partial: true, errorCode: "MAX_TOKENS" }, "MAX_TOKENS"],
  ["an error", { error: "Tool exploded" }, "Tool exploded"],
  ["an unfinished message", says("And", { partial: true }), "closed within a message"],
  ["an unfinished call", calls("a", "pay"), "before pay had a result"],
])("a stream with %s fails", async (_, last, why) => {
  expect(await playAgainst([[says("Hi"), last]])).toMatchObject(failedWith(why));
});

test.each([
  ["speaking first", { first_turn: "agent" }, {}, "cannot speak first"],
  ["a wrong name", {}, { agent: { agent: "shop" } }, "one of: desk"],
  ["no name, with two apps", {}, { server: { apps: ["a", "b"] } }, "one of: a, b"],
  ["a server with no app", {}, { server: { apps: [] } }, "has no agents"],
  ["a request to sign in", {}, {}, "sign in"],
])("%s is an error", async (_, scenario, options, why) => {
  const runs = [[calls("q", "adk_request_credential")]];
  expect(await playAgainst(runs, scenario, options)).toMatchObject(erroredWith(why));
});
