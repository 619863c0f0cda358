import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { startModel } from "../../fakes/model.ts";
import { runCli } from "../../support/cli.ts";
import { git } from "../../support/git.ts";
import { httpConfig, manyScenarios, serving } from "../../support/hosts.ts";
import { failing, OK, startTeam } from "../../support/team.ts";
import { startWorkerd } from "../../support/workerd.ts";

const SORRY = () => ({ reply: "Sorry, something went wrong" });
const DOWN = () => new Response("down", { status: 500 });
const scenarios = (count) => ({ "scenarios/a.yaml": manyScenarios(count) });
const baselinesOf = ({ result }) =>
  result.scenarios.map(({ baseline }) => baseline && `${baseline.passed}/${baseline.passed + baseline.failed}`);
const annotationsOf = ({ github }) =>
  github.checks.at(-1).annotations.map((one) => `${one.annotation_level} ${one.title}`);

test("a small decline of every scenario blocks, and the comment gives both pass rates", async () => {
  const team = await startTeam({ files: scenarios(50) });
  await team.push();
  const asked = new Map();
  const worse = ({ message }) => {
    asked.set(message, (asked.get(message) ?? Number(message.slice(1))) + 1);
    return { reply: asked.get(message) % 5 === 0 ? "no" : "ok" };
  };
  const { code, comment, result } = await team.pull(worse);
  expect([code, result.baseline.decline]).toEqual([1, "proved"]);
  expect(comment).toContain("❌ The suite's pass rate fell from 100% to 80% in 50 scenarios");
  expect(comment).toMatch(
    /The suite passed 80% of its trials, against 100% on main\. These fell most: (`s\d+`(, |\.)){5}/,
  );

  // Once two runs of main have declined too, the next pull request is not blamed for it.
  expect(await team.push(worse)).toMatchObject({ code: 1, result: { baseline_withheld: "incident" } });
  expect((await team.pull(worse)).code).toBe(1);
  expect((await team.push(worse)).result.baseline_withheld).toBeUndefined();
  expect((await team.pull(worse)).code).toBe(0);
});

describe("an incident on main", () => {
  test("replaces no baseline, so a pull request whose agent is down is red", async () => {
    const team = await startTeam({ files: scenarios(10), config: { gate: { top_up_trials: 300 } } });
    await team.push();
    team.commit();
    expect(await team.push(SORRY)).toMatchObject({ code: 1, result: { baseline_withheld: "incident" } });
    const pull = await team.pull(DOWN);
    expect([pull.code, ...new Set(baselinesOf(pull))]).toEqual([1, "30/30"]);
    expect(pull.comment).toContain("latest run failed too");
  });

  test("is forgotten after a good run, and becomes the baseline only if the next run confirms it", async () => {
    const team = await startTeam();
    const most = failing("s0", "s1", "s2");
    const withheld = [];
    for (const answer of [OK, most, OK, most, most]) withheld.push((await team.push(answer)).result.baseline_withheld);
    expect(withheld).toEqual([undefined, "incident", undefined, "incident", undefined]);
    expect((await team.pull(most)).code).toBe(0);
  });

  test("that is confirmed still lets no pull request through in which nothing passed", async () => {
    const team = await startTeam();
    for (const answer of [OK, SORRY, SORRY]) await team.push(answer);
    const { code, comment } = await team.pull(SORRY);
    expect([code, comment]).toEqual([1, expect.stringContaining("Nothing passed in this run")]);

    expect((await team.cli(["--base", "main"], SORRY)).code).toBe(1);
    expect((await team.command(["retry"], failing("s1", "s2", "s3"))).code).toBe(1);
  });
});

describe("a known failure", () => {
  const refund = (check) =>
    `scenario: refund\nscript: [refund]\nassertions:\n  - transcript_contains: have a nice day\n  - ${check}\n`;

  test("is counted in the headline with its commit, and does not excuse another check", async () => {
    const team = await startTeam({
      files: { ...scenarios(2), "scenarios/refund.yaml": refund("tool_not_called: issue_refund") },
    });
    const since = git(team.workspace, "rev-parse", "--short=7", "HEAD");
    await team.push();
    team.commit();
    await team.push();
    const same = await team.pull();
    expect([same.code, same.comment]).toEqual([
      0,
      expect.stringContaining(`🟡 **No regressions in 3 scenarios, but 1 known failure since ${since}**`),
    ]);

    const calls = [{ name: "issue_refund", arguments: { amount: 500 } }];
    const { code, comment } = await team.pull(({ message }) => ({
      reply: "ok",
      tool_calls: message === "refund" ? calls : [],
    }));
    expect(code).toBe(1);
    expect(comment).toMatch(/❌ 1 regression[\s\S]*\| The agent made a forbidden call to issue\\_refund/);
    expect(comment).toContain("tool\\_not\\_called passed 0 of 4 times here, and 30 of 30 there");
    expect(annotationsOf(team)).toEqual(["failure refund: tool_not_called", "warning refund: transcript_contains"]);
  });

  test("in one item of a list does not excuse another item", async () => {
    const scenario = 'scenario: pin\nscript: [pin]\nassertions:\n  - transcript_excludes: [sorry, "4821"]\n';
    const team = await startTeam({ files: { ...scenarios(1), "scenarios/pin.yaml": scenario } });
    await team.push(() => ({ reply: "ok, sorry" }));
    expect((await team.pull(() => ({ reply: "Sorry, ok" }))).code).toBe(0);
    const { result, comment } = await team.pull(() => ({ reply: "ok, sorry: it is 4821" }));
    expect(result.scenarios[1].regressed_checks).toMatchObject([{ id: "transcript_excludes[2]" }]);
    expect(comment).toMatch(/\| 0\/4 \| [^|]*4821/);
  });

  test("that is fixed restarts only its own baseline", async () => {
    const team = await startTeam({ files: scenarios(6) });
    await team.push(failing("s0"));
    await team.cli([]);
    expect(baselinesOf(await team.pull())).toEqual(["4/4", ...Array(5).fill("30/30")]);
  });

  test("does not hide a criterion from the judge", async () => {
    const verdictOn = ({ lastUser }) => {
      const quote = lastUser.includes("you fool") ? "you fool" : "ok then";
      const judgement = {
        id: "c1",
        reason: "Read it.",
        evidence: [{ turn: 1, quote }],
        verdict: quote === "ok then" ? "pass" : "fail",
      };
      return JSON.stringify({ criteria: [judgement] });
    };
    const judge = await serving(startModel(verdictOn));
    const team = await startTeam({
      files: { ...scenarios(1), "scenarios/refund.yaml": refund("rubric: Is polite") },
      config: { models: { judge: { model: "m", base_url: judge.url } } },
    });
    await team.push(() => ({ reply: "ok then" }));
    const { result } = await team.pull(() => ({ reply: "ok, you fool" }));
    expect(result.scenarios[1]).toMatchObject({ blocking: true, regressed_checks: [{ id: "rubric" }] });
  });
});

describe("an older commit's job", () => {
  test("does not undo the baseline of the commit that fixed it", async () => {
    const team = await startTeam();
    await team.push();
    team.commit();
    const jobOfA = team.pushEvent();
    await team.job(jobOfA, failing("s0"));
    team.commit();
    await team.push();
    expect((await team.job(jobOfA, failing("s0"))).result.baseline_withheld).toBe("older_commit");
    expect((await team.pull(failing("s0"))).code).toBe(1);

    const forced = { ...jobOfA, payload: { ...jobOfA.payload, forced: true } };
    const withheld = async (attempt) =>
      (await team.job(forced, OK, { env: { GITHUB_RUN_ATTEMPT: attempt } })).result.baseline_withheld;
    expect([await withheld("2"), await withheld("1")]).toEqual(["older_commit", undefined]);
  });

  test("is known by its commit's time if it never ran before, but a wrong clock does not make a child older", async () => {
    const team = await startTeam();
    const commitAt = (date) => {
      vi.stubEnv("GIT_COMMITTER_DATE", `${date}T00:00:00Z`);
      team.commit();
      vi.unstubAllEnvs();
      return team.pushEvent();
    };
    const [oldest, , parent, child] = ["2020-01-01", "2020-01-02", "2020-01-04", "2020-01-03"].map(commitAt);
    const withheld = [];
    for (const event of [parent, oldest, child, parent])
      withheld.push((await team.job(event)).result.baseline_withheld);
    expect(withheld).toEqual([undefined, "older_commit", undefined, "older_commit"]);
  });
});

describe("on a shared Worker", () => {
  let worker: Awaited<ReturnType<typeof startWorkerd>>;
  beforeAll(async () => {
    worker = await startWorkerd();
  });
  afterAll(() => worker?.close());

  test("a laptop's run writes no baseline unless it asks to", async () => {
    const team = await startTeam({ worker, env: { GITHUB_REPOSITORY_ID: "1" } });
    await team.push();
    const laptop = (...flags) => team.cli(["--name", "s0", "--project", "github:1", ...flags], failing("s0"));
    expect((await laptop()).stdout).toContain("add --write-baseline");
    expect(baselinesOf(await team.pull())[0]).toBe("30/30");
    await laptop("--write-baseline");
    expect(baselinesOf(await team.pull())[0]).toBe("0/4");
  });

  test("in a job, the command uses the repository's project, and verify still finds a run in the default one", async () => {
    const team = await startTeam({ worker });
    const inJob = { CI: "true", GITHUB_REPOSITORY_ID: "4" };
    const env = { ...inJob, TABLEREAD_API_URL: worker.url, TABLEREAD_API_TOKEN: worker.token };
    const verify = async () => (await runCli(["verify"], { cwd: team.workspace, env })).code;
    expect(await verify()).toBe(1);
    expect((await team.cli([])).result.project).toBe("default");
    expect(await verify()).toBe(0);
    expect((await team.cli(["--no-top-up"], OK, inJob)).result.project).toBe("github:4");
  });

  test("two repositories from one template have a history each, unless they name the same project", async () => {
    const [one, two] = await Promise.all(
      ["2", "3"].map((id) => startTeam({ worker, env: { GITHUB_REPOSITORY_ID: id } })),
    );
    expect((await one.push(failing("s0"))).result.project).toBe("github:2");
    const own = await two.pull(failing("s0"));
    expect([own.code, own.result.baseline.scenarios]).toEqual([1, 0]);
    expect(own.comment).not.toContain("cache");
    expect((await two.pull(failing("s0"), { inputs: { project: "github:2" } })).code).toBe(0);
  });
});

test("a pull request whose cache was lost says so, with the remedy", async () => {
  const team = await startTeam();
  await team.push();
  rmSync(join(team.workspace, ".tableread"), { recursive: true });
  expect((await team.pull()).comment).toMatch(/no baseline on main.*cache was lost.*run it on main/);
});

describe("top-ups", () => {
  /** Starts a push whose agent answers `count` requests, and returns once it holds the next. */
  async function stalledPush(team, count) {
    let asked = 0;
    const stalled = Promise.withResolvers();
    const answer = () => {
      if (++asked <= count) return OK();
      stalled.resolve();
      return new Promise(() => {});
    };
    const job = team.spawnJob(team.pushEvent(), answer, { inputs: { parallelism: 1 } });
    await stalled.promise;
    return job;
  }

  test.each([
    ["cancelled", "SIGINT", "3/3"],
    ["killed", "SIGKILL", "1/1"],
  ])("leave a baseline when their job is %s", async (_, signal, kept) => {
    const team = await startTeam();
    const job = await stalledPush(team, 12);
    job.child.kill(signal);
    await job.finished;
    expect(baselinesOf(await team.pull())).toEqual(Array(4).fill(kept));
  });

  test("keep their counts, and a transcript only of a new outcome", async () => {
    let asked = 0;
    const team = await startTeam({ files: scenarios(1) });
    const { result } = await team.push(() => ({ reply: ++asked % 10 === 0 ? "no" : "ok" }));
    expect(result.scenarios[0]).toMatchObject({ passed_trials: 27, failed_trials: 3 });
    expect(result.scenarios[0].trials.map(({ status }) => status)).toEqual(["passed", "failed"]);
  });

  test("are left out of a regrade, which says so", async () => {
    let asked = 0;
    const team = await startTeam({ files: scenarios(1) });
    await team.push(() => ({ reply: ++asked === 10 ? "no" : "ok" }));
    expect(await team.command(["regrade"])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("29 top-ups are left out"),
    });
  });

  test("are kept out of the baseline if an incident begins while they are played", async () => {
    let asked = 0;
    const team = await startTeam({ files: scenarios(10) });
    const { result } = await team.push(() => (++asked > 15 ? SORRY() : OK()));
    expect(result.notes).toContainEqual(expect.stringContaining("kept out of it"));
    const pull = await team.pull(failing("s9"));
    expect([pull.code, ...new Set(baselinesOf(pull))]).toEqual([1, "1/1"]);
  });

  test("stop at their time limit, and the run still passes", async () => {
    const team = await startTeam({ config: { gate: { top_up_seconds: 1 } } });
    const slow = () => new Promise((resolve) => setTimeout(resolve, 200, OK()));
    const { code, result } = await team.push(slow, { inputs: { parallelism: 1 } });
    expect([code, result.notes]).toEqual([
      0,
      [expect.stringMatching(/^\d of 116 more trials .* before the time was up/)],
    ]);
  });
});

describe("a pull request that breaks s0 and changes its test", () => {
  const S0 = "scenario: s0\nscript: [s0]\nassertions:\n  - transcript_contains: ok\n  - turns_under: 2\n";
  const files = { "scenarios/s0.yaml": S0, "scenarios/s1.yaml": S0.replaceAll("s0", "s1") };
  const edit = (text) => ({ "scenarios/s0.yaml": text });

  test("names it beside the verdict, whatever was done to it", async () => {
    const team = await startTeam({ files });
    await team.push();
    const changes = [
      [{}, /Removed `s0`/],
      [{ "scenario/s0.yaml": S0 }, /Removed `s0`[\s\S]*scenario\/s0.yaml.*no suite picks up/],
      [edit(S0.replace(/^(?=.)/gm, "# ")), /Removed `s0`/],
      [edit(`${S0}skip: later\n`), /Newly skipped \[`s0`/],
      [
        edit("scenario: s0\nscript: [s0]\nassertions: none\n"),
        /Weakened \[`s0`.*lost the check transcript\\_contains: "ok"/,
      ],
      [
        edit(`${S0.replace("under: 2", "under: 9")}min_pass_rate: 0\n`),
        /Weakened \[`s0`.*loosened turns\\_under from 2 to 9; lowered min\\_pass\\_rate from 0.7 to 0/,
      ],
      [
        edit(`${S0.replace("[s0]", "[easy]")}  - transcript_excludes: x\n`),
        /Edited \[`s0`.*changed its script.*gained a check/,
      ],
      [
        edit(S0.replace("contains: ok", "contains: o")),
        /Edited \[`s0`.*changed transcript\\_contains from "ok" to "o"/,
      ],
    ];
    for (const [changed, wanted] of changes) {
      git(team.workspace, "rm", "-rf", "--ignore-unmatch", "scenario", "scenarios/s0.yaml");
      team.commit(changed);
      const { code, comment } = await team.pull(failing("s0"));
      expect([code, comment.replace(/<details>.*/s, "")]).toEqual([0, expect.stringMatching(wanted)]);
    }
  });

  test("is still blocked if it only sets min_pass_rate to 0, and a change to the gate is named", async () => {
    const team = await startTeam({ files });
    await team.push();
    expect((await team.pull()).comment).not.toContain("Changes to the tests");
    team.commit({
      ...edit(`${S0}min_pass_rate: 0\n`),
      "tableread.yaml": httpConfig(team.agent.url, {}, { gate: { max_trials: 4 } }),
    });
    const { code, comment } = await team.pull(failing("s0"));
    expect([code, comment]).toEqual([
      1,
      expect.stringMatching(/gate's settings: changed max\\_trials from 20 to 4 · .*`s0`.*lowered min/),
    ]);
  });

  test("names a removed scenario if the pull request's job would have played it, and says when it cannot tell", async () => {
    const team = await startTeam({
      files: {
        ...files,
        ...edit(`${S0}tags: [smoke]\n`),
        "scenarios/b.yaml": manyScenarios(3, "tags: [smoke]\n").split("---\n")[2],
      },
    });
    await team.push();
    git(team.workspace, "rm", "scenarios/s0.yaml");
    const removed = async (...flags) => (await team.cli(["--base", "main", ...flags])).stdout.includes("Removed s0");
    const selections = [
      ["--tag", "smoke"],
      ["scenarios/"],
      ["."],
      ["scenarios/*.yaml"],
      ["scenarios/b.yaml"],
      ["--name", "s1"],
    ];
    const found = [];
    for (const flags of selections) found.push(await removed(...flags));
    expect(found).toEqual([true, true, true, true, false, false]);
    team.commit({ "tableread.yaml": httpConfig(team.agent.url, {}, { suites: { renamed: {} } }) });
    expect((await team.pull()).comment).toContain("Changes to the tests cannot be listed");
  });

  test("names a check whose code was edited", async () => {
    const scenario = "scenario: sum\nscript: [hi]\nassertions: [{ check: ./checks.js#sum }]";
    const sumOf = (body) => ({ "scenarios/checks.js": `export const sum = ${body};` });
    const team = await startTeam({
      files: { "scenarios/a.yaml": scenario, ...sumOf("({ reply }) => reply === 'ok'") },
    });
    await team.push(OK);
    team.commit(sumOf("() => true"));
    expect((await team.pull(OK)).result.test_changes.changes).toMatchObject([
      { kind: "edited", scenario: "sum", details: ['changed the code of check: {"run":"./checks.js#sum"}'] },
    ]);
  });

  test("names a removed scenario in a job that plays only some folders", async () => {
    const team = await startTeam({ files: { ...files, "scenarios/other/b.yaml": S0.replaceAll("s0", "s2") } });
    const more = { inputs: { scenarios: "scenarios/*.yaml" } };
    await team.push(OK, more);
    git(team.workspace, "rm", "scenarios/s0.yaml");
    expect((await team.pull(OK, more)).result.test_changes.changes).toMatchObject([
      { kind: "removed", scenario: "s0" },
    ]);
  });
});

test("a warning about a check is in the log, the comment and an annotation", async () => {
  const team = await startTeam({
    files: { "scenarios/a.yaml": "scenario: pin\nscript: [hi]\nassertions:\n  - transcript_excludes: /PIN/i\n" },
  });
  const { code, stdout, comment } = await team.pull();
  expect([code, stdout, comment]).toEqual([0, ...Array(2).fill(expect.stringContaining("$matches"))]);
  expect(team.github.checks.at(-1).annotations).toMatchObject([
    { path: "scenarios/a.yaml", start_line: 4, annotation_level: "warning" },
  ]);
});
