import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { TURNS } from "./conversation.ts";
import { BenchError } from "./process.ts";
import type { Row } from "./rows.ts";

/** Gives `work` a model of its own, and fails unless it made exactly the calls that the row asks for. */
export async function withModel<T>(row: Row, work: (modelUrl: string) => Promise<T>): Promise<T> {
  const server = fork(join(import.meta.dirname, "model-server.ts"), [String(row.delayMs)]);
  try {
    const [port] = await once(server, "message");
    const result = await work(`http://127.0.0.1:${port}/v1`);
    server.send("count");
    const [calls] = await once(server, "message");
    const expected = { agent: row.scenarios * TURNS, judge: row.scenarios, refused: 0 };
    if (isDeepStrictEqual(calls, expected)) return result;
    throw new BenchError(`The model's calls were ${JSON.stringify(calls)}, not ${JSON.stringify(expected)}.`);
  } finally {
    server.kill();
  }
}
