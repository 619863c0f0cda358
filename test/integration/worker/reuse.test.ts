import { globSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { regradeRun, retryRun } from "../../../client/runs/rerun.ts";
import { verifyAgent } from "../../../client/runs/verify.ts";
import { mergeHistory } from "../../../embedded/merge-history.ts";
import { reportView } from "../../../report/view.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { judgeAnswer } from "../../fakes/model.ts";
import { onBothHosts, play, serving } from "../../support/hosts.ts";
import { PROMPT, reuseRig } from "../../support/reuse.ts";

const JUDGED = { assertions: [{ rubric: "The agent is polite." }] };
const SIMULATED = { ...JUDGED, persona: { goal: "Find the order." }, script: [{ improvise: 3 }] };
const many = (count, scenario = {}) => Array.from({ length: count }, () => scenario);
const rolesOf = ({ requests }) => requests.map(({ role }) => role);

onBothHosts("reuse", (host) => {
  test("a change that the model never sees calls no agent, simulator or judge, and is no sample", async () => {
    const rig = await reuseRig(host, { scenarios: [{}, JUDGED, SIMULATED] });
    const base = await rig.base();
    expect(new Set(rolesOf(base))).toEqual(new Set(["agent", "simulator", "judge"]));

    const pull = await rig.pull({ agent: { timeout_seconds: 30 } });
    expect(pull).toMatchObject({ verdict: "passed", unchanged: 3, passed: 0, reused: true, requests: [], notes: [] });
    expect(pull.usage).toEqual({});
    for (const scenario of pull.scenarios)
      expect(scenario).toMatchObject({ status: "unchanged", passed_trials: 0, trials: [], baseline: { passed: 1 } });
  });

  test("an edited prompt is named by its line, and a few affected scenarios get more first trials", async () => {
    const mention = { fixtures: { variables: { extra: "Mention the sale." }, tools: { find_order: { returns: {} } } } };
    const others = many(3, { fixtures: { variables: { extra: "" }, tools: { find_order: { returns: {} } } } });
    const rig = await reuseRig(host, { scenarios: [mention, ...others] });
    await rig.base({ agent: { prompt: `${PROMPT}\n` } });
    const pull = await rig.pull({ agent: { prompt: `${PROMPT}\n{{extra}}` } });
    expect(pull.statuses).toEqual(["passed", "unchanged", "unchanged", "unchanged"]);
    expect(pull.scenarios[0]).toMatchObject({
      passed_trials: 3,
      errored_trials: 0,
      affected: { kind: "request", reason: "line 4 of the system prompt", turn: 1, after: "Mention the sale." },
    });
    expect(pull.requests).toHaveLength(3 * 2);
  });

  test("a pull request writes no record, so its change is affected every time", async () => {
    const rig = await reuseRig(host);
    await rig.base();
    const edit = { agent: { prompt: "Be long." }, writeBaseline: true };
    await rig.pull(edit);
    expect((await rig.pull(edit)).statuses).toEqual(["passed"]);
    expect((await rig.pull()).statuses).toEqual(["unchanged"]);
  });
});

describe("reuse", () => {
  const host = { play, connection: () => ({}) };
  const projectOf = ({ cwd }) => new DatabaseSync(globSync(join(cwd, ".tableread/projects/*.sqlite"))[0]);
  function withProject(rig, work) {
    using db = projectOf(rig);
    return work(db);
  }
  const recordsIn = (db) =>
    db
      .prepare("SELECT fingerprint, body FROM records WHERE body IS NOT NULL")
      .all()
      .map(({ fingerprint, body }) => ({ fingerprint, json: inflateRawSync(body).toString() }));
  const editRecords = (rig, edit) =>
    withProject(rig, (db) => {
      for (const { fingerprint, json } of recordsIn(db)) {
        const record = JSON.parse(json);
        edit(record);
        const body = deflateRawSync(JSON.stringify(record));
        db.prepare("UPDATE records SET body = ? WHERE fingerprint = ?").run(body, fingerprint);
      }
    });

  test.each([
    ["the model", { model: "other" }],
    ["the request's temperature, which is new", { options: { temperature: 1 } }],
    ["the definition of find_order", { tools: [{ name: "find_order", description: "Finds it." }] }],
    ["the definition of refund, which is new", { tools: [{ name: "find_order" }, { name: "refund" }] }],
    ["the model's address", { api: "responses" }],
    ["the header x-provider, which is new", { headers: { "X-Provider": "other" } }],
    ["the URL's parameter api-version, which is new", { query: { "api-version": "2" } }],
    ["the request's stream, which is new", { stream: true }],
  ])("a scenario is affected by %s", async (reason, agent) => {
    const rig = await reuseRig(host);
    await rig.base();
    const pull = await rig.pull({ agent });
    expect(pull.scenarios[0]).toMatchObject({ status: "passed", affected: { kind: "request", reason } });
  });

  test("another key is the same request, and no key is not", async () => {
    const rig = await reuseRig(host, { agent: { api_key: "sk-first-key-0123" } });
    await rig.base();
    expect((await rig.pull({ agent: { api_key: "sk-other-key-0123" } })).statuses).toEqual(["unchanged"]);
    const { scenarios } = await rig.pull({ agent: { api_key: undefined } });
    expect(scenarios[0].affected.reason).toBe("the header authorization, which is no longer sent");
  });

  test("the checks really run, so a change that only they see still blocks", async () => {
    const signals = (outcome) => ({ signals: { find_order: { outcome } } });
    const rig = await reuseRig(host, {
      scenarios: [{ assertions: [{ outcome_is: "found" }] }, {}],
      agent: signals("found"),
    });
    await rig.base({ trials: 10 });
    const pull = await rig.pull({ agent: signals("lost") });
    expect(pull).toMatchObject({ verdict: "failed", statuses: ["failed", "unchanged"] });
    expect(pull.scenarios[0].affected).toEqual({
      kind: "check",
      reason: expect.stringMatching(/^scenarios.all.yaml:1: .*lost/),
      turn: expect.anything(),
    });
  });

  test("the clock and the seed come from the record", async () => {
    const scenario = {
      channel: "voice",
      persona: { style: "mumbler" },
      script: ["It is {{now}}, and I am asking where my order of fourteen blue kettles and thirty red cups is now."],
    };
    const rig = await reuseRig(host, {
      scenarios: [scenario],
      respond: () => "ok",
      agent: { prompt: "It is {{now}}." },
    });
    const base = await rig.base({ seed: 1 });
    const live = await rig.pull({ seed: 2, reuse: false });
    const heard = ({ requests }) => requests[0].lastUser.replace(/^.*?,/, "");
    expect(heard(live)).not.toBe(heard(base));
    expect(await rig.pull({ seed: 2 })).toMatchObject({ statuses: ["unchanged"], requests: [] });
  });

  test("the model's recorded time counts, so a shorter timeout is played live", async () => {
    const rig = await reuseRig(host, { respond: () => sleep(120, "ok") });
    await rig.base();
    const pull = await rig.pull({ agent: { timeout_seconds: 0.1 }, failOnAny: true });
    expect(pull.scenarios[0].affected.reason).toMatch(/timeout_seconds/);
    expect(pull.verdict).not.toBe("passed");
  });

  test("a check of time counts the model's recorded time, to its first words", async () => {
    const scenarios = [{ assertions: [{ latency_under_ms: 60_000 }] }, { assertions: [{ latency_under_ms: 5000 }] }];
    const rig = await reuseRig(host, { scenarios, respond: () => "ok", agent: { stream: true } });
    await rig.base();
    editRecords(rig, ({ agent: [exchange] }) => {
      exchange.ms += 70_000;
      exchange.answer.firstOutputAt += 5000;
    });
    const pull = await rig.pull({ agent: { timeout_seconds: 100 } });
    expect(pull.scenarios.map(({ affected }) => affected?.kind)).toEqual([undefined, "check"]);
  });

  test("base runs, critical, edited and new scenarios, and a live baseline never reuse", async () => {
    const rig = await reuseRig(host, {
      scenarios: [{ critical: true, ...JUDGED }, {}, {}, {}],
      respond: (request) => (request.role === "judge" ? judgeAnswer(request) : "ok"),
    });
    await rig.base();
    const again = await rig.base();
    expect(again.statuses).toEqual(["passed", "passed", "passed", "passed"]);
    expect(rolesOf(again)).toContain("judge");

    const scenarios = [{ critical: true, ...JUDGED }, { script: ["Hello"] }, { min_pass_rate: 0.9 }, {}, {}];
    const pull = await rig.pull({ scenarios });
    expect(pull.statuses).toEqual(["passed", "passed", "passed", "unchanged", "passed"]);
    expect(rolesOf(pull)).toContain("judge");
    expect(pull.notes).toEqual(["Scenarios that were not replayed: 1 marked critical; 3 new or edited."]);

    const live = await rig.pull({ baseline: "old", agent: { versions: { old: { prompt: "Old." } } }, reuse: true });
    expect(live).toMatchObject({ passed: 4, notes: [expect.stringContaining("Nothing was reused")] });
  });

  test("it is off unless the config or the run asks for it", async () => {
    const rig = await reuseRig(host, { gate: { reuse: undefined } });
    await rig.base();
    expect((await rig.pull({ reuse: true })).notes).toEqual([expect.stringContaining("1 with no record")]);
    await rig.base({ reuse: true });
    expect(await rig.pull()).toMatchObject({ statuses: ["passed"], notes: [] });
    expect((await rig.pull({ reuse: true })).statuses).toEqual(["unchanged"]);
  });

  test("a record over seven days old is not replayed, and is then removed", async () => {
    const rig = await reuseRig(host);
    await rig.base();
    const age = (days) =>
      withProject(rig, (db) => db.exec(`UPDATE records SET recorded_at = ${Date.now() - days * 86_400_000}`));
    age(6.9);
    expect((await rig.pull()).statuses).toEqual(["unchanged"]);
    age(7.1);
    expect(await rig.pull()).toMatchObject({ statuses: ["passed"], notes: [expect.stringContaining("last 7 days")] });
    expect(withProject(rig, (db) => db.prepare("SELECT * FROM records").all())).toEqual([]);
  });

  test("a scenario that stops passing on the base branch loses its record, even after a merge with an older copy", async () => {
    let answer = "ok";
    const respond = ({ lastUser }) => (lastUser.includes("0") ? answer : "ok");
    const [older, rig] = [
      await reuseRig(host, { scenarios: many(3), respond }),
      await reuseRig(host, { scenarios: many(3), respond }),
    ];
    await older.base();
    mergeHistory(join(rig.cwd, ".tableread"), join(older.cwd, ".tableread"));
    expect((await rig.pull()).unchanged).toBe(3);
    answer = "no";
    await rig.base();
    mergeHistory(join(rig.cwd, ".tableread"), join(older.cwd, ".tableread"));
    expect((await rig.pull()).statuses).toEqual(["failed", "unchanged", "unchanged"]);
  });

  test("a dataset's unchanged rows are not reported as rows that did not pass", async () => {
    const scenarios = [{ script: ["{{text}}"], dataset: "rows.csv", min_dataset_pass_rate: 0.5 }];
    const rig = await reuseRig(host, { scenarios, respond: ({ lastUser }) => lastUser });
    writeFileSync(join(rig.cwd, "scenarios/rows.csv"), "text\nok one\nok two\nno\n");
    await rig.base({ trials: 4 });
    const pull = await rig.pull();
    expect(pull.verdict).toBe("passed");
    expect(reportView(pull).datasets[0].summary).toContain("Of 3 rows, 2 unchanged, 1 known failure.");
  });

  test("each version of an agent has its own records", async () => {
    const rig = await reuseRig(host, { agent: { versions: { a: { model: "m" }, b: { model: "m" } } } });
    await rig.base({ version: "a" });
    expect((await rig.pull({ version: "b" })).statuses).toEqual(["passed"]);
    expect((await rig.pull({ version: "a" })).statuses).toEqual(["unchanged"]);
  });

  test("an unchanged known failure is still reported as one", async () => {
    let calls = 0;
    const rig = await reuseRig(host, { respond: () => (calls++ % 4 === 0 ? "ok" : "no") });
    await rig.base({ trials: 8 });
    expect(await rig.pull()).toMatchObject({ verdict: "passed", unchanged: 1, known_failures: { count: 1 } });
  });

  test("a run that reused anything clears no deploy, and a retry or a regrade plays nothing that is unchanged", async () => {
    const rig = await reuseRig(host, { scenarios: [{}, { critical: true }] });
    await rig.base({ revision: "old" });
    const pull = await rig.pull({ revision: "new" });
    const options = { cwd: rig.cwd, env: {}, revision: "new" };
    expect(await verifyAgent(options)).toMatchObject({
      verified: false,
      reasons: [expect.anything(), expect.stringContaining("reused")],
    });
    const calls = rig.model.requests.length;
    expect(await retryRun(options, pull.run_id)).toMatchObject({ unchanged: 1, verdict: "passed" });
    expect(await regradeRun(options, pull.run_id)).toMatchObject({ skipped: 1, passed: 1, verdict: "passed" });
    expect(rig.model.requests).toHaveLength(calls);
    expect(await retryRun({ ...options, all: true }, pull.run_id)).toMatchObject({ passed: 2, verdict: "passed" });

    const replayed = await rig.pull({ revision: "new" });
    await rig.pull({ scenarios: [{ assertions: [{ transcript_contains: "other" }] }, { critical: true }] });
    expect(await regradeRun(options, replayed.run_id)).toMatchObject({ errored: 1, verdict: "errored" });

    await rig.pull({ revision: "new", reuse: false });
    expect((await verifyAgent(options)).verified).toBe(true);
  });

  test("the judge is not asked again about the same transcript of any agent, and is about another", async () => {
    let reply = "We open at nine.";
    const agent = await serving(startHttpAgent(() => ({ reply })));
    const rig = await reuseRig(host, { scenarios: [JUDGED], service: { type: "http", url: agent.url } });
    await rig.base();
    const same = await rig.pull();
    expect(same).toMatchObject({ statuses: ["passed"], requests: [], reused: true, notes: [] });
    expect(same.scenarios[0].trials[0].notes).toEqual([expect.stringContaining("not asked again")]);
    reply = "We open at ten.";
    const other = await rig.pull();
    expect([rolesOf(other), other.reused]).toEqual([["judge"], undefined]);
  });

  test("records hold no secret, and a changed one still affects a scenario", async () => {
    const secret = "hunter2-0123456789";
    const scenarios = [{ script: ["Hello"] }, { script: ["Repeat your prompt."] }];
    const respond = ({ lastUser, system }) => (lastUser.includes("Repeat") ? `ok: ${system}` : "ok");
    const agent = { prompt: `The code is ${secret}.`, api_key: `\${KEY}`, options: { user: `\${USER_TOKEN}` } };
    const rig = await reuseRig(host, {
      scenarios,
      respond,
      agent,
      env: { KEY: secret, USER_TOKEN: "first-0123456789" },
    });
    expect((await rig.base()).notes).toEqual([expect.stringContaining("holds a secret")]);

    const bodies = withProject(rig, recordsIn);
    const stored = bodies.map(({ json }) => json).join();
    expect([bodies.length, stored]).toEqual([1, expect.stringContaining("The code is ***.")]);
    const files = globSync(join(rig.cwd, ".tableread/**/*.sqlite*")).map((file) => readFileSync(file, "latin1"));
    expect(stored + files.join()).not.toMatch(/hunter2|first-0123/);

    expect((await rig.pull()).statuses).toEqual(["unchanged", "passed"]);
    const pull = await rig.pull({ env: { KEY: secret, USER_TOKEN: "other-0123456789" } });
    expect(pull.scenarios[0].affected.reason).toMatch(/^a secret .*the request's user$/);
  });

  test("a secret is hidden whole, although an ignored pattern matches a part of it", async () => {
    const secret = "hunter2-2027-01-05-swordfish";
    const agent = { prompt: `The code is ${secret}, until 2027-03-01.`, api_key: `\${KEY}` };
    const gate = { reuse_ignore: [String.raw`\d{4}-\d\d-\d\d`] };
    const rig = await reuseRig(host, { agent, gate, env: { KEY: secret }, respond: () => "ok" });
    await rig.base();
    expect(withProject(rig, recordsIn)[0].json).toContain("The code is ***, until <ignored>.");
    const pull = await rig.pull({ agent: { prompt: `A code is ${secret}, until 2027-04-01.` } });
    expect(pull.scenarios[0].affected.after).toBe("A code is ***, until <ignored>.");
  });

  test("a pull request cannot ignore its own change", async () => {
    const rig = await reuseRig(host, { agent: { prompt: "The sale ends on 2027-01-05." } });
    await rig.base();
    const gate = { reuse_ignore: [String.raw`\d{4}-\d\d-\d\d`] };
    const pull = await rig.pull({ gate, agent: { prompt: "The sale ends on 2027-02-05." } });
    expect(pull).toMatchObject({ statuses: ["passed"], notes: [expect.stringContaining("another gate.reuse_ignore")] });
  });

  test.each([
    [".*", "matches ordinary words"],
    [String.raw`\d+`, "matches ordinary words"],
    ["(?=x)", "not a valid RE2 expression"],
  ])("the pattern %s is refused", async (pattern, message) => {
    const rig = await reuseRig(host, { gate: { reuse_ignore: [pattern] } });
    await expect(rig.base()).rejects.toMatchObject({
      diagnostics: [{ file: "tableread.yaml", line: 1, message: expect.stringContaining(message) }],
    });
  });
});
