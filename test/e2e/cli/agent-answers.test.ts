import { expect, test } from "vitest";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { runCli } from "../../support/cli.ts";
import { httpConfig, serving } from "../../support/hosts.ts";
import { makeProject, writeFiles } from "../../support/project.ts";

const checking = (...assertions) => ({
  "scenarios/a.yaml": JSON.stringify({ scenario: "a", trials: 1, script: ["One", "Two"], assertions }),
});

async function projectFor(answer, keys, files) {
  const agent = await serving(startHttpAgent(answer));
  const cwd = makeProject({ "tableread.yaml": httpConfig(agent.url, keys), ...files });
  return { cwd, tableread: (...args) => runCli(args, { cwd }) };
}

test("a whole thread, with JSON in strings and usage in camel case, is read as it is meant", async () => {
  const verify = { call_id: "c1", name: "verify", arguments: JSON.stringify('{"pin":7}') };
  const threads = [
    [verify],
    [
      { ...verify, result: '{"verified": true}' },
      { call_id: "c2", name: "refund" },
    ],
  ];
  const { tableread } = await projectFor(
    ({ turn }) => ({ reply: "ok", tool_calls: threads[turn - 1], usage: { inputTokens: 20, outputTokens: 10 } }),
    {},
    checking(
      { tool_called: { name: "verify", times: 1 } },
      { tool_called: { name: "verify", with: { pin: 7 }, result: { verified: true } } },
      { tokens_under: 61 },
    ),
  );
  expect(await tableread("run")).toMatchObject({ code: 0 });
});

test.each([{}, { response: { reply: "$.reply", usage: "$.usage" } }])(
  "counts that are null do not pass a limit on tokens, with %j",
  async (keys) => {
    const answer = () => ({ reply: "ok", usage: { inputTokens: null, outputTokens: null } });
    const { tableread } = await projectFor(answer, keys, checking({ tokens_under: 100 }));
    expect(await tableread("run")).toMatchObject({ code: 2, stdout: expect.stringContaining("no token count") });
  },
);

test("an answer that does not fit the mapping is not called a failed connection, in a run or a regrade", async () => {
  const { tableread } = await projectFor(
    () => ({ text: "ok", usage: { spent: 9 } }),
    { response: { reply: "$.text", usage: "$.usage" } },
    checking({ transcript_contains: "ok" }),
  );
  for (const command of ["run", "regrade"]) {
    const { code, stdout } = await tableread(command);
    expect(code).toBe(2);
    expect(stdout).toMatch(/ERROR a: The agent's answer could not be read[\s\S]*`response.usage`/);
  }
});

test.each([
  [
    "arguments that were not found",
    { path: "$.steps", name: "$.tool" },
    { name: "refund", with: { amount: 900 } },
    "no arguments of refund were found",
  ],
  ["a call that the mapping missed", "$.step[*]", "refund", "no call was read from it"],
])("a regrade decides anew on %s", async (_, tool_calls, forbidden, message) => {
  const kept = { transcript_contains: "Two" };
  const { cwd, tableread } = await projectFor(
    ({ message }) => ({ text: message, steps: [{ tool: "refund", input: { amount: 900 } }] }),
    { response: { reply: "$.text", tool_calls }, reports: ["tool_calls"] },
    checking(kept, { tool_not_called: forbidden }),
  );
  const errored = { code: 2, stdout: expect.stringContaining(message) };
  expect(await tableread("run")).toMatchObject(errored);
  writeFiles(cwd, checking(kept));
  expect(await tableread("regrade")).toMatchObject({ code: 0 });

  // The other way round, a check that is added later must not pass on what was never read.
  expect(await tableread("run")).toMatchObject({ code: 0 });
  writeFiles(cwd, checking(kept, { tool_not_called: forbidden }));
  expect(await tableread("regrade")).toMatchObject(errored);
});
