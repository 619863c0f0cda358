import { expect, test } from "vitest";
import { findAgentType } from "../../../../core/agents/index.ts";

const event = (data, name = "message") => `event: ${name}\ndata: ${JSON.stringify(data)}\n\n`;
const token = (id, content) => event([{ id, type: "ai", content }, {}], "messages");
const adk = (part, partial) => event({ author: "a", partial, content: { parts: [part] } });

/** In each stream, the third event has the first words of the answer. */
const STREAMS = {
  "ai-sdk": [
    event({ type: "reasoning-delta", id: "0", delta: "Hmm" }),
    ...["<think>Hmm</think>", "Hi", " there"].map((delta) => event({ type: "text-delta", id: "0", delta })),
    event({ type: "finish" }),
  ],
  langgraph: [
    event({ run_id: "r" }, "metadata") + event({ messages: [] }, "values"),
    token("private", "billing"),
    token("1", "Hi"),
    event({ messages: [{ id: "1", type: "ai", content: "Hi there" }] }, "values"),
    event({ status: "success" }, "end"),
  ],
  adk: [
    adk({ text: "Hmm", thought: true }, true),
    adk({ text: " " }, true),
    adk({ text: "Hi" }, true),
    adk({ text: "Hi" }),
  ],
  mastra: [
    event({ type: "reasoning-delta", payload: { text: "Hmm" } }),
    ...[" ", "Hi", " there"].map((text) => event({ type: "text-delta", payload: { text } })),
    event({ type: "finish", payload: {} }),
  ],
};
const OTHER_ANSWERS = { "list-apps": ["a"], sessions: { id: "s" }, status: { result: true } };

test.each(Object.keys(STREAMS))("the first output of a %s agent is its first spoken word", async (type) => {
  // The clock counts the events that have been read.
  let clock = 0;
  const pull = (stream) =>
    clock < STREAMS[type].length ? stream.enqueue(Buffer.from(STREAMS[type][clock++])) : stream.close();
  async function fetch(url) {
    const json = OTHER_ANSWERS[new URL(url).pathname.split("/").at(-1)];
    const headers = { "content-type": "text/event-stream" };
    return json ? Response.json(json) : new Response(new ReadableStream({ pull }, { highWaterMark: 0 }), { headers });
  }
  const io = { transport: { fetch }, now: () => clock, uniqueId: () => "id", signal: new AbortController().signal };
  const input = {
    conversationId: "c",
    message: { text: "Hello" },
    history: [],
    transcript: [],
    variables: {},
    timeoutMs: 60_000,
  };
  const reply = await findAgentType(type).send({ type, url: "http://127.0.0.1", agent: "a" }, input, io);
  expect(reply.firstOutputAt).toBe(3);
});
