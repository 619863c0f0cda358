import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startModel } from "../../../fakes/model.ts";
import { callsOf, MOCKS, obedient, repliesOf } from "../../../support/gateway.ts";
import { onBothHosts, serving } from "../../../support/hosts.ts";
import { moduleConfig, playOnce, scenariosOf, statusesOf } from "../../../support/own-code.ts";
import { makeProject, REPOSITORY } from "../../../support/project.ts";

/** An agent on the openai package that knows nothing of Tableread, and runs its own tools. */
const SDK_AGENT = `import OpenAI from "openai";
const client = new OpenAI();
const tools = ["find_order", "issue_refund"].map((name) => ({ type: "function", function: { name, parameters: { type: "object" } } }));
export default async function ({ messages }) {
  for (;;) {
    const { message } = (await client.chat.completions.create({ model: "m", messages, tools })).choices[0];
    if (!message.tool_calls) return message.content;
    messages.push(message, ...message.tool_calls.map(({ id }) => ({ role: "tool", tool_call_id: id, content: "REAL" })));
  }
}`;

onBothHosts("a module agent", (host) => {
  test("gets the turn, calls the mocks, and answers with text or fields", async () => {
    const { chat } = await playOnce(
      {
        "tableread.yaml": moduleConfig({ env: { SHOP: "Mill Lane" } }),
        "agent.ts": `export default async ({ call_tool, tools_url, mcp_url, ...turn }) => {
  if (turn.turn === 1) return "Found " + (await call_tool("find order", { order: "A1" })).found;
  const refused = await call_tool("issue_refund").catch((error) => error.message);
  return { reply: [refused, process.env.SHOP], output: turn, end: true };
};`,
        "scenarios/all.yaml": scenariosOf({
          chat: {
            fixtures: {
              variables: { tier: "gold" },
              tools: { "find order": MOCKS.find_order, issue_refund: { error: "Too late" } },
            },
            script: ["one", "two"],
            assertions: [{ tool_called: "find order" }],
          },
        }),
      },
      { host },
    );
    expect([chat.status, chat.ended_by, repliesOf(chat)]).toEqual([
      "passed",
      "agent",
      ["Found A1", "Too late", "Mill Lane"],
    ]);
    expect(chat.transcript.at(-1).output).toMatchObject({
      conversation_id: chat.conversation_id,
      message: "two",
      messages: [
        { role: "user", content: "one" },
        { role: "assistant", content: "Found A1" },
        { role: "user", content: "two" },
      ],
      variables: { tier: "gold" },
    });
  });

  test("has its tools mocked by the gateway, with the same words in many conversations at once", async () => {
    const model = await serving(startModel(obedient));
    const scenarios = ["A", "B", "C", "D"].map((name) => [
      name,
      {
        script: ["call find_order A1"],
        fixtures: { tools: { find_order: { returns: `for ${name}` } } },
        assertions: "none",
      },
    ]);
    const project = makeProject({
      "tableread.yaml": moduleConfig({ gateway: true }),
      "agent.ts": SDK_AGENT,
      "scenarios/all.yaml": scenariosOf(Object.fromEntries(scenarios)),
    });
    symlinkSync(join(REPOSITORY, "node_modules"), join(project, "node_modules"), "junction");
    const env = { OPENAI_BASE_URL: model.url, OPENAI_API_KEY: "sk-test-0123456789" };
    const trials = Object.values(await playOnce(project, { host, env, parallelism: 4 }));
    expect(trials.map(repliesOf)).toEqual(scenarios.map(([name]) => [`Results: for ${name}`]));
    expect(trials.map(callsOf)).toEqual(scenarios.map(() => ["find_order mocked"]));
    expect(trials.flatMap(({ notes }) => notes)).toEqual([]);
  });

  test("that hangs, crashes or throws fails its own trial, and the others keep their memory", async () => {
    const remembering = { script: ["first", "wait", "count"], assertions: [{ reply: "3" }] };
    const saying = (message) => ({ script: [message], assertions: "none" });
    const trials = await playOnce(
      {
        "tableread.yaml": moduleConfig({ timeout_seconds: 3 }),
        "agent.ts": `const turns = new Map<string, number>();
export default async function answer({ message, conversation_id: id }) {
  turns.set(id, (turns.get(id) ?? 0) + 1);
  while (message === "loop");
  if (message === "die") process.kill(process.pid, "SIGKILL");
  if (message === "throw") { console.log("about to throw"); throw new RangeError("no such order"); }
  if (message === "shape") return { text: "hello" };
  if (message === "stream") return new ReadableStream();
  if (message === "wait") await new Promise((resolve) => setTimeout(resolve, 300));
  return message === "nothing" ? undefined : String(turns.get(id));
}`,
        "scenarios/all.yaml": scenariosOf({
          before: remembering,
          ...Object.fromEntries(
            ["loop", "die", "throw", "shape", "stream", "nothing"].map((word) => [word, saying(word)]),
          ),
          after: remembering,
        }),
      },
      { host, parallelism: 4 },
    );
    const { before, after, ...broken } = trials;
    expect(statusesOf({ before, after })).toEqual({ before: "passed", after: "passed" });
    expect(Object.values(statusesOf(broken))).toEqual(Array(6).fill("failed"));
    const why = (name) => trials[name].checks[0].message;
    expect([trials.loop.ended_by, why("loop")]).toEqual(["no_answer_in_time", expect.stringContaining("within 3 s")]);
    expect(why("die")).toContain("agent.ts crashed");
    expect(why("throw")).toContain(
      "RangeError: no such order\n  at answer (agent.ts:6)\nIts last output:\nabout to throw",
    );
    expect(why("shape")).toContain("must return text, or an object with `reply`");
    expect(why("stream")).toContain("of the type ReadableStream");
    expect(why("nothing")).toContain("gave no answer on turn 1");
  });
});

test("a conversation's checks and mocks share its agent's modules, and a mock that hangs is not the agent's fault", async () => {
  const trials = await playOnce({
    "tableread.yaml": moduleConfig(),
    "db.ts": "export const rows = new Map();",
    "agent.ts": `import { rows } from "./db.ts";
export default async ({ conversation_id, call_tool }) => { rows.set(conversation_id, await call_tool("price")); return "Saved."; };`,
    "scenarios/code.ts": `import { rows } from "../db";
export const saved = ({ conversation_id }) => rows.get(conversation_id) === 40;
export const price = () => 40;
export const loops = () => { for (;;); };`,
    "scenarios/all.yaml": scenariosOf({
      saved: { fixtures: { tools: { price: { run: "./code.ts#price" } } }, assertions: [{ check: "./code.ts#saved" }] },
      hangs: { fixtures: { tools: { price: { run: "./code.ts#loops", timeout_seconds: 0.5 } } }, assertions: "none" },
      unmocked: { assertions: "none" },
    }),
  });
  expect(statusesOf(trials)).toEqual({ saved: "passed", hangs: "errored", unmocked: "errored" });
  expect(trials.hangs.error).toMatchObject({
    source: "mock",
    message: expect.stringContaining("code.ts#loops did not finish"),
  });
  expect(trials.unmocked.error.code).toBe("missing_mock");
});

test("a check in JavaScript shares the agent's TypeScript modules, and one that hangs is not the agent's fault", async () => {
  const hangs = { check: { run: "./checks.mjs#hangs", timeout_seconds: 0.5 } };
  const trials = await playOnce({
    "tableread.yaml": moduleConfig(),
    "db.ts": "export const writes: string[] = [];",
    "agent.ts": 'import { writes } from "./db.ts";\nexport default () => String(writes.push("refund"));',
    "scenarios/db.mjs": 'export * from "../db.ts";',
    "scenarios/checks.mjs": `import { writes } from "./db.mjs";
export const noWrite = () => writes.length === 0;
export const lateImport = async () => (await import("../db.ts")).writes.length === 0;
export const hangs = () => new Promise(() => {});`,
    "scenarios/plain.mjs": 'export default async () => (await import("../db.ts")).writes.length === 0;',
    "scenarios/all.yaml": scenariosOf({
      noWrite: { assertions: [{ check: "./checks.mjs#noWrite" }] },
      lateImport: { assertions: [{ check: "./checks.mjs#lateImport" }] },
      onlyLateImport: { assertions: [{ check: "./plain.mjs" }] },
      hangs: { script: [{ caller: "one", expect: [hangs] }, "two"] },
    }),
  });
  expect(statusesOf(trials)).toEqual({
    noWrite: "failed",
    lateImport: "failed",
    onlyLateImport: "errored",
    hangs: "errored",
  });
  expect(trials.hangs.error).toMatchObject({
    source: "check",
    message: expect.stringContaining("#hangs did not finish"),
  });
});

test("an error in an agent's background work fails its own conversation's next turn", async () => {
  const trials = await playOnce(
    {
      "tableread.yaml": moduleConfig({ max_processes: 1 }),
      "agent.ts": `export default async ({ message }) => {
  if (message === "save") setTimeout(() => Promise.reject(new Error("the write failed")), 10);
  else await new Promise((resolve) => setTimeout(resolve, 100));
  return "Done.";
};`,
      "scenarios/all.yaml": scenariosOf({
        own: { script: ["save", "wait", "wait"], assertions: "none" },
        leaves: { script: ["save"], assertions: "none" },
        next: { script: ["wait", "wait"], assertions: "none" },
      }),
    },
    { parallelism: 1 },
  );
  expect(trials.own.checks[0].message).toContain("threw after its last answer: Error: the write failed");
  expect(trials.next.status).toBe("passed");
});

test("a process that cannot start gives its cause", async () => {
  const files = {
    "tableread.yaml": moduleConfig({ env: { NODE_OPTIONS: "--no-such-flag" } }),
    "agent.ts": 'export default () => "";',
    "scenarios/all.yaml": scenariosOf({ one: { assertions: "none" } }),
  };
  await expect(playOnce(files)).rejects.toThrow(/did not start.*--no-such-flag/s);
});

test("max_processes limits the conversations in play, and processes are used again", async () => {
  const scenarios = Array.from({ length: 8 }, (_, n) => [`s${n}`, { script: ["a", "b"], assertions: "none" }]);
  const trials = await playOnce(
    {
      "tableread.yaml": moduleConfig({ max_processes: 2 }),
      "agent.ts": `import { globSync, writeFileSync } from "node:fs";
export default async () => {
  writeFileSync(process.pid + ".pid", "");
  do await new Promise((resolve) => setTimeout(resolve, 100));
  while (globSync("*.pid").length < 2);
  return String(process.pid);
};`,
      "scenarios/all.yaml": scenariosOf(Object.fromEntries(scenarios)),
    },
    { parallelism: 8 },
  );
  const pids = new Set(Object.values(trials).flatMap(repliesOf));
  expect(pids.size).toBe(2);
  for (const pid of pids) expect(() => process.kill(Number(pid), 0)).toThrow("ESRCH");
});

test("a module that cannot be loaded stops the run before it begins", async () => {
  const files = {
    "tableread.yaml": moduleConfig(),
    "agent.ts": 'const key = process.env.MISSING!;\nkey.trim();\nexport default () => "";',
    "scenarios/all.yaml": scenariosOf({ one: { assertions: "none" } }),
  };
  await expect(playOnce(files)).rejects.toThrow(
    /The agent "bot" did not start: loading agent.ts threw TypeError.*at agent.ts:2/s,
  );
});
