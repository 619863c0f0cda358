import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import manifest from "../../../package.json" with { type: "json" };
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { builtPackage, runCli, spawnCli, spawnProgram } from "../../support/cli.ts";
import { makeProject } from "../../support/project.ts";
import { listen, sendJson } from "../../support/server.ts";

const REPORTS = ["--json", "out/r.json", "--junit", "out/r.xml", "--markdown", "out/deep/r.md"];

const config = (url) => `agents:\n  desk: { type: http, url: "${url}" }\n`;
const scenario = (name, expected, tag = "any") =>
  `scenario: ${name}\ntags: [${tag}]\nscript: [When do you open?]\nassertions:\n  - transcript_contains: ${expected}\n`;
const read = (cwd, path) => readFileSync(join(cwd, path), "utf8");

async function startAgent(answer = () => ({ reply: "We open at nine." })) {
  const agent = await startHttpAgent(answer);
  onTestFinished(agent.close);
  return agent;
}

async function setUp(files, answer?) {
  const agent = await startAgent(answer);
  return { agent, cwd: makeProject({ "tableread.yaml": config(agent.url), ...files }) };
}

describe("run", () => {
  test("exits 0 and writes every report into new folders", async () => {
    const { cwd } = await setUp({ "scenarios/a.yaml": scenario("hours", "nine") });
    const { code, stdout, stderr } = await runCli(["run", ...REPORTS], { cwd });
    expect(stderr).toMatch(/^Playing 1 trial\n {2}passed {2}hours \(.* s\)\n\n$/);
    expect(stdout).toMatch(/^1 scenario passed\n/);
    expect(code).toBe(0);
    expect(JSON.parse(read(cwd, "out/r.json"))).toMatchObject({ verdict: "passed", passed: 1 });
    expect(read(cwd, "out/r.xml")).toContain('tests="1" failures="0" errors="0"');
    expect(read(cwd, "out/deep/r.md")).toContain("1 scenario passed");
  });

  test("exits 1 with paths from the working directory and a rerun command that works", async () => {
    const agent = await startAgent();
    const root = makeProject({
      ".git/HEAD": "ref: refs/heads/main\n",
      "apps/bot/ci.yaml": config(agent.url),
      "apps/bot/scenarios/my cases.yaml": `${scenario("late", "ten")}---\n${scenario("hours", "nine")}`,
    });
    const cwd = join(root, "apps");
    const first = await runCli(["run", "--config", "bot/ci.yaml", "--json", "r.json"], { cwd });
    expect(first.stdout).toContain("--> bot/scenarios/my cases.yaml:5:5");
    expect(first.stdout).toContain("5 |   - transcript_contains: ten");
    expect(first.code).toBe(1);
    expect(JSON.parse(read(cwd, "r.json")).failures[0].file).toBe("apps/bot/scenarios/my cases.yaml");

    const command = first.stdout.match(/rerun: tableread (.*)/)[1];
    const again = await spawnProgram("sh", ["-c", `node "$CLI" ${command}`], {
      cwd,
      env: { CLI: join(builtPackage(), "bin/tableread.js") },
    }).finished;
    expect(again.stdout).toContain("1 of 1 scenario failed");
    expect(again.code).toBe(1);
  });

  test("passes on the selection, the trials and the run's labels", async () => {
    const { cwd, agent } = await setUp({
      "scenarios/a.yaml": ["a", "b", "c"].map((name) => scenario(name, "nine", name)).join("---\n"),
    });
    const flags = "--tag a --tag b --trials 2 --parallelism auto --seed 5 --branch topic --base main --project desk";
    const { code } = await runCli(["run", ...flags.split(" "), "--fail-on-any", "--json", "r.json"], { cwd });
    expect(code).toBe(0);
    expect(agent.requests).toHaveLength(4);
    expect(JSON.parse(read(cwd, "r.json"))).toMatchObject({ seed: 5, branch: "topic", base: "main", project: "desk" });
  });

  test("--fail-fast leaves the rest unplayed", async () => {
    const scenarios = Array.from({ length: 20 }, (_, index) => scenario(`case-${index}`, "ten"));
    const { cwd, agent } = await setUp({ "scenarios/a.yaml": scenarios.join("---\n") });
    const { code, stdout } = await runCli(["run", "--fail-fast", "--parallelism", "1"], { cwd });
    expect(stdout).toContain("Stopped early");
    expect(code).toBe(1);
    expect(agent.requests.length).toBeLessThan(20);
  });

  test("keeps the agent's escapes and workflow commands out of the log", async () => {
    const reply = "\u001b[2J\n::error::one ##[error]two";
    const { cwd } = await setUp({ "scenarios/a.yaml": scenario("hours", "nine") }, () => ({ reply }));
    const { stdout, stderr } = await runCli(["run"], { cwd, env: { GITHUB_ACTIONS: "true" } });
    expect(stdout).toContain(" > 1 agent  \\u001b[2J\n >          ::error::one ##\\[error]two\n");
    expect(stdout + stderr).not.toMatch(/^\s*::|##\[/m);
    expect(stdout + stderr).not.toContain("\u001b");
  });

  test("exits 2 when the agent refuses the connection's credentials", async () => {
    const refuse = () => new Response("no", { status: 401 });
    const { cwd } = await setUp({ "scenarios/a.yaml": scenario("hours", "nine") }, refuse);
    const { code, stdout } = await runCli(["run"], { cwd });
    expect(stdout).toMatch(/ERROR hours: The connection to the agent failed[\s\S]*401/);
    expect(code).toBe(2);
  });

  test("exits 2 without a stack trace when the API refuses the token", async () => {
    const { cwd } = await setUp({ "scenarios/a.yaml": scenario("hours", "nine") });
    const tokens = [];
    const { url, close } = await listen((request, response) => {
      tokens.push(request.headers.authorization);
      sendJson(response, 401, { error: "unknown token" });
    });
    onTestFinished(close);
    const { code, stderr } = await runCli(["run"], { cwd, env: { TABLEREAD_API_URL: url, TABLEREAD_API_TOKEN: "t" } });
    expect(tokens).toEqual(["Bearer t"]);
    expect(stderr).toMatch(/^error: .*token/i);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect(code).toBe(2);
  });

  test.each(["SIGINT", "SIGTERM"])("%s cancels the run, writes the reports and exits 130", async (signal) => {
    const hang = () => new Promise(() => {});
    const { cwd, agent } = await setUp({ "scenarios/a.yaml": scenario("hours", "nine"), "out/r.json": "old" }, hang);
    const { child, finished } = spawnCli(["run", ...REPORTS], { cwd });
    onTestFinished(() => void child.kill("SIGKILL"));
    await vi.waitUntil(() => agent.requests.length > 0, 20_000);
    expect(existsSync(join(cwd, "out/r.json"))).toBe(false);
    child.kill(signal);
    const { code, stderr } = await finished;
    expect(code).toBe(130);
    expect(stderr).not.toContain("errored hours");
    expect(JSON.parse(read(cwd, "out/r.json"))).toMatchObject({ status: "cancelled", verdict: "errored" });
    expect(read(cwd, "out/r.xml")).toContain('errors="1"');
  });
});

describe("bad input", () => {
  test.each([
    [["scenarios/typo.yaml"], "--> scenarios/typo.yaml:5:5"],
    [["--trials", "0"], "--trials takes a whole number of at least 1"],
    [["--parallelism", "lots"], '"auto"'],
    [["--trails", "2"], "Did you mean --trials?"],
    [["--config", "absent.yaml"], "absent.yaml"],
  ])("%j exits 2 and replaces a green report", async (args, message) => {
    const { cwd, agent } = await setUp({
      "scenarios/typo.yaml": scenario("hours", "nine").replace("contains", "contians"),
      "out/r.json": '{"verdict":"passed"}',
    });
    const { code, stderr } = await runCli(["run", ...args, ...REPORTS], { cwd });
    expect(stderr).toContain(message);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect(code).toBe(2);
    expect(agent.requests).toEqual([]);
    expect(JSON.parse(read(cwd, "out/r.json")).verdict).toBe("errored");
    expect(read(cwd, "out/r.xml")).toContain('errors="1"');
  });

  test.each(["scenarios/a.yaml", "scenarios", "scenarios/a.yaml/r.json"])("--json %s plays nothing", async (path) => {
    const { cwd, agent } = await setUp({ "scenarios/a.yaml": scenario("hours", "nine") });
    const { code, stderr } = await runCli(["run", "--json", path], { cwd });
    expect(stderr).toContain(`--json cannot write to "${path}"`);
    expect(code).toBe(2);
    expect(agent.requests).toEqual([]);
    expect(read(cwd, "scenarios/a.yaml")).toBe(scenario("hours", "nine"));
  });
});

test("validate counts what it checked, names what is wrong and calls nothing", async () => {
  const { cwd, agent } = await setUp({
    "scenarios/a.yaml": scenario("hours", "nine"),
    "drafts/b.yaml": scenario("draft", "nine").replace("assertions", "asserts"),
  });
  const valid = await runCli(["validate"], { cwd });
  expect(valid).toMatchObject({ code: 0, stdout: expect.stringContaining("Valid: 1 scenario in 1 file") });
  const invalid = await runCli(["validate", "b.yaml"], { cwd: join(cwd, "drafts") });
  expect(invalid).toMatchObject({ code: 2, stderr: expect.stringContaining("--> b.yaml:4:1") });
  expect(agent.requests).toEqual([]);
});

test("--version and --help exit 0; a missing or unknown command exits 2", async () => {
  expect(await runCli(["--version"])).toMatchObject({ code: 0, stdout: `${manifest.version}\n` });
  expect(await runCli(["run", "--help"])).toMatchObject({ code: 0, stdout: expect.stringContaining("--junit") });
  expect(await runCli([])).toMatchObject({ code: 2, stderr: expect.stringContaining("Usage:") });
  expect(await runCli(["rnu"])).toMatchObject({ code: 2, stderr: expect.stringContaining("Did you mean run?") });
});
