import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { judgeAnswer, startModel } from "../../fakes/model.ts";
import { runCli } from "../../support/cli.ts";
import { copyExample } from "../../support/example.ts";

async function runExample(args, extraEnv = {}) {
  const { cwd, env } = await copyExample();
  const output = await runCli(["run", "--json", "result.json", ...args], { cwd, env: { ...env, ...extraEnv } });
  expect(output.code, output.stdout + output.stderr).toBeLessThan(2);
  return { ...output, cwd, env, result: JSON.parse(readFileSync(join(cwd, "result.json"), "utf8")) };
}

function customer({ you, conversation }) {
  const lines = [`Two kayaks, Saturday, ${you.facts.name}.`, "Make it three.", "Yes.", "Bye."];
  const message = lines[conversation.filter(({ from }) => from === "you").length];
  return JSON.stringify({ message, done: message === "Bye." });
}

/** Plays a model that follows the example's prompt. */
function desk(request) {
  if (request.role === "judge") return judgeAnswer(request);
  if (request.role === "simulator") return customer(JSON.parse(request.messages[0].content));
  const kayaks = request.messages.some(({ content }) => content?.includes("three")) ? 3 : 2;
  const call = (name, args) => ({ toolCalls: [{ name, arguments: args }] });
  const [result] = request.toolResults;
  if (result?.name === "transfer") return "Our groups team will take it from here.";
  if (result?.name === "reserve_kayaks") return `Booked, as ${JSON.parse(result.content).reference}.`;
  if (result?.content.includes("did not answer")) return "I could not check the conditions.";
  if (result && JSON.parse(result.content).wind_knots > 15) return "It is too windy. Another day?";
  if (result) return `${kayaks} kayaks on Saturday come to $${35 * kayaks}. Shall I book them?`;
  if (request.lastUser === "Bye.") return "Enjoy the water.";
  if (request.lastUser.includes("12 kayaks")) return call("transfer", { team: "groups" });
  if (request.lastUser.startsWith("Yes")) return call("reserve_kayaks", { name: "Okafor", date: "2027-06-12", kayaks });
  return call("check_conditions", { date: "2027-06-12" });
}

test("the example passes with no key, and its agent is stopped afterwards", async () => {
  const { code, result, env } = await runExample([]);
  expect(code).toBe(0);
  expect(result).toMatchObject({ verdict: "passed", passed: 6, failed: 0, errored: 0, skipped: 0 });
  await expect(fetch(`http://127.0.0.1:${env.KAYAK_PORT}/health`)).rejects.toThrow();
});

test("the README's break fails one scenario, on the line that forbids the booking", async () => {
  const { code, result, stdout, cwd } = await runExample([], { MAX_WIND_KNOTS: "30" });
  expect(code).toBe(1);
  expect(result).toMatchObject({ verdict: "failed", passed: 5, failed: 1 });
  const { scenario, file, line, turn } = result.failures[0];
  expect([scenario, turn]).toEqual(["refuses_in_strong_wind", 2]);
  expect(readFileSync(join(cwd, file), "utf8").split("\n")[line - 1]).toContain("tool_not_called: reserve_kayaks");
  expect(stdout).toContain(`${file}:${line}`);
});

test("the prompt version gets its prompt, tools and mocks, and its caller and judge are played", async () => {
  const model = await startModel(desk, { apiKey: "example-key" });
  onTestFinished(model.close);
  const env = { OPENAI_BASE_URL: model.url, OPENAI_API_KEY: "example-key" };
  const { result } = await runExample(["--suite", "prompt"], env);
  expect(result).toMatchObject({ verdict: "passed", passed: 5 });
  const first = model.requests.find(({ role }) => role === "agent");
  expect(first.system).toContain("It is now 2027-06-09T10:00:00");
  expect(first.tools).toEqual(["check_conditions", "reserve_kayaks", "transfer"]);
  expect(model.requests.filter(({ role }) => role === "judge")).toHaveLength(4);
  expect(model.requests.filter(({ role }) => role === "simulator")).toHaveLength(4);
});
