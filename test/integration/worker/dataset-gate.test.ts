import { expect, it } from "vitest";
import { retryRun } from "../../../client/runs/rerun.ts";
import { verifyAgent } from "../../../client/runs/verify.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { judgeAnswer, judgeCase, startModel } from "../../fakes/model.ts";
import { commit } from "../../support/git.ts";
import { httpConfig, onBothHosts, play as playEmbedded, serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";

const sheet = (size) => `question,expected\n${Array.from({ length: size }, (_, n) => `${n},ok\n`).join("")}`;
const faq = (more) =>
  `scenario: faq\ndataset: rows.csv\nscript: ["{{question}}"]\nassertions: [{ transcript_contains: "{{expected}}" }]\n${more}\n`;
const wrongUnder = (count) => (row) => (row < count ? "no" : "ok");
const blockingOf = ({ scenarios }) => scenarios.filter(({ blocking }) => blocking).map(({ row }) => row.label);
const MAIN = { branch: "main", topUp: false };
const PULL = { branch: "change", base: "main" };

onBothHosts("a dataset", (host) => {
  /** A sheet of ten rows. An `answer` gets the row's number, and how often that row was asked before in the run. */
  async function startSheet(more = "min_dataset_pass_rate: 0.8") {
    const state = { answer: undefined, asked: [] };
    const agent = await serving(
      startHttpAgent(({ message }) => {
        const reply = state.answer(Number(message), state.asked.filter((earlier) => earlier === message).length);
        state.asked.push(message);
        return typeof reply === "string" ? { reply } : reply;
      }),
    );
    const cwd = makeProject();
    commit(cwd, {
      "tableread.yaml": httpConfig(agent.url),
      "scenarios/faq.yaml": faq(more),
      "scenarios/rows.csv": sheet(10),
    });
    const options = { cwd, env: { CI: "true" }, ...host.connection() };
    const play = (answer, flags = {}) => {
      Object.assign(state, { answer, asked: [] });
      return host.play(cwd, { ...options, ...MAIN, ...flags });
    };
    return { agent, state, options, play, commit: (files) => commit(cwd, files) };
  }

  it("passes as a whole at its rate, with no extra trials, and clears a deploy", async () => {
    const { play, agent, options } = await startSheet();
    const result = await play(wrongUnder(2));
    expect(result).toMatchObject({ verdict: "passed", failed: 2, blocking: 0 });
    expect(result.datasets).toEqual([
      { name: "faq", status: "met", rows: 10, trials: 1, pass_rate: 0.8, min_pass_rate: 0.8 },
    ]);
    expect(result.failures.map(({ row }) => `${row.file}:${row.line}`)).toEqual([
      "scenarios/rows.csv:2",
      "scenarios/rows.csv:3",
    ]);
    expect(agent.requests).toHaveLength(10);
    expect(agent.requests.flatMap(({ variables }) => Object.keys(variables))).not.toContain("expected");
    expect(await verifyAgent(options)).toMatchObject({ verified: true, has_dataset_rate: true });
  });

  it("blocks under its rate, and stays blocked after a retry", async () => {
    const { play, state, options } = await startSheet();
    const result = await play(wrongUnder(3));
    expect(blockingOf(result)).toEqual(["0", "1", "2"]);
    expect(result.scenarios[0].blocked_by).toBe("dataset");
    expect(state.asked).toHaveLength(7 + 3 * 4);
    expect((await verifyAgent(options)).reasons).toEqual([
      "faq has a pass rate of 0.7, under its min_dataset_pass_rate of 0.8.",
    ]);
    state.answer = () => "ok";
    expect(await retryRun({ ...options, all: true }, result.run_id)).toMatchObject({ verdict: "failed" });
  });

  it("plays every row again if it may have missed by chance", async () => {
    const { play } = await startSheet();
    const unlucky = await play((row, before) => (row < 3 && before === 0 ? "no" : "ok"));
    expect(unlucky).toMatchObject({ verdict: "passed", datasets: [{ trials: 2, pass_rate: 0.85 }] });
  });

  it("is not passed by rows that each pass most of the time", async () => {
    const { play } = await startSheet();
    const result = await play((row, before) => ((row + before) % 4 === 0 ? "no" : "ok"));
    expect(result).toMatchObject({ verdict: "failed", datasets: [{ status: "missed", trials: 4, pass_rate: 0.75 }] });
  });

  it("counts no errored row as passed", async () => {
    const { play, commit } = await startSheet();
    commit({
      "scenarios/faq.yaml": faq("min_dataset_pass_rate: 0.8").replace('}" }]', '}", tool_not_called: refund }]'),
    });
    // An answer that reports no tool calls cannot be checked.
    const result = await play((row) => (row === 2 ? "ok" : { reply: wrongUnder(2)(row), tool_calls: [] }));
    expect(result).toMatchObject({ verdict: "errored", datasets: [{ status: "undecided", pass_rate: 0.7 }] });
  });

  it("lets a row block by itself without a rate, when chosen alone, when critical and with fail-on-any", async () => {
    const { play, commit } = await startSheet();
    expect(blockingOf(await play(wrongUnder(1), { failOnAny: true }))).toEqual(["0"]);
    const some = await play(wrongUnder(1), { names: [0, 1, 2, 3, 4, 5].map((row) => `faq[${row}]`) });
    expect([blockingOf(some), some.datasets]).toEqual([["0"], undefined]);
    for (const more of ["", "min_dataset_pass_rate: 0.8\ncritical: true"]) {
      commit({ "scenarios/faq.yaml": faq(more) });
      expect(blockingOf(await play(wrongUnder(1)))).toEqual(["0"]);
    }
  });

  it("stops a fail-fast run only once the rate is out of reach", async () => {
    const { play, state } = await startSheet();
    const flags = { failFast: true, parallelism: 1 };
    expect(await play(wrongUnder(2), flags)).toMatchObject({ verdict: "passed", stopped: null });
    expect(await play(wrongUnder(3), flags)).toMatchObject({ verdict: "failed", stopped: { reason: "fail_fast" } });
    expect(state.asked).not.toContain("9");
  });

  it("names a pull request's regressed rows, and blocks only under the rate", async () => {
    const { play } = await startSheet("min_dataset_pass_rate: 0.8\ntrials: 4");
    await play(wrongUnder(0));
    const tolerated = await play(wrongUnder(1), PULL);
    expect(tolerated.verdict).toBe("passed");
    expect(tolerated.scenarios[0]).toMatchObject({ change: "regressed", blocking: false });
    expect(blockingOf(await play(wrongUnder(3), PULL))).toEqual(["0", "1", "2"]);
  });

  it("that misses its rate on the base branch too blocks only for rows that got worse", async () => {
    const { play } = await startSheet();
    await play(wrongUnder(3));
    expect(await play(wrongUnder(3), PULL)).toMatchObject({
      verdict: "passed",
      datasets: [{ status: "known_failure" }],
    });
    expect(blockingOf(await play(wrongUnder(4), PULL))).toEqual(["3"]);
  });

  it("keeps baselines when rows move, and lists removed rows and a lower rate as weaker tests", async () => {
    const { play, commit } = await startSheet();
    await play(wrongUnder(0));
    commit({
      "scenarios/faq.yaml": faq("min_dataset_pass_rate: 0.5"),
      "scenarios/rows.csv": "question,expected\n42,ok\n9,ok\n8,o\n7,ok\n",
    });
    const result = await play(wrongUnder(0), PULL);
    expect(result.scenarios.map(({ change }) => change)).toEqual(["new", "same", "new", "same"]);
    expect(result.test_changes.changes).toMatchObject([
      { scenario: "faq", weakens: true, details: ["lowered min_dataset_pass_rate from 0.8 to 0.5"] },
      { scenario: "faq", kind: "removed", weakens: true, details: ["7 of its 10 rows, such as faq[0]"] },
      { scenario: "faq[8]", kind: "edited", file: "scenarios/rows.csv", line: 4 },
    ]);
  });

  it("has the judge compare each answer with its row's", async () => {
    const agrees = (criterion, transcript) =>
      criterion.includes("30 days") === JSON.stringify(transcript).includes("a month");
    const judge = await serving(startModel((request) => judgeAnswer(request, agrees)));
    const agent = await serving(startHttpAgent(() => ({ reply: "Within a month." })));
    const result = await host.play({
      "tableread.yaml": httpConfig(agent.url, {}, { models: { judge: { model: "m", base_url: judge.url } } }),
      "scenarios/faq.yaml":
        'scenario: faq\ndataset: rows.csv\ncritical: true\nscript: [{ caller: "{{Question}}", reference: "{{Good answer}}" }]\n',
      "scenarios/rows.csv": "Question;Good answer\r\nReturns?;30 days\r\nRefunds?;A week\r\n",
    });
    expect(result.failures).toMatchObject([
      { scenario: "faq[Refunds?]", expected: expect.stringContaining('contradicted: "A week"') },
    ]);
    expect(judge.requests.map((request) => judgeCase(request).criteria.length)).toEqual([1, 1]);
    expect(JSON.stringify(agent.requests)).not.toContain("A week");
  });
});

it.each([
  ["rows.csv", { order: "1042", zip: "90210" }, "errored"],
  ["rows.csv", { order: 1042, zip: "90210" }, "failed"],
  ["{ file: rows.csv, text_columns: [order] }", { order: 1042, zip: "90210" }, "errored"],
  ["rows.csv", { order: "1043", zip: "90210" }, "passed"],
  ["{ file: rows.csv, text_columns: [order] }", { order: "1042", zip: "90210" }, "failed"],
])("with the dataset %s, forbidding a numeric id of the call %j has %s", async (dataset, args, status) => {
  const agent = await serving(
    startHttpAgent(() => ({ reply: "ok", tool_calls: [{ name: "refund", arguments: args }] })),
  );
  const { scenarios } = await playEmbedded({
    "tableread.yaml": httpConfig(agent.url),
    "scenarios/rows.csv": "order\n1042\n",
    "scenarios/a.yaml": `scenario: a\ndataset: ${dataset}\nscript: ["{{order}}"]
assertions: [{ tool_not_called: { name: refund, with: { order: "{{order}}", zip: "90210" } } }]`,
  });
  expect(scenarios[0].trials[0].status).toBe(status);
});
