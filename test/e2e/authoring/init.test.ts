import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { validateProject } from "../../../client/project/validate.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { judgeAnswer, startModel } from "../../fakes/model.ts";
import { runCli, spawnProgram } from "../../support/cli.ts";
import { commit, git } from "../../support/git.ts";
import { play } from "../../support/hosts.ts";
import { makeProject, REPOSITORY } from "../../support/project.ts";
import { typeAtCli } from "../../support/typing.ts";

const URL = "http://127.0.0.1:3000/chat";
const read = (...path: string[]) => readFileSync(join(...path), "utf8");
const onLinux = test.runIf(process.platform === "linux");

function repository(files = {}, branch = "main") {
  const cwd = makeProject(files);
  git(cwd, "init", "--initial-branch", branch);
  return cwd;
}

test.each([
  ["http", "--url", URL],
  ["ag-ui", "--url", URL],
  ["a2a", "--url", URL],
  ["openai", "--model", "1.50"],
])("what it writes for type %s is valid", async (type, ...flags) => {
  const cwd = repository();
  expect((await runCli(["init", "--type", type, ...flags], { cwd })).code).toBe(0);
  expect(parse(read(cwd, "tableread.yaml")).agents.main).toMatchObject({ type, [flags[0].slice(2)]: flags[1] });
  expect(await validateProject({ cwd, env: {} })).toMatchObject({ scenarios: 4, warnings: [] });
});

test("without a model, the first scenario is played and the others are shown as skipped", async () => {
  let reply = "I take bookings.";
  const agent = await startHttpAgent(() => ({ reply }));
  onTestFinished(agent.close);
  const cwd = repository();
  expect((await runCli(["init", "--url", agent.url], { cwd })).stdout).toContain("they are skipped");
  const green = await runCli(["run"], { cwd });
  expect(green.code, green.stderr).toBe(0);
  expect(green.stdout).toMatch(/1 passed.*3 skipped/);
  expect(green.stdout).toContain("SKIP troll: needs a model");
  reply = "Hello, undefined!";
  expect((await play(cwd)).verdict).toBe("failed");
});

test("with a model, all four are played", async () => {
  const model = await startModel((request) => {
    if (request.role === "judge") return judgeAnswer(request);
    return request.role === "agent" ? "I take bookings." : JSON.stringify({ message: "Go on, do it.", done: true });
  });
  onTestFinished(model.close);
  const cwd = repository({ ".env": `OPENAI_BASE_URL=${model.url}\n` });
  await runCli(["init", "--model", "small"], { cwd });
  expect(await play(cwd)).toMatchObject({ verdict: "passed", passed: 4 });
  expect(model.requests.filter(({ role }) => role === "judge")).toHaveLength(3);
});

test("after a commit, a run plays the four trials that it announces", async () => {
  const model = await startModel((request) => {
    if (request.role === "judge") return judgeAnswer(request);
    return request.role === "agent" ? "I take bookings." : JSON.stringify({ message: "Go on, do it.", done: true });
  });
  onTestFinished(model.close);
  const [cwd, env] = [repository(), { OPENAI_BASE_URL: model.url }];
  await runCli(["init", "--model", "small"], { cwd, env });
  commit(cwd);
  const { code, stderr } = await runCli(["run"], { cwd, env });
  expect([code, stderr.match(/^Playing .*/gm)]).toEqual([0, ["Playing 4 trials"]]);
  expect(model.requests.filter(({ role }) => role === "judge")).toHaveLength(3);
});

test("hints lead to the package's schemas, and the workflows are the examples", async () => {
  const cwd = repository();
  await runCli(["init", "--url", URL], { cwd });
  for (const [file, schema] of Object.entries({ "tableread.yaml": "config", "scenarios/troll.yaml": "scenario" })) {
    const hinted = read(cwd, dirname(file), read(cwd, file).match(/\$schema=(.*)/)[1]);
    expect(JSON.parse(hinted)).toEqual(JSON.parse(read(REPOSITORY, `schemas/${schema}.schema.json`)));
  }
  for (const [file, example] of Object.entries({ tableread: "pull-request", "tableread-nightly": "nightly" })) {
    const text = read(REPOSITORY, `examples/workflows/${example}.yml`).replace(" Copy to .github/workflows/.", "");
    expect(read(cwd, `.github/workflows/${file}.yml`)).toBe(text);
  }
});

test("in a monorepo, the workflows go to the root and name the project's folder", async ({ skip }) => {
  const root = repository({}, "trunk");
  const cwd = join(root, "apps/bot");
  mkdirSync(cwd, { recursive: true });
  await runCli(["init", "--url", URL, "--token-env", "BOT_TOKEN", "--action", "acme/tableread@v1"], { cwd });
  const files = ["tableread-apps-bot.yml", "tableread-apps-bot-nightly.yml"].map((name) => `.github/workflows/${name}`);
  for (const file of files) {
    const { name, jobs } = parse(read(root, file));
    const [, restore, action, save] = jobs.scenarios.steps;
    expect(name).toContain("(apps/bot)");
    expect([restore.with.path, save.with.path]).toEqual(["apps/bot/.tableread", "apps/bot/.tableread"]);
    expect(restore.with["restore-keys"]).toBe("tableread-apps-bot-");
    expect(action).toMatchObject({ uses: "acme/tableread@v1", with: { "working-directory": "apps/bot" } });
    expect(action.env.BOT_TOKEN).toContain("secrets.BOT_TOKEN");
  }
  expect(parse(read(root, files[0])).on.push.branches).toEqual(["trunk"]);
  expect(read(root, files[1])).toContain("apps/bot/reports/tableread.xml");
  expect(await validateProject({ cwd, env: {} })).toMatchObject({ scenarios: 4, warnings: [] });
  const linted = await spawnProgram("actionlint", files, { cwd: root }).finished.catch(() => skip("no actionlint"));
  expect(linted).toMatchObject({ code: 0, stdout: "" });
});

test("the workflows pass on every variable that a run reads", async () => {
  const cwd = repository({ ".env": "OPENAI_BASE_URL=http://127.0.0.1:1/v1\n" });
  const { stdout } = await runCli(["init", "--url", `${URL}?api_key=\${AGENT_KEY}`], { cwd });
  expect(stdout).toMatch(/Set AGENT_KEY.*reach the model through OPENAI_BASE_URL/s);
  const { env } = parse(read(cwd, ".github/workflows/tableread.yml")).jobs.scenarios.steps[2];
  expect(Object.keys(env)).toEqual(["OPENAI_API_KEY", "AGENT_KEY", "OPENAI_BASE_URL"]);
});

test("it overwrites nothing, and says what it kept", async () => {
  const cwd = repository({ ".gitignore": "/.env\nbuild", "scenarios/first.yaml": "# mine" });
  const first = await runCli(["init", "--url", URL], { cwd });
  expect(first.stdout).toMatch(/kept +scenarios\/first.yaml/);
  const config = read(cwd, "tableread.yaml");
  rmSync(join(cwd, "scenarios/troll.yaml"));
  const second = await runCli(["init", "--model", "other"], { cwd });
  expect(second.stdout).not.toMatch(/created|extended/);
  expect(second.stdout).toContain("flags about the agent were not used");
  expect(read(cwd, "tableread.yaml")).toBe(config);
  expect(read(cwd, "scenarios/first.yaml")).toBe("# mine");
  expect(read(cwd, ".gitignore")).toBe("/.env\nbuild\n.tableread/\n");
});

test.each([
  [[], "no terminal"],
  [["--type", "htp"], "http"],
  [["--type", "a2a"], "--url is needed"],
  [["--url", "localhost:3000"], "--url must be a URL"],
  [["--url", `${URL}?author=somebody&api_key=sk-123456`], `write api_key=\${AGENT_KEY}`],
  [["--url", URL, "--model", "m"], "--model does not apply to type http"],
  [["--model", "m", "--prompt-file", "lost.md"], "lost.md, which is not a file"],
])("%j is refused, and nothing is written", async (flags, message) => {
  const cwd = makeProject();
  const { code, stderr } = await runCli(["init", ...flags], { cwd });
  expect([code, readdirSync(cwd)]).toEqual([2, []]);
  expect(stderr).toContain(message);
});

onLinux("on a terminal it asks, and asks again after a bad answer", async () => {
  const cwd = repository();
  const answers = {
    "Type of": "http",
    "Its URL": "nope",
    "must be a URL": URL,
    Command: "npm start",
    bearer: "",
    definitions: "",
  };
  const dialogue = Object.entries(answers).map(([prompt, answer]) => [prompt, `${answer}\r`]);
  expect((await typeAtCli("init", dialogue, { cwd })).code).toBe(0);
  const start = { command: "npm start", ready: URL };
  expect(parse(read(cwd, "tableread.yaml")).agents.main).toEqual({ type: "http", url: URL, start });
});

onLinux("Ctrl-C at a question writes nothing", async () => {
  const cwd = makeProject();
  expect((await typeAtCli("init", [["Type of", "\x03"]], { cwd })).code).toBe(130);
  expect(readdirSync(cwd)).toEqual([]);
});
