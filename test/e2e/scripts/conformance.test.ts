import { join } from "node:path";
import { expect, test } from "vitest";
import { readRecordings } from "../../../scripts/conformance/recordings.ts";
import { replay } from "../../../scripts/conformance/replay.ts";
import { requestChecker } from "../../../scripts/conformance/schemas.ts";
import { spawnProgram } from "../../support/cli.ts";
import { makeProject, REPOSITORY } from "../../support/project.ts";

const refund = (amount, result) => [
  {
    role: "assistant",
    content: null,
    tool_calls: [{ id: "same", function: { name: "refund", arguments: JSON.stringify({ amount }) } }],
  },
  { role: "tool", tool_call_id: "same", content: result },
];
const ASK = { role: "user", content: "I want my {{deposit}} back." };
const END = [
  { role: "assistant", content: "I refunded $1,250." },
  { role: "user", content: "###STOP###" },
];

function recording(id, reward, messages) {
  const expected_actions = [{ name: "refund", arguments: { amount: 1250 } }];
  return JSON.stringify({ id, reward, messages: [ASK, ...messages], expected_actions, expected_outputs: ["1250"] });
}

test("a wrong reward and an errored trial are disagreements, and nothing else is", async () => {
  const [set] = readRecordings(
    makeProject({
      "shop.tools.json": JSON.stringify([{ type: "function", function: { name: "refund" } }]),
      "shop.jsonl": [
        recording("retried", 1, [...refund(9, "Error: too little"), ...refund(1250, ""), ...END]),
        recording("twice", 0, [...refund(1250, "ok"), ...refund(1250, "ok"), ...END]),
        recording("mislabelled", 0, [...refund(1250, "ok"), ...END]),
        recording("cut-off", 0, refund(9, "ok")),
      ].join("\n"),
    }),
  );
  const { disagreements } = await replay(set, { declared: ["refund"], writing: ["refund"], ending: [] }, false);
  expect(disagreements).toEqual([
    "mislabelled: it passed here, but failed in the recording.",
    expect.stringMatching(/^cut-off: it errored: .*may be cut off/),
  ]);
});

test("a body that breaks its schema, a route with none and a kind never sent are problems", () => {
  const request = { required: ["model"], properties: { stop: { nullable: true } } };
  const checker = requestChecker(
    makeProject({
      "openai-chat.schemas.json": JSON.stringify({ components: { schemas: { CreateChatCompletionRequest: request } } }),
      "github-requests.schemas.json": JSON.stringify({
        "PATCH /repos/{owner}/{repo}/check-runs/{check_run_id}": { required: ["status"] },
      }),
    }),
  );
  checker.checkModel([
    { role: "agent", body: { model: "m" } },
    { role: "judge", body: { stream: true } },
  ]);
  checker.checkGitHub([
    { route: "PATCH /check-runs/:id", body: {}, status: 200 },
    { route: "POST /labels", body: {}, status: 201 },
  ]);
  expect(checker.problems().slice(0, 4)).toEqual([
    "Chat Completions, judge, streamed: body must have required property 'model'",
    "GitHub, PATCH /check-runs/:id: body must have required property 'status'",
    "GitHub, POST /labels: there is no schema for it",
    "Chat Completions, agent, streamed: none was sent",
  ]);
});

test("a folder with no recordings does not pass", async () => {
  const main = join(REPOSITORY, "scripts/conformance/main.ts");
  const { code, stderr } = await spawnProgram(process.execPath, [main, makeProject()]).finished;
  expect(code).toBe(2);
  expect(stderr).toContain("no .jsonl file holds a recording");
});
