// Uses the library, and fails if that changed anything in this process. It ends only if no handle is left open.
import assert from "node:assert/strict";

const snapshot = () => ({
  globals: Reflect.ownKeys(globalThis).map((key) => [key, Object.getOwnPropertyDescriptor(globalThis, key).value]),
  env: { ...process.env },
  listeners: process.eventNames().map((name) => [name, process.listenerCount(name)]),
  functions: [process.emitWarning, process.emit, process.exit, Error.prepareStackTrace],
  settings: [process.exitCode, process.cwd(), Error.stackTraceLimit],
});

// Node adds globals of its own when some others are first read.
snapshot();
const before = snapshot();
const { grade, run } = await import("tableread");
const cwd = process.argv[2];
const [result, other] = await Promise.all([run({ cwd, env: { ADDED: "1" } }), run({ cwd })]);
assert.deepEqual([result.verdict, other.verdict], ["passed", "passed"]);
const graded = await grade(result.scenarios[0].trials[0], { assertions: [{ reply: "Goodbye" }] });
assert.equal(graded.status, "failed");
await assert.rejects(run({ cwd, suite: "none" }), { name: "TablereadError" });
assert.deepEqual(snapshot(), before);
