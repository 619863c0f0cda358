import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { TURNS } from "./conversation.ts";
import { BenchError } from "./process.ts";
import type { Row } from "./rows.ts";

type Work<T> = (modelUrl: string) => Promise<T>;

/** Gives `work` a model of its own, and fails unless it made exactly the calls that the row asks for. */
export async function withModel<T>({ scenarios, delayMs }: Row, work: Work<T>): Promise<T> {
  return (await withCalls({ agent: scenarios * TURNS, judge: scenarios }, delayMs, work)).result;
}

/** As `withModel`, for any number of calls. It also gives the bytes that the model was sent. */
export async function withCalls<T>(
  wanted: { agent: number; judge: number },
  delayMs: number,
  work: Work<T>,
): Promise<{ result: T; bytes: number }> {
  const server = fork(join(import.meta.dirname, "model-server.ts"), [String(delayMs)]);
  try {
    const [port] = await once(server, "message");
    const result = await work(`http://127.0.0.1:${port}/v1`);
    server.send("count");
    const [{ calls, bytes }] = await once(server, "message");
    const expected = { ...wanted, refused: 0 };
    if (isDeepStrictEqual(calls, expected)) return { result, bytes };
    throw new BenchError(`The model's calls were ${JSON.stringify(calls)}, not ${JSON.stringify(expected)}.`);
  } finally {
    server.kill();
  }
}
