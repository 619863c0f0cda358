import { join } from "node:path";
import { expect, test } from "vitest";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { startModel } from "../../fakes/model.ts";
import { commit, git } from "../../support/git.ts";
import { httpConfig, manyScenarios, modelConfig, onBothHosts, play, serving } from "../../support/hosts.ts";
import { makeProject, writeFiles } from "../../support/project.ts";

const MAIN = { branch: "main" };
const PULL = { branch: "change", base: "main" };
const brief = ({ change, blocking, baseline, passed_trials, failed_trials }) =>
  `${change}${blocking ? " blocking" : ""}: ${baseline?.passed ?? "-"} then, ${passed_trials}/${passed_trials + failed_trials} now`;

/** A project whose scenario s0 gets the answer that the test last set. */
async function steered(host, scenarios = manyScenarios(2)) {
  const state = { answer: () => "ok" };
  const agent = await serving(
    startHttpAgent(({ message }) => ({
      reply: message === "s0" ? state.answer() : "ok",
      usage: { input_tokens: 3, output_tokens: 4 },
    })),
  );
  const folder = makeProject({ "tableread.yaml": httpConfig(agent.url), "scenarios/a.yaml": scenarios });
  const project = crypto.randomUUID();
  const run = (options, answer = "ok") => {
    state.answer = typeof answer === "function" ? answer : () => answer;
    return host.play(folder, { project, ...options });
  };
  return { folder, run };
}

onBothHosts("baselines", (host) => {
  test("main fills its window, and a pull request is compared with it without writing it", async () => {
    const { run } = await steered(host);
    const main = await run({ ...MAIN, commit: "abc" });
    expect([main.scenarios.map(brief)[0], main.notes[0]]).toEqual([
      "new: - then, 30/30 now",
      expect.stringContaining("58 more trials"),
    ]);

    let asked = 0;
    const flaky = await run(PULL, () => (asked++ === 0 ? "no" : "ok"));
    expect([flaky.verdict, flaky.flaky, ...flaky.scenarios.map(brief)]).toEqual([
      "passed",
      1,
      "same: 30 then, 3/4 now",
      "same: 30 then, 1/1 now",
    ]);
    expect(flaky.baseline).toMatchObject({
      name: "main",
      commit: "abc",
      scenarios: 2,
      tokens: { baseline: 7, here: 7 },
    });

    const broken = await run(PULL, "never");
    expect([broken.verdict, brief(broken.scenarios[0])]).toEqual(["failed", "regressed blocking: 30 then, 0/4 now"]);
    expect(broken.scenarios[0]).toMatchObject({
      baseline_transcript: [{}, { text: "ok" }],
      answers: [{ turn: 1, changed: true }],
      previous_transcript: [{}, { text: "no" }],
    });
    expect(broken.scenarios[1].answers).toEqual([{ turn: 1, changed: false }]);
  });

  test("main breaks, recovers, and a pull request that breaks it again is blocked", async () => {
    const { run } = await steered(host);
    const steps = [
      [MAIN, "ok"],
      [MAIN, "no"],
      [PULL, "no"],
      [MAIN, "ok"],
      [PULL, "no"],
    ];
    const seen = [];
    for (const [place, answer] of steps) seen.push(brief((await run(place, answer)).scenarios[0]));
    expect(seen.slice(1)).toEqual([
      "regressed blocking: 30 then, 0/30 now",
      "known_failure: 0 then, 0/1 now",
      "fixed: 0 then, 30/30 now",
      "regressed blocking: 30 then, 0/4 now",
    ]);
  });

  test("an outage on main fails its run and leaves the baseline as it was", async () => {
    let answer = () => ({ reply: "ok" });
    const agent = await serving(startHttpAgent(() => answer()));
    const files = { "tableread.yaml": httpConfig(agent.url), "scenarios/a.yaml": manyScenarios(2) };
    const [folder, project] = [makeProject(files), crypto.randomUUID()];
    await host.play(folder, { project, ...MAIN });
    answer = () => new Response("down", { status: 500 });
    const down = await host.play(folder, { project, ...MAIN });
    expect([down.verdict, down.notes]).toEqual(["failed", [expect.stringContaining("wrote no baseline")]]);
    answer = () => ({ reply: "no" });
    const broken = await host.play(folder, { project, ...PULL });
    expect(brief(broken.scenarios[0])).toBe("regressed blocking: 30 then, 0/4 now");
  });

  test.each([
    ["a full baseline", 1, "regressed blocking: 30 then, 0/4 now"],
    ["no baseline", 0, "new blocking: - then, 0/4 now"],
  ])("an outage in one scenario with %s makes no known failure", async (_, healthyRuns, wanted) => {
    let answer = () => ({ reply: "ok" });
    const agent = await serving(startHttpAgent(({ message }) => (message === "s0" ? answer() : { reply: "ok" })));
    const files = { "tableread.yaml": httpConfig(agent.url), "scenarios/a.yaml": manyScenarios(3) };
    const [folder, project] = [makeProject(files), crypto.randomUUID()];
    if (healthyRuns) await host.play(folder, { project, ...MAIN });
    answer = () => new Response("down", { status: 500 });
    const down = await host.play(folder, { project, ...MAIN });
    expect([down.verdict, down.scenarios[0].trials.length]).toEqual(["failed", 4]);
    expect(down.notes).toContainEqual(expect.stringContaining("left their baselines as they were"));
    answer = () => ({ reply: "no" });
    const broken = await host.play(folder, { project, ...PULL });
    expect(broken.scenarios.map(brief).slice(0, 2)).toEqual([wanted, "same: 30 then, 1/1 now"]);
  });

  test("a live version that is down makes no known failure, and the run says so once", async () => {
    const agent = await serving(startHttpAgent(() => ({ reply: "no" })));
    const live = await serving(startHttpAgent(() => new Response("down", { status: 500 })));
    const config = httpConfig(agent.url, { versions: { live: { url: live.url } } });
    const files = { "tableread.yaml": config, "scenarios/a.yaml": manyScenarios(1) };
    expect(await host.play(files, { baseline: "live" })).toMatchObject({
      verdict: "failed",
      notes: [expect.stringMatching(/baseline could not be played.* 500/)],
      scenarios: [{ rule: "floor", baseline: { passed: 0, failed: 0, errored: 4 } }],
    });
    await expect(host.play(files, { baseline: "live", version: "live" })).rejects.toThrow("is the version under test");
  });

  test.each([
    ["model", { model: "cheap" }],
    ["options", { options: { temperature: 2 } }],
  ])("git:REF plays that commit's %s", async (_, change) => {
    const model = await serving(startModel(({ body }) => (body.model === "m" && !body.temperature ? "ok" : "no")));
    const folder = makeProject();
    commit(folder, { "tableread.yaml": modelConfig(model.url), "scenarios/a.yaml": manyScenarios(1) });
    writeFiles(folder, { "tableread.yaml": modelConfig(model.url, change) });
    const result = await host.play(folder, { baseline: "git:main" });
    expect([result.verdict, result.scenarios[0].change]).toEqual(["failed", "regressed"]);
  });

  test("a baseline outlives new tags and moved lines, and not a new assertion", async () => {
    const { run, folder } = await steered(host);
    await run({ ...MAIN, failOnAny: true });
    const edited = manyScenarios(2, "tags: [x]\ndescription: Moved.\n").replace("contains: ok", "contains: o");
    writeFiles(folder, { "scenarios/a.yaml": `# A comment\n${edited}` });
    expect((await run(PULL)).scenarios.map((scenario) => scenario.change)).toEqual(["new", "same"]);
  });

  test("fail-fast waits for a failure to be settled, and no longer", async () => {
    const { run } = await steered(host, manyScenarios(8));
    const result = await run({ failFast: true, parallelism: 1 }, "no");
    expect([result.verdict, result.skipped, brief(result.scenarios[0])]).toEqual([
      "failed",
      7,
      "new blocking: - then, 0/4 now",
    ]);
  });

  test("a live version tells this change's fault from one that was there before", async () => {
    const model = await serving(
      startModel(({ system, lastUser }) =>
        lastUser === "s1" || (lastUser === "s0" && system === "New.") ? "no" : "ok",
      ),
    );
    const config = modelConfig(model.url, { prompt: "New.", versions: { live: { prompt: "Old." } } });
    const result = await host.play(
      { "tableread.yaml": config, "scenarios/a.yaml": manyScenarios(3) },
      { baseline: "live" },
    );
    expect(result.scenarios.map(({ change, blocking }) => `${change} ${blocking}`)).toEqual([
      "regressed true",
      "known_failure false",
      "new false",
    ]);
    expect(result.scenarios[0].baseline_transcript[1].text).toBe("ok");
    expect(model.requests.filter(({ system, lastUser }) => system === "Old." && lastUser === "s2")).toEqual([]);
  });

  test("git:REF takes the prompt from a commit that a shallow clone must fetch", async () => {
    const model = await serving(startModel(({ system }) => (system === "Old." ? "ok" : "no")));
    const origin = makeProject({ "scenarios/a.yaml": manyScenarios(1) });
    commit(origin, {
      "tableread.yaml": modelConfig(model.url, { prompt: undefined, prompt_file: "old.md" }),
      "old.md": "Old.",
    });
    git(origin, "switch", "--create", "change");
    commit(origin, { "tableread.yaml": modelConfig(model.url, { prompt: "New." }), "old.md": "Gone." });
    const parent = makeProject();
    git(parent, "clone", "--depth=1", `file://${origin}`, "clone");
    for (const baseline of ["git:main", "git:HEAD~1"]) {
      const result = await host.play(join(parent, "clone"), { baseline });
      expect(result).toMatchObject({
        verdict: "failed",
        baseline: { name: baseline, live: true },
        scenarios: [{ change: "regressed" }],
      });
    }
    await expect(host.play(join(parent, "clone"), { baseline: "git:--help" })).rejects.toThrow("knows no commit");
  });
});

test("git:REF is refused for a service, whose old code it cannot play", async () => {
  const folder = makeProject();
  commit(folder, { "tableread.yaml": httpConfig("http://127.0.0.1:1"), "scenarios/a.yaml": manyScenarios(1) });
  await expect(play(folder, { baseline: "git:main" })).rejects.toThrow("is a service");
});

test("a dirty checkout writes no baseline, and a stray report does not make it dirty", async () => {
  const { run, folder } = await steered({ play });
  commit(folder);
  writeFiles(folder, { "scenarios/b.yaml": manyScenarios(1).replace("scenario: s0", "scenario: extra") });
  expect(await run({})).toMatchObject({ branch: "main", dirty: true, scenarios: [{ passed_trials: 1 }, {}, {}] });
  expect((await run(PULL)).baseline.scenarios).toBe(0);
  commit(folder);
  writeFiles(folder, { "report.json": "{}" });
  await run({ failOnAny: true });
  expect((await run(PULL)).baseline.scenarios).toBe(3);
});
