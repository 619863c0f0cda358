import { expect, test } from "vitest";
import { problemsOf } from "../../../support/compile.ts";

const withAgent = (keys) =>
  problemsOf({ "tableread.yaml": `agents:\n  desk:\n    type: http\n    url: http://127.0.0.1:4310\n${keys}` });
const START = "    start: { command: node agent.mjs, ready: 'http://127.0.0.1:4310' }\n";

test.each([
  ["    gateway: true", "5:5 the gateway needs to start the agent"],
  ["    gateway: true\n    start: { ready: 'http://127.0.0.1:4310' }", "5:5 the gateway needs to start the agent"],
  [`${START}    real_tools: [search]`, '6:5 "real_tools" has no effect without "gateway"'],
  [`${START}    gateway: true\n    real_tools: search, lookup`, "holds several names"],
  ["    traces_port: 4400", '5:5 "traces_port" has no effect without "traces"'],
  [`${START}    gateway: true\n    versions: { live: { start: null } }`, "6:5 the gateway needs to start the agent"],
])("settings that would mock nothing are refused: %j", (keys, problem) => {
  expect(withAgent(keys)).toEqual([expect.stringContaining(problem)]);
});

test("a version may turn the gateway off", () => {
  const keys = `${START}    gateway: true\n    real_tools: search\n    versions: { live: { start: null, gateway: false } }`;
  expect(withAgent(keys)).toEqual([]);
});

test("a phone agent cannot be traced", () => {
  const config = "agents:\n  desk: { type: conversation-relay, url: 'ws://127.0.0.1:4310', traces: true }";
  expect(problemsOf({ "tableread.yaml": config })).toEqual([expect.stringContaining("a phone agent cannot be traced")]);
});
