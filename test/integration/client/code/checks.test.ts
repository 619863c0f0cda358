import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadRun } from "../../../../client/runs/history.ts";
import { regradeRun } from "../../../../client/runs/rerun.ts";
import { startHttpAgent } from "../../../fakes/http-agent.ts";
import { httpConfig, onBothHosts, play, serving } from "../../../support/hosts.ts";
import { checksProject, exportsOf, playOnce, scenariosOf, statusesOf } from "../../../support/own-code.ts";
import { makeProject, REPOSITORY, writeFiles } from "../../../support/project.ts";
import { listen, sendJson } from "../../../support/server.ts";

/** Each export's name starts with the status that it must give. */
const VERDICTS = `import assert from "node:assert/strict";
import { expect as chaiExpect } from "chai";
import { expect } from "vitest";
export function passedNothing() {}
export const passedTrue = async () => true;
export const passedObject = () => ({ pass: true });
export const passedChai = ({ reply }) => chaiExpect(reply).to.contain("£40");
export const passedVitest = ({ reply }) => expect(reply).toContain("£40");
export const failedFalse = () => false;
export const failedObject = async () => ({ pass: false, reason: "too dear", turn: 1 });
export const failedAssert = () => assert.equal(41, 40);
export const failedChai = () => chaiExpect(41).to.equal(40);
export const failedVitest = () => expect({ sum: 41 }).toEqual({ sum: 40 });
export const failedVitestAsync = () => expect(Promise.resolve(41)).resolves.toBe(40);
export function failedNotAwaited() {
  [1].forEach(async () => assert.fail("in a callback"));
}
export function failedInTimer() {
  setTimeout(() => assert.fail("in a timer"), 50);
}
export const erroredNull = ({ reply }) => reply.match(/£50/);
export const erroredZero = () => 0;
export const erroredText = () => "the total is wrong";
export const erroredOtherKey = () => ({ passed: false });
export const erroredTruthyPass = () => ({ pass: "no" });
export const erroredList = () => [false];
export function* erroredGenerator() {}
export const erroredNoFunction = 5;
export function erroredTypeError({ output }: { output: { sum: number } }) {
  return output.sum === 40;
}
export const erroredThrownText = () => Promise.reject("no");
`;

test("a check passes only by a clear verdict, fails by one or by an assertion error, and otherwise errors", async () => {
  const names = exportsOf(VERDICTS);
  const project = makeProject(await checksProject(VERDICTS, names));
  symlinkSync(join(REPOSITORY, "node_modules"), join(project, "node_modules"), "junction");
  const trials = await playOnce(project);
  expect(statusesOf(trials)).toEqual(Object.fromEntries(names.map((name) => [name, /^[a-z]+/.exec(name)[0]])));
  expect(trials.failedObject.checks[0]).toMatchObject({
    message: "The check scenarios/checks.ts#failedObject failed: too dear",
    turn: 1,
  });
  expect(trials.failedVitest.checks[0]).toMatchObject({
    expected: "{ sum: 40 }",
    actual: expect.stringContaining("{ sum: 41 }"),
  });
  expect(trials.erroredTypeError.error).toEqual({
    source: "check",
    code: "check_broke",
    message:
      "scenarios/checks.ts#erroredTypeError threw TypeError: Cannot read properties of undefined (reading 'sum')\n  at erroredTypeError (scenarios/checks.ts:30)",
  });
  expect(trials.erroredNull.error.message).toContain("returned null. A check returns nothing, true, false");
});

onBothHosts("a check function", (host) => {
  test("gets the conversation and its `with` value, and in an `expect` only its step", async () => {
    const agent = await serving(
      startHttpAgent(({ turn }) => ({
        reply: `answer ${turn}`,
        tool_calls: [{ name: `tool${turn}`, arguments: { turn }, result: "done" }],
        variables: { [`collected${turn}`]: turn },
        output: { turn },
      })),
    );
    const check = { run: "../lib/echo.mjs", with: { amount: "{{amount}}" } };
    const { echo } = await playOnce(
      {
        "tableread.yaml": httpConfig(agent.url),
        "lib/echo.mjs":
          "export default (conversation, value) => ({ pass: false, reason: JSON.stringify({ ...conversation, value }) });",
        "scenarios/all.yaml": scenariosOf({
          echo: {
            fixtures: { variables: { amount: 40 }, now: "2027-01-02T03:04:05Z" },
            script: ["one", { caller: "two", expect: [{ check }] }, "three"],
            assertions: [{ check }],
          },
        }),
      },
      { host },
    );
    const [step, whole] = echo.checks.map(({ actual }) => JSON.parse(actual));
    expect(whole).toMatchObject({
      conversation_id: echo.conversation_id,
      transcript: echo.transcript,
      earlier: [],
      reply: "answer 3",
      variables: { amount: 40, collected1: 1, collected3: 3 },
      output: { turn: 3 },
      now: "2027-01-02T03:04:05Z",
      state: {},
      value: { amount: 40 },
    });
    expect(whole.collected).toEqual({ collected1: 1, collected2: 2, collected3: 3 });
    expect(whole.tool_calls.map(({ name }) => name)).toEqual(["tool1", "tool2", "tool3"]);
    expect(step).toMatchObject({ reply: "answer 2", output: { turn: 2 }, collected: { collected1: 1, collected2: 2 } });
    expect(step.tool_calls).toEqual([
      { name: "tool2", arguments: { turn: 2 }, result: "done", turn: 2, origin: "reported" },
    ]);
    expect([step.earlier, step.transcript]).toEqual(
      [1, 2].map((n) => echo.transcript.filter(({ turn }) => turn === n)),
    );
  });

  test("that hangs or crashes errors its own trial and no other", async () => {
    const source = `export const loops = () => { for (;;); };
export const waits = () => new Promise(() => {});
export const exits = () => process.exit(0);
export const dies = () => { process.kill(process.pid, "SIGKILL"); return new Promise(() => {}); };
export const throwsLater = () => void setTimeout(() => { throw new Error("stray"); }, 20).unref();
export const slow = () => new Promise((resolve) => setTimeout(resolve, 60));`;
    const files = await checksProject(source, []);
    const run = (name, timeout_seconds) => ({
      assertions: [{ check: { run: `./checks.ts#${name}`, timeout_seconds } }],
    });
    const innocent = Array.from({ length: 12 }, (_, n) => [`innocent${n}`, run("slow")]);
    const trials = await playOnce(
      {
        ...files,
        "scenarios/all.yaml": scenariosOf({
          ...Object.fromEntries(["loops", "waits"].map((name) => [name, run(name, 1)])),
          ...Object.fromEntries(["exits", "dies", "throwsLater"].map((name) => [name, run(name)])),
          ...Object.fromEntries(innocent),
        }),
      },
      { host, parallelism: 20 },
    );
    expect(innocent.map(([name]) => trials[name].status)).toEqual(innocent.map(() => "passed"));
    expect(trials.loops.error.message).toContain("checks.ts#loops did not finish within 1 s");
    expect(trials.waits.error.message).toContain("checks.ts#waits did not finish within 1 s");
    expect(trials.exits.error.message).toContain("process.exit(0) was called\n  at exits (scenarios/checks.ts:3)");
    expect(trials.dies.error.message).toContain("checks.ts#dies crashed");
  });

  test("finds a service as its step left it, and before the teardown", async () => {
    let rows = 0;
    const database = await serving(
      listen((request, response) => {
        if (request.method === "DELETE") rows = 0;
        sendJson(response, 200, rows);
      }),
    );
    const agent = await serving(startHttpAgent(() => ({ reply: `row ${++rows}` })));
    const has = (count) => [{ check: { run: "./db.js#has", with: count } }];
    const { stored } = await playOnce(
      {
        "tableread.yaml": httpConfig(agent.url, { teardown: { url: database.url, method: "DELETE" } }),
        "scenarios/db.js": `exports.has = async (_, count) => (await (await fetch("${database.url}")).json()) === count;`,
        "scenarios/all.yaml": scenariosOf({
          stored: { script: [{ caller: "a", expect: has(1) }, "b"], assertions: has(2) },
        }),
      },
      { host },
    );
    expect([stored.status, rows]).toEqual(["passed", 0]);
  });

  test("keeps its verdict in a regrade until it is edited, and then cannot read the session", async () => {
    const source =
      'import { existsSync } from "node:fs";\nexport const gone = () => !existsSync("row"), sum = () => true, id = () => true;';
    const cwd = makeProject({ ...(await checksProject(source, ["gone", "sum", "id"])), row: "" });
    const connection = host.connection();
    const { run_id } = await play(cwd, { ...connection, topUp: false, failOnAny: true });
    const regrade = async () => {
      const { scenarios } = await regradeRun({ cwd, env: {}, ...connection }, run_id);
      return scenarios.map(({ trials }) => trials[0].status);
    };
    rmSync(join(cwd, "row"));
    expect(await regrade()).toEqual(["failed", "passed", "passed"]);
    writeFiles(cwd, {
      "scenarios/checks.ts":
        "export const gone = () => true, sum = ({ reply }) => reply.includes('£50'), id = ({ session }) => !session.id;",
    });
    expect(await regrade()).toEqual(["passed", "failed", "errored"]);
  });
});

test("a check that reads tool_calls errors if the agent is not known to report them", async () => {
  const source = `export const noRefund = ({ tool_calls }) => tool_calls.length === 0;
export const words = ({ reply }) => reply === "Done.";`;
  const trials = await playOnce(await checksProject(source, exportsOf(source), () => ({ reply: "Done." })));
  expect(statusesOf(trials)).toEqual({ noRefund: "errored", words: "passed" });
  expect(trials.noRefund.error).toMatchObject({
    code: "missing_evidence",
    message: expect.stringContaining("reports: [tool_calls]"),
  });
});

test.each([
  [
    "after its check has passed",
    'export const early = () => void setTimeout(() => assert.fail("unseen"), 20).unref();',
  ],
  [
    "in a callback of a shared connection",
    'const queue = []; setInterval(() => queue.pop()?.(), 20); export const early = () => void queue.push(() => assert.fail("unseen"));',
  ],
])("an assertion that fails %s cancels the run", async (_, early) => {
  const source = `import assert from "node:assert";\n${early}\nexport const slow = () => new Promise(() => {});`;
  const assertions = [{ check: "./checks.ts#early" }, { check: "./checks.ts#slow" }];
  const cwd = makeProject({
    ...(await checksProject(source, [])),
    "scenarios/all.yaml": scenariosOf({ both: { assertions } }),
  });
  await expect(playOnce(cwd)).rejects.toThrow(/a check may have passed wrongly.*unseen.*scenarios\/checks.ts:2/s);
  expect((await loadRun({ cwd, env: {} })).status).toBe("cancelled");
});

test("checks inside any_of are alternatives, and a broken one is never a pass", async () => {
  const files = await checksProject("export const yes = () => true, no = () => false, broken = () => null;", []);
  const either = (...names) => ({ assertions: [{ any_of: names.map((name) => ({ check: `./checks.ts#${name}` })) }] });
  const scenarios = { passed: either("no", "yes"), failed: either("no", "no"), errored: either("no", "broken") };
  const trials = await playOnce({ ...files, "scenarios/all.yaml": scenariosOf(scenarios) });
  expect(statusesOf(trials)).toEqual({ passed: "passed", failed: "failed", errored: "errored" });
});

test("what a check prints is kept with its trial, and no secret within its reach is", async () => {
  const source = `export function leaks() {
  console.log("connecting with", process.env.DATABASE_PASSWORD, process.env.TABLEREAD_API_TOKEN);
  throw new Error("refused " + process.env.DATABASE_PASSWORD);
}`;
  const env = { DATABASE_PASSWORD: "hunter2-8c1f99d0aa", TABLEREAD_API_TOKEN: "own-token-1234567890" };
  const { leaks } = await playOnce(await checksProject(source, ["leaks"]), { env });
  expect(leaks.notes).toEqual(["scenarios/checks.ts#leaks printed: connecting with *** undefined"]);
  expect(JSON.stringify(leaks)).not.toContain("hunter2");
});

test("TypeScript is run as projects write it", async () => {
  const files = await checksProject(
    `import { Conversation } from "tableread";
import { Currency } from "./currency";
import { amount } from "./amount.js";
import { space } from "@/space";
import data from "./data.json";
const legacy = require("./legacy.cjs");
await Promise.resolve();
export const quotes = (c: Conversation) => c.reply === [data.start, Currency.Pound + amount + legacy.end].join(space);`,
    ["quotes"],
  );
  const { quotes } = await playOnce({
    ...files,
    "package.json": '{ "type": "commonjs" }',
    "tsconfig.json": '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } } // aliases',
    "src/space.ts": '\uFEFFexport const space = " ";\r\n',
    "scenarios/currency.ts": 'export enum Currency { Pound = "£" }',
    "scenarios/amount.ts": "export const amount = <number>40;",
    "scenarios/data.json": '{ "start": "It is" }',
    "scenarios/legacy.cjs": 'module.exports = { end: "." };',
  });
  expect([quotes.error, quotes.status]).toEqual([null, "passed"]);
});
