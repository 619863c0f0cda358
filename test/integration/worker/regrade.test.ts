import { expect, test } from "vitest";
import { regradeRun } from "../../../client/runs/rerun.ts";
import { apiError, judgeAnswer, startModel } from "../../fakes/model.ts";
import { modelConfig, onBothHosts, serving } from "../../support/hosts.ts";
import { makeProject, writeFiles } from "../../support/project.ts";

const scenario = (name, assertion, says = name) =>
  `scenario: ${name}\nscript: [${says}]\nassertions: [{ ${assertion} }]\n`;
const suite = (...scenarios) => ({ "scenarios/a.yaml": scenarios.join("---\n") });
const statuses = (run) => Object.fromEntries(run.scenarios.map(({ name, status }) => [name, status]));

onBothHosts("a regrade", (host) => {
  async function played(scenarios, { answer = () => "ok", judging = judgeAnswer, ...more } = {}) {
    const agent = await serving(startModel(answer));
    const judge = await serving(startModel((request) => judging(request)));
    const models = { judge: { model: "m", base_url: judge.url } };
    const config = modelConfig(agent.url, { api_key: `\${BOT_KEY}` }, { models });
    const options = { cwd: makeProject({ "tableread.yaml": config, ...scenarios }), env: {}, ...host.connection() };
    const play = (extra) => host.play(options.cwd, { ...options, env: { BOT_KEY: "a-long-key" }, ...extra });
    return { agent, judge, options, play, first: await play(more) };
  }

  test("applies today's checks and judge, with no agent, no extra trials and no baseline update", async () => {
    const before = suite(scenario("a", "transcript_contains: ok"), scenario("b", "transcript_contains: ok"));
    const { agent, judge, options, play, first } = await played(before, { branch: "feature", trials: 2 });
    const calls = agent.requests.length;
    writeFiles(options.cwd, suite(scenario("a", "rubric: Polite."), scenario("b", "transcript_contains: sorry")));
    const run = await regradeRun(options);
    expect(run).toMatchObject({ regrade_of: first.run_id, verdict: "failed", branch: "feature" });
    expect(statuses(run)).toEqual({ a: "passed", b: "failed" });
    expect(run.scenarios[1].trials.map((one) => one.transcript)).toEqual(
      first.scenarios[1].trials.map((one) => one.transcript),
    );
    expect([agent.requests.length, judge.requests.length, Object.keys(run.usage)]).toEqual([calls, 2, ["judge"]]);
    expect((await regradeRun(options)).regrade_of).toBe(first.run_id);
    for (const next of (await play({ branch: "feature", failOnAny: true })).scenarios)
      expect([next.baseline, next.answers]).toEqual([null, undefined]);
  });

  test("does not call a leaked key fixed because it is masked", async () => {
    const both = (other) => suite(scenario("a", "transcript_excludes: long-k"), scenario("b", other));
    const answer = ({ lastUser }) => (lastUser === "a" ? "It is a-long-key" : "ok");
    const { options, first } = await played(both("transcript_contains: sorry"), { answer });
    expect(statuses(first)).toEqual({ a: "failed", b: "failed" });
    writeFiles(options.cwd, both("transcript_contains: ok"));
    const run = await regradeRun(options);
    expect([run.verdict, statuses(run).b]).toEqual(["errored", "passed"]);
    expect(run.scenarios[0].trials[0].error.message).toContain("a secret now reads ***");
  });

  test("drops the doubt about a masked key with the check that failed on it", async () => {
    const checks = suite(scenario("a", "transcript_contains: is, transcript_excludes: long-k"));
    const { options, first } = await played(checks, { answer: () => "It is a-long-key" });
    writeFiles(options.cwd, suite(scenario("a", "transcript_contains: is")));
    expect([statuses(first), statuses(await regradeRun(options))]).toEqual([{ a: "failed" }, { a: "passed" }]);
  });

  test("is not green with a changed script or no transcript", async () => {
    const check = "transcript_contains: ok";
    const { options } = await played(suite(scenario("a", check), scenario("b", check)));
    writeFiles(options.cwd, suite(scenario("a", check), scenario("b", check, "other"), scenario("c", check)));
    const run = await regradeRun(options);
    expect([run.verdict, statuses(run)]).toEqual(["errored", { a: "passed", b: "errored", c: "errored" }]);
    expect(run.scenarios[1].trials[0].error.message).toContain("no longer matches");
    expect(run.scenarios[2].trials[0].error.message).toContain("no transcript");
  });

  test("clears only the judge's errors, and keeps the agent's faults", async () => {
    let judgeWorks = false;
    const check = "transcript_excludes: sorry";
    const { options, first } = await played(
      suite(scenario("judged", "rubric: Polite."), scenario("silent", check), scenario("refused", check)),
      {
        failOnAny: true,
        answer: ({ lastUser }) => ({ judged: "ok", silent: "", refused: apiError(400, "No.") })[lastUser],
        judging: (request) => (judgeWorks ? judgeAnswer(request) : "not JSON"),
      },
    );
    expect(statuses(first)).toEqual({ judged: "errored", silent: "failed", refused: "errored" });
    judgeWorks = true;
    expect(statuses(await regradeRun(options))).toEqual({ judged: "passed", silent: "failed", refused: "errored" });
  });
});
