import { expect, test } from "vitest";
import { Relay } from "../../../worker/run/relay.ts";

/** Connects a client that begins with `messages`. It answers every call, and gives the requests that it was sent. */
function connect(relay, ...messages) {
  const socket = new EventTarget();
  const say = (message) => socket.dispatchEvent(new MessageEvent("message", { data: JSON.stringify(message) }));
  const requests = [];
  const send = (text) => {
    const { ticket, call } = JSON.parse(text);
    requests.push(call.request);
    say({ ticket, parts: [{ type: "end" }] });
  };
  relay.attach(Object.assign(socket, { send, close() {} }));
  messages.forEach(say);
  return requests;
}

test("a body goes as text only to a client that says it reads text, and otherwise in base64", async () => {
  const relay = new Relay();
  const target = { url: "http://localhost", method: "POST", headers: {} };
  const call = { type: "pull", id: "a", from: 0, request: { ...target, text: "café" } };
  const current = connect(relay, { takesText: true }, {});
  await relay.call(call);
  const earlier = connect(relay, {});
  await relay.call(call);
  expect(current).toEqual([call.request]);
  expect(earlier).toEqual([{ ...target, base64: Buffer.from("café").toString("base64") }]);
});
