import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { runCli, spawnCli } from "../../support/cli.ts";
import { asks, deskProject, together } from "../../support/desk-project.ts";
import { serving } from "../../support/hosts.ts";
import { writeFiles } from "../../support/project.ts";
import { startWorkerd } from "../../support/workerd.ts";

const ABC = { "scenarios/a.yaml": together(asks("a"), asks("b"), asks("c")) };
const resultIn = (cwd: string) => JSON.parse(readFileSync(join(cwd, "out.json"), "utf8"));
const ROWS = 'scenario: faq\ndataset: faq.csv\nscript: ["{{q}}"]\nassertions: [{ transcript_contains: open }]\n';

describe("--name with a glob", () => {
  const files = {
    "scenarios/a.yaml": together(
      ...["billing_late", "billing_early", "hours"].map((name) => asks(name)),
      asks("billing_old", "open", "skip: retired\n"),
      asks("billing_slow", "open", "tags: [slow]\n"),
      ROWS,
    ),
    "scenarios/faq.csv": "q\n2*3\n2 or 3\nopen 24/7?\nopen 24/7!\n",
  };
  const suites = { main: { exclude_tags: ["slow"] } };

  test.each([
    [["billing_*"], ["billing_early", "billing_late"]],
    [
      ["billing_*", "billing_old", "billing_slow"],
      ["billing_early", "billing_late", "billing_old", "billing_slow"],
    ],
    [["h???s"], ["hours"]],
    [["faq[open*]"], ["open 24/7!", "open 24/7?"]],
    [["faq[2*3]"], ["2*3"]],
    [["faq[open 24/7?]"], ["open 24/7?"]],
  ])("%j plays %j", async (names, expected) => {
    const { cwd, asked } = await deskProject(files, { suites });
    const { code } = await runCli(["run", ...names.flatMap((name) => ["--name", name])], { cwd });
    expect([code, asked()]).toEqual([0, expected]);
  });

  test.each([
    ["biling_*", 'did you mean "billing_*"?'],
    ["late*", 'did you mean "*late*"?'],
    [`${"*a".repeat(40)}(`, "choose from: billing_late"],
  ])("%s matches nothing, which is an error", async (pattern, hint) => {
    const { cwd, asked } = await deskProject(files);
    const { code, stderr } = await runCli(["run", "--name", "hours", "--name", pattern], { cwd });
    expect([code, asked()]).toEqual([2, []]);
    expect(stderr).toContain(`no scenario's name matches "${pattern}"`);
    expect(stderr).toContain(hint);
  });

  test("that matches only skipped scenarios does not pass", async () => {
    const { cwd, asked } = await deskProject(files);
    expect([(await runCli(["run", "--name", "*_old"], { cwd })).code, asked()]).toEqual([2, []]);
  });
});

describe("--failed", () => {
  /** Runs the command, and gives what it asked the agent with its output. */
  const runner =
    ({ cwd, asked }, env = {}) =>
    async (...args: string[]) => ({ ...(await runCli(["run", ...args], { cwd, env })), asked: asked() });

  test("plays fewer each time, until nothing is left, and that is no pass", async () => {
    const desk = await deskProject(ABC);
    const run = runner(desk);
    expect(await run("--failed")).toMatchObject({ code: 2, stderr: expect.stringContaining("There is no run") });
    desk.broken.add("a").add("b");
    await run();
    desk.broken.delete("a");
    expect(await run("--failed")).toMatchObject({ code: 1, asked: ["a", "b"] });
    desk.broken.clear();
    const fixed = await run("--failed", "--json", "out.json");
    expect(fixed).toMatchObject({
      code: 0,
      asked: ["b"],
      stdout: expect.stringContaining("Only the earlier failures"),
    });
    expect(resultIn(desk.cwd)).toMatchObject({ filtered: true, write_baseline: false });
    const none = await run("--failed", "--json", "out.json");
    expect(none).toMatchObject({ code: 2, asked: [], stderr: expect.stringContaining("no scenario is failing") });
    expect(resultIn(desk.cwd).verdict).not.toBe("passed");
  });

  test("remembers a failure that a narrower run left out", async () => {
    const desk = await deskProject(ABC);
    const run = runner(desk);
    desk.broken.add("a").add("b");
    await run();
    desk.broken.delete("a");
    const narrowed = await run("--failed", "--name", "a");
    expect(narrowed).toMatchObject({ code: 0, asked: ["a"], stderr: expect.stringMatching(/Left out.*: b\n/) });
    expect(await run("--failed")).toMatchObject({ code: 1, asked: ["b"] });
  });

  test("takes flaky and errored scenarios, single rows, and those that the suite leaves out", async () => {
    const files = {
      "scenarios/a.yaml": together(asks("flaky", "open", "trials: 2\n"), asks("errored"), asks("fine"), ROWS),
      "scenarios/slow.yaml": asks("slow", "open", "tags: [slow]\n"),
      "scenarios/faq.csv": "q\nwhen?\nwhen!\n",
      "drafts/new.yaml": asks("draft"),
    };
    const desk = await deskProject(files, { suites: { main: { exclude_tags: ["slow"] } } });
    const run = runner(desk);
    let flips = 0;
    desk.before = (message) =>
      message === "errored"
        ? new Response("", { status: 404 })
        : message === "flaky" && flips++ === 0
          ? { reply: "no" }
          : undefined;
    desk.broken.add("when?").add("slow").add("draft");
    await run();
    await run("--tag", "slow");
    await run("drafts/new.yaml");
    expect((await run("--failed")).asked).toEqual(["draft", "errored", "flaky", "slow", "when?"]);
  });

  test("asks for a dataset by its name if every row failed", async () => {
    const desk = await deskProject({ ...ABC, "scenarios/faq.yaml": ROWS, "scenarios/faq.csv": "q\none\ntwo\n" });
    const run = runner(desk);
    desk.broken.add("one").add("two");
    await run();
    expect((await run("--failed", "--json", "out.json")).asked).toEqual(["one", "two"]);
    expect(resultIn(desk.cwd).selection.names).toEqual(["faq"]);
  });

  test("takes those that a stopped run never reached", async () => {
    const names = [..."abcdefgh"];
    const desk = await deskProject({ "scenarios/a.yaml": together(...names.map((name) => asks(name))) });
    const run = runner(desk);
    desk.broken.add("a");
    expect((await run("--fail-fast", "--fail-on-any", "--parallelism", "1")).asked).not.toContain("h");
    expect((await run("--failed")).asked).toEqual(expect.arrayContaining(["a", "h"]));
  });

  test("follows today's files: a renamed failure is played, and a deleted or skipped one is named", async () => {
    const desk = await deskProject({ ...ABC, "scenarios/d.yaml": asks("d") });
    const run = runner(desk);
    desk.broken.add("a").add("b").add("d");
    await run();
    writeFiles(desk.cwd, {
      "scenarios/a.yaml": together(asks("renamed"), asks("b", "open", "skip: later\n"), asks("c")),
      "scenarios/d.yaml": "# gone\n",
    });
    expect(await run("--failed")).toMatchObject({
      asked: ["renamed"],
      stderr: expect.stringMatching(/Left out.*: a, b, d\n/),
    });
  });

  test("keeps the last run's suite and version, unless others are given", async () => {
    const suites = { first: { scenarios: "scenarios/a.yaml" }, second: { scenarios: "more.yaml" } };
    const versions = { next: { headers: { who: "next" } }, third: { headers: { who: "third" } } };
    const desk = await deskProject({ ...ABC, "more.yaml": together(asks("x"), asks("y")) }, { suites }, { versions });
    const run = runner(desk);
    const lastVersion = () => desk.agent.headers.at(-1)?.who;
    desk.broken.add("a").add("x");
    await run();
    await run("--suite", "second", "--agent-version", "next");
    expect([(await run("--failed")).asked, lastVersion()]).toEqual([["x"], "next"]);
    expect([(await run("--failed", "--agent-version", "third")).asked, lastVersion()]).toEqual([["x"], "third"]);
    expect([(await run("--failed", "--suite", "first")).asked, lastVersion()]).toEqual([["a"], undefined]);
  });

  test("leaves the baseline as it was", async () => {
    const desk = await deskProject(ABC);
    const run = runner(desk, { CI: "true" });
    const baselineOfA = async () => {
      await run("--branch", "pr", "--base", "main", "--json", "out.json");
      return resultIn(desk.cwd).scenarios[0].baseline;
    };
    desk.broken.add("a");
    await run("--branch", "main", "--no-top-up");
    const before = await baselineOfA();
    expect(before.failed).toBeGreaterThan(0);
    desk.broken.clear();
    expect(await run("--failed", "--branch", "main")).toMatchObject({ code: 0, asked: ["a"] });
    expect(await baselineOfA()).toEqual(before);
    expect((await run("--failed", "--write-baseline")).stderr).toContain("--failed writes no baseline");
  });

  test("on a Worker, reads only the runs of the branch that is checked out", async () => {
    const worker = await serving(startWorkerd());
    const desk = await deskProject(ABC);
    execFileSync("git", ["init", "-q", "-b", "mine"], { cwd: desk.cwd });
    const run = runner(desk, { TABLEREAD_API_URL: worker.url, TABLEREAD_API_TOKEN: worker.token });
    desk.broken.add("a");
    await run("--name", "?");
    desk.broken.add("b");
    await run("--branch", "theirs");
    expect((await run("--failed")).asked).toEqual(["a"]);
  });
});

describe("a failure among chosen scenarios", () => {
  /** Starts a run whose extra trials get no answer until `release` is called. */
  async function startHeld(args: string[], env = {}) {
    const desk = await deskProject(ABC);
    const held = Promise.withResolvers<void>();
    desk.broken.add("a");
    desk.before = () => (desk.agent.requests.length > 1 ? held.promise : undefined);
    const cli = spawnCli(["run", ...args], { cwd: desk.cwd, env });
    await vi.waitFor(() => expect(cli.output.stderr).toContain("more, to settle"), 30_000);
    const shown = { ...cli.output };
    held.resolve();
    return { shown, ...(await cli.finished) };
  }

  test("is shown with its exchange before the extra trials, and the gate still decides", async () => {
    const { shown, code } = await startHeld(["--name", "a"]);
    expect(shown.stderr).toMatch(
      /FAIL a: The agent did not say "open".*a\.yaml:3.*caller +a\n.*We are shut\..*more, to settle/s,
    );
    expect([shown.stdout, code]).toEqual(["", 1]);
  });

  test("waits for the report in CI", async () => {
    const { stderr, stdout } = await startHeld(["--name", "a"], { CI: "true" });
    expect([stderr.includes("We are shut"), stdout.includes("We are shut")]).toEqual([false, true]);
  });
});
