import { expect, test } from "vitest";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { behindProxy, startHttpProxy } from "../../fakes/http-proxy.ts";
import { runCli, spawnCli } from "../../support/cli.ts";
import { HELLO } from "../../support/doctor.ts";
import { httpConfig, serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";

test("`init` ends by suggesting it, and it finds the placeholder that `init` leaves", async () => {
  const agent = await serving(startHttpAgent(() => ({ reply: "I take\n::error::bookings.\u001b[2J" })));
  const cwd = makeProject();
  expect((await runCli(["init", "--url", agent.url], { cwd })).stdout).toMatch(/`tableread doctor`[^\n]*\n$/);
  const { code, stdout } = await runCli(["doctor"], { cwd });
  expect(code).toBe(1);
  expect(stdout).toContain('ok    agent       [main] Answered: "I take ::error::bookings.\\u001b[2J"\n');
  expect(stdout).toMatch(/FAIL {2}workflow {4}\.github\/workflows\/tableread\.yml:\d+: OWNER.*\n +→ Replace it/);
  expect(stdout).toContain("2 checks failed.");
});

test("a sound project exits with 0, and `--json` lists the findings", async () => {
  const agent = await serving(startHttpAgent(() => ({ reply: "I take bookings." })));
  const cwd = makeProject();
  await runCli(["init", "--url", agent.url, "--action", "acme/agent-tests@v1"], { cwd });
  const { code, stdout } = await runCli(["doctor", "--json"], { cwd });
  const { ok, findings } = JSON.parse(stdout);
  expect([code, ok]).toEqual([0, true]);
  expect(findings.map(({ part, status }) => `${part} ${status}`).join(", ")).toBe(
    "files ok, agent ok, tool_calls skipped, mocks skipped, worker skipped, simulator skipped, judge skipped, workflow ok, workflow ok",
  );
});

test("a broken scenario is a failure with its line, and a missing config is an error", async () => {
  const cwd = makeProject({
    "tableread.yaml": httpConfig("http://127.0.0.1:9/"),
    "scenarios/a.yaml": `${HELLO}scrpt: []`,
  });
  const broken = await runCli(["doctor"], { cwd });
  expect(broken.code).toBe(1);
  expect(broken.stdout).toMatch(/^FAIL {2}files {7}scenarios\/a\.yaml:4: .*scrpt/);
  expect((await runCli(["doctor"])).code).toBe(2);
});

test("an agent that cannot reach its mocks is not asked to call the real tools", async () => {
  const proxy = await serving(startHttpProxy());
  const agent = await serving(startHttpAgent(() => ({ reply: "Hi" })));
  const cwd = makeProject({
    "tableread.yaml": httpConfig(behindProxy(agent.url)),
    "scenarios/a.yaml":
      "scenario: s\nfixtures: { tools: { refund: { returns: done } } }\nscript: [Refund A1]\nassertions: [{ tool_called: refund }]",
  });
  const { code, stdout } = await runCli(["doctor"], { cwd, env: { HTTP_PROXY: proxy.url } });
  expect(code).toBe(1);
  expect(stdout).toMatch(/FAIL {2}mocks .*is not on this machine.*\n.*`tools_base_url`/);
  expect(stdout).toMatch(/warn {2}tool calls/);
  expect(agent.requests.map(({ message }) => message)).toEqual(["Hello, what can you help me with?"]);
});

test.skipIf(process.platform === "win32")("Ctrl-C ends it while the agent is silent", async () => {
  const agent = await serving(startHttpAgent(() => new Promise(() => {})));
  const cwd = makeProject({ "tableread.yaml": httpConfig(agent.url), "scenarios/a.yaml": HELLO });
  const { child, finished } = spawnCli(["doctor"], { cwd });
  await expect.poll(() => agent.requests.length).toBe(1);
  child.kill("SIGINT");
  const { code, stdout } = await finished;
  expect(code).toBe(130);
  expect(stdout).not.toContain("No check failed");
});
