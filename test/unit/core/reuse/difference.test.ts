import { expect, test } from "vitest";
import { differenceBetween } from "../../../../core/reuse/difference.ts";
import { RequestLog, shapeOf } from "../../../../core/reuse/request-log.ts";
import { partsOf } from "../../../../core/reuse/request-parts.ts";

/** The difference between two requests, or nothing if they count as the same. */
function compare(before, after, ignore = []) {
  const log = new RequestLog("conversation-1", ignore);
  const [a, b] = [before, after].map(({ url = "https://api.example.com/v1/chat", headers = {}, ...body }) =>
    log.add(partsOf({ url: new URL(url), headers, body })),
  );
  return a.digest === b.digest ? undefined : differenceBetween(a, b, log.masked(log.takeValues()));
}

const RESULTS = {
  chat: (text) => ({
    messages: [
      { role: "assistant", tool_calls: [{ id: "c1", function: { name: "find" } }] },
      { role: "tool", tool_call_id: "c1", content: text },
    ],
  }),
  responses: (text) => ({
    input: [
      { id: "i1", call_id: "c1", name: "find" },
      { call_id: "c1", output: text },
    ],
  }),
  anthropic: (text) => ({
    messages: [
      { role: "assistant", content: [{ id: "c1", name: "find" }] },
      { role: "user", content: [{ tool_use_id: "c1", content: text }] },
    ],
  }),
  gemini: (text) => ({
    contents: [{ role: "user", parts: [{ functionResponse: { name: "find", response: { text } } }] }],
  }),
};

test.each([
  (text) => ({ messages: [{ role: "developer", content: text }] }),
  (text) => ({ instructions: text }),
  (text) => ({ system: [{ type: "text", text }] }),
  (text) => ({ systemInstruction: { parts: [{ text }] } }),
])("the system prompt is found by its line in every API: %#", (request) => {
  expect(compare(request("One.\nTwo.\nThree."), request("One.\nToo.\nThree."))).toEqual({
    reason: "line 2 of the system prompt",
    before: "Two.",
    after: "Too.",
  });
});

test.each(Object.entries(RESULTS))("a tool's result is named by its tool: %s", (_, request) => {
  expect(compare(request("sent"), request("lost"))).toEqual({
    reason: "the result of find",
    before: "sent",
    after: "lost",
  });
});

test.each([
  ["the request's temperature", { temperature: 0 }, { temperature: 1 }],
  ["the request's thinking", { thinking: { budget: 1 } }, { thinking: { budget: 1, type: "on" } }],
  [
    "the order of the tools or messages",
    { tools: [{ name: "a" }, { name: "b" }] },
    { tools: [{ name: "b" }, { name: "a" }] },
  ],
  [
    "a secret or the order of keys in the definition of a",
    { tools: [{ name: "a", x: 1, y: 1 }] },
    { tools: [{ name: "a", y: 1, x: 1 }] },
  ],
  ["white space in line 1 of the system prompt", { system: "One.\nTwo." }, { system: "One.\r\nTwo." }],
  ["message 1 (user)", { messages: [{ role: "user", content: "a" }] }, { messages: [{ role: "user", content: "b" }] }],
  ["the header anthropic-beta", { headers: { "anthropic-beta": "a" } }, { headers: { "anthropic-beta": "b" } }],
  ["the header x-stainless-timeout, which is new", {}, { headers: { "X-Stainless-Timeout": "1" } }],
  ["the model's address", { url: "https://a.example.com/v1" }, { url: "https://b.example.com/v1" }],
])("two requests differ in %s", (reason, before, after) => {
  expect(compare(before, after).reason).toBe(reason);
});

test.each([
  [
    { a: 1, b: 2 },
    { b: 2, a: 1 },
  ],
  [
    { headers: { "x-thread-id": "1", "x-livekit-job-id": "1" } },
    { headers: { "x-thread-id": "2", "x-livekit-job-id": "2" } },
  ],
  [{ url: "http://127.0.0.1:1/v1" }, { url: "http://localhost:2/v1" }],
  [{ url: "https://a.example.com/?key=1" }, { url: "https://a.example.com/?key=2" }],
  [
    { headers: { "x-api-key": "1" } },
    { headers: { "x-api-key": "2", traceparent: "00", "X-Stainless-Retry-Count": "1" } },
  ],
])("%o and %o are the same request", (before, after) => {
  expect(compare(before, after)).toBeUndefined();
});

test("no value of a header, the URL or a tool server's settings is kept", () => {
  const log = new RequestLog("conversation-1", []);
  const body = {
    mcp_servers: [{ authorization_token: "hidden" }],
    tools: [{ headers: { "X-Secret": "hidden" } }, { server_url: "https://a.example.com/hidden/mcp" }],
    model: "shown",
  };
  log.add(
    partsOf({ url: new URL("https://a.example.com/hidden?sig=hidden"), headers: { "x-signature": "hidden" }, body }),
  );
  expect(Object.values(log.takeValues())).toEqual(["shown"]);
});

test("a model that the URL names is shown", () => {
  const request = (model) => ({ url: `https://a.example.com/v1beta/models/${model}:generateContent` });
  expect(compare(request("large"), request("small"))).toEqual({ reason: "the model", before: "large", after: "small" });
});

test("a header or a parameter that differs gets a pattern that ignores only it", () => {
  const request = (id, beta = "a") => ({ url: `https://a.example.com/?n=${id}`, headers: { "X-Call": id, beta } });
  const { ignore } = compare(request("1"), request("2"));
  expect(ignore).toEqual(["^n: .*", "^x-call: .*"]);
  expect(compare(request("1"), request("2"), ignore)).toBeUndefined();
  expect(compare(request("1"), request("2", "b"), ignore).reason).toBe("the header beta");
  expect(compare(request("1"), { ...request("2"), system: "New." }).ignore).toBeUndefined();
});

test("an answer fits a request with other words or messages, but not one to another API or for a stream", () => {
  const shape = (path, body) => shapeOf(partsOf({ url: new URL(path, "https://a.example.com"), headers: {}, body }));
  const recorded = shape("/chat/completions", { model: "a", messages: [] });
  expect(shape("/chat/completions", { model: "b", messages: [{ role: "user", content: "Hi" }] })).toBe(recorded);
  expect(shape("/responses", { model: "a", input: [] })).not.toBe(recorded);
  expect(shape("/chat/completions", { model: "a", messages: [], stream: true })).not.toBe(recorded);
});

test("a long line is shown around its difference", () => {
  const { before, after } = compare(
    { system: `${"a".repeat(500)}X${"b".repeat(500)}` },
    { system: `${"a".repeat(500)}Y${"b".repeat(500)}` },
  );
  expect([before, after]).toEqual([expect.stringMatching(/^…a{60}Xb{99}…$/), expect.stringMatching(/^…a{60}Yb{99}…$/)]);
});

test.each([
  ["2027-01-01T07:21:20.123Z", "2027-01-02T08:00:01.999Z"],
  ["2027-01-01 07:21:20.123456", "2027-01-02 08:00:01.999999"],
  ["2027-01-01", "2027-01-02"],
  ["Fri Jan 01 2027 07:21:20 GMT+0000", "Sat Jan 02 2027 08:00:01 GMT+0000"],
  ["Friday, January 1, 2027", "Saturday, January 2, 2027"],
  ["1/1/2027, 7:21:20 AM", "1/2/2027, 11:00:01 PM"],
  ["1798788080123", "1798788999999"],
  ["ticket 3f2b8c1e-9a4d-4e6f-8b7a-0c1d2e3f4a5b", "ticket 0a1b2c3d-1111-4222-8333-444455556666"],
  ["req_9f86d081884c7d65", "req_2c26b46b68ffc68f"],
  ["call_Ab3dEf6hIj9lMn2pQr5tUv8x", "call_Zy1xWv4tSr7pOn0lKj3hGf6d"],
])("the patterns that are suggested for %s make it the same as %s, and hide no other edit", (before, after) => {
  const request = (value, word = "Now") => ({ system: `${word}: ${value}.` });
  const { ignore } = compare(request(before), request(after));
  expect(compare(request(before), request(after), ignore)).toBeUndefined();
  expect(compare(request(before), request(after, "Then"), ignore)).toMatchObject({ ignore: undefined });
});

test("no pattern is suggested if the request has a real edit too", () => {
  expect(compare({ system: "2027-01-01\nOne." }, { system: "2027-01-02\nTwo." }).ignore).toBeUndefined();
});
