import { expect, test } from "vitest";
import { conversationRelay } from "../../../../core/agents/twilio/conversation-relay/protocol.ts";
import { BufferedSocket } from "../../../../core/voice/call/socket.ts";

test("a message that arrives after its turn seemed over is not mistaken for the next answer", async () => {
  const say = (token, last) => socket.receive(JSON.stringify({ type: "text", token, last }));
  const socket = new BufferedSocket({ send: (frame) => frame.includes("prompt") && say("Answer.", true), close() {} });
  const call = conversationRelay.open(socket, { details: { callSid: "CA" }, language: "en", quietMs: 0 });
  const turn = () => call.run({ say: "hi", timeoutMs: 10_000 }, new AbortController().signal);
  await turn();
  say("By the ", false);
  const next = turn();
  say("way.", true);
  expect(await next).toMatchObject({ late: ["By the way."], messages: ["Answer."] });
});
