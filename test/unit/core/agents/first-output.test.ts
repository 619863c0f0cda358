import { expect, test } from "vitest";
import { ResponseReader } from "../../../../core/agents/http/response-reader.ts";

test.each([
  ["text/plain", (piece) => piece],
  ["text/event-stream", (piece) => `data: ${JSON.stringify(piece)}\n\n`],
])("a %s answer is timed to its first words, not to its thinking", async (type, frame) => {
  let now = 0;
  async function* chunks() {
    for (const piece of ["<thi", "nk>Hm", "</think>", "Hello", "!"]) {
      now += 100;
      yield frame(piece);
    }
  }
  const response = { who: "It", headers: new Headers({ "content-type": type }), chunks: chunks() };
  expect((await new ResponseReader({}, undefined, () => now).read(response)).firstOutputAt).toBe(400);
});
