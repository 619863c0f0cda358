// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the config reads its environment this way
import { expect, test, vi } from "vitest";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { httpConfig, manyScenarios, onBothHosts, serving } from "../../support/hosts.ts";
import { startWorkerd } from "../../support/workerd.ts";

const RUNS = "/v1/test-runs";
const wait = { prefer: "wait" };
const upload = (url, count = 1) => ({ "tableread.yaml": httpConfig(url), "scenarios/a.yaml": manyScenarios(count) });

onBothHosts(
  "the API",
  (host) => {
    const start = async (body, headers) => (await host.api(RUNS, { body, headers })).json();
    const read = async (path) => (await host.api(path)).json();

    test("answers 202 with a run that is not green until it is over", async () => {
      const gate = Promise.withResolvers();
      const agent = await serving(startHttpAgent(() => gate.promise));
      const response = await host.api(RUNS, { body: { files: upload(agent.url) } });
      const run = await response.json();
      expect([response.status, run.status, run.verdict]).toEqual([202, "running", "errored"]);
      expect((await host.api(`${RUNS}/${run.run_id}`, { method: "DELETE" })).status).toBe(409);

      gate.resolve({ reply: "ok" });
      const events = await (await host.api(`${RUNS}/${run.run_id}/events`)).text();
      expect(events).toContain('"finished":[{"scenario":"s0","side":"here","status":"passed"');
      expect(await read(`${RUNS}/${run.run_id}`)).toMatchObject({ status: "completed", verdict: "passed", passed: 1 });
    });

    test("refuses invalid files with their lines, and calls no agent", async () => {
      const agent = await serving(startHttpAgent(() => ({ reply: "ok" })));
      const files = { ...upload(agent.url), "scenarios/b.yaml": "scenario: b\nscript: [hi]\nasserts: []\n" };
      const response = await host.api(RUNS, { body: { files } });
      expect(response.status).toBe(422);
      expect((await response.json()).diagnostics).toMatchObject([
        { file: "scenarios/b.yaml", line: 3, column: 1, hint: 'did you mean "assertions"?' },
      ]);
      expect(agent.requests).toEqual([]);
    });

    test("refuses a body that is not a request", async () => {
      expect((await host.api(RUNS, { body: "{" })).status).toBe(400);
      const response = await host.api(RUNS, { body: { parallelism: 0, failfast: true } });
      expect([response.status, (await response.json()).diagnostics.length]).toEqual([422, 2]);
    });

    test("a start that is sent again reaches the same run", async () => {
      const agent = await serving(startHttpAgent(() => ({ reply: "ok" })));
      const headers = { ...wait, "idempotency-key": "once" };
      const body = { files: upload(agent.url) };
      const runs = await Promise.all([start(body, headers), start(body, headers)]);
      expect([runs[1].run_id, (await start(body, headers)).run_id]).toEqual([runs[0].run_id, runs[0].run_id]);
      expect(agent.requests).toHaveLength(1);
      expect((await host.api(RUNS, { body: { ...body, trials: 2 }, headers })).status).toBe(409);
    });

    test("without files it runs the latest upload from a branch, never a pull request's", async () => {
      const agent = await serving(startHttpAgent(() => ({ reply: "ok" })));
      const project = "latest";
      expect((await host.api(RUNS, { body: { project } })).status).toBe(422);
      await start({ project, branch: "main", commit: "abc", files: upload(agent.url, 2) }, wait);
      await start({ project, branch: "main", base: "main", files: upload(agent.url, 5) }, wait);
      expect(await start({ project }, wait)).toMatchObject({
        verdict: "passed",
        passed: 2,
        branch: "main",
        commit: "abc",
      });
    });

    test("without files it plays only an upload made for its suite, and at the commit it names", async () => {
      const agent = await serving(startHttpAgent(() => ({ reply: "ok" })));
      const suites = { full: {}, smoke: { scenarios: ["scenarios/a.yaml"] } };
      const smoke = { ...upload(agent.url), "tableread.yaml": httpConfig(agent.url, {}, { suites }) };
      const full = { ...smoke, "scenarios/b.yaml": "scenario: b\nscript: [hi]\nassertions: [{ reply: refund }]\n" };
      const at = { project: "suites", branch: "main" };
      const problemOf = async (body) => (await start({ ...at, ...body })).diagnostics[0].message;

      await start({ ...at, suite: "smoke", files: smoke }, wait);
      for (const suite of [undefined, "full"])
        expect(await problemOf({ suite })).toContain('no upload for the suite "full"');
      const { run_id } = await start({ ...at, suite: "full", commit: "abc", files: full }, wait);
      await start({ ...at, suite: "smoke", commit: "def", files: smoke }, wait);
      expect(await start(at, wait)).toMatchObject({ suite: "full", passed: 1, failed: 1, commit: "abc" });
      expect(await start({ ...at, suite: "smoke" }, wait)).toMatchObject({ passed: 1, failed: 0 });
      expect(await start({ ...at, regrade_of: run_id }, wait)).toMatchObject({ passed: 1, failed: 1 });
      expect(await problemOf({ commit: "def" })).toContain("at the commit def");
    });

    test("a file that holds a secret must be sent again, and is never played masked", async () => {
      const agent = await serving(startHttpAgent(() => ({ reply: "The globex margin of acme-042 is 40%" })));
      const again = async (TENANT) => {
        const files = {
          "tableread.yaml": httpConfig(agent.url, { headers: { "x-tenant": "${TENANT}" } }),
          "scenarios/a.yaml": `scenario: a\nscript: [hi]\nassertions: [{ transcript_excludes: "of ${TENANT}" }, { transcript_excludes: "${TENANT} margin" }]`,
        };
        const body = { project: TENANT, secrets: { TENANT } };
        const { run_id } = await start({ ...body, files }, wait);
        const retry = async (more) =>
          (await host.api(`${RUNS}/${run_id}/retry`, { body: { secrets: { TENANT }, ...more }, headers: wait })).json();
        return [await start(body, wait), await retry(), await retry({ files })];
      };
      const failed = { verdict: "failed" };
      const refused = { diagnostics: [{ file: "scenarios/a.yaml", hint: expect.stringContaining("send `files`") }] };
      expect(await again("globex")).toMatchObject([failed, failed, failed]);
      expect(await again("acme-042")).toMatchObject([refused, refused, failed]);
    });

    test("a key that is sent again with other variables is refused", async () => {
      const agent = await serving(startHttpAgent(() => ({ reply: "ok" })));
      const headers = { ...wait, "idempotency-key": "variables" };
      const first = { URL: agent.url, APP_KEY: "the-key-of-one-app" };
      const status = async (secrets) =>
        (await host.api(RUNS, { body: { files: upload("${URL}"), secrets: { ...first, ...secrets } }, headers }))
          .status;
      expect([await status(), await status()]).toEqual([200, 200]);
      expect(await status({ URL: `${agent.url}/other` })).toBe(409);
      expect(await status({ APP_KEY: "the-key-of-another-app" })).toBe(409);
    });

    test("says what is wrong with a body or a query in plain words", async () => {
      expect((await start({ suit: "x", trials: "5", parallelism: "5" })).diagnostics).toEqual(
        expect.arrayContaining([
          { message: 'unknown key "suit"', hint: 'did you mean "suite"?' },
          { message: '"trials" must be a number, not the text "5"' },
          { message: '"parallelism" must be a number or "auto", not the text "5"' },
        ]),
      );
      expect((await read(`${RUNS}?cursor=abc&limit=0`)).error).toBe(
        'The query is invalid: "limit" must be at least 1; "cursor" must be a number, not the text "abc".',
      );
      const verification = await (await host.api("/v1/verifications", { body: {} })).json();
      expect(verification.diagnostics).toContainEqual({ message: '"suite" is missing' });
    });

    test("takes a version as a number", async () => {
      const agent = await serving(startHttpAgent(() => ({ reply: "ok" })));
      const config = httpConfig("http://127.0.0.1:1", { versions: { 2: { url: agent.url } } });
      const files = { ...upload(agent.url), "tableread.yaml": config };
      expect(await start({ files, agent_id: "bot", version: 2 }, wait)).toMatchObject({
        verdict: "passed",
        version: "2",
      });
    });

    test("lists a project's runs in pages, and deletes one", async () => {
      const agent = await serving(startHttpAgent(() => ({ reply: "ok" })));
      const ids = [];
      for (let n = 0; n < 3; n++)
        ids.unshift((await start({ project: "paged", files: upload(agent.url) }, wait)).run_id);
      const first = await read(`${RUNS}?project=paged&limit=2`);
      const second = await read(`${RUNS}?project=paged&limit=2&cursor=${first.next_cursor}`);
      expect([...first.runs, ...second.runs].map((run) => run.run_id)).toEqual(ids);
      expect(second.next_cursor).toBeNull();

      expect((await host.api(`${RUNS}/${ids[0]}`, { method: "DELETE" })).status).toBe(204);
      expect((await host.api(`${RUNS}/${ids[0]}`)).status).toBe(404);
      expect((await read(`${RUNS}?project=paged`)).runs).toHaveLength(2);
    });

    test("cancel keeps the partial transcript and is never green", async () => {
      const agent = await serving(startHttpAgent(() => new Promise(() => {})));
      const { run_id } = await start({ files: upload(agent.url, 3), parallelism: 1 });
      await vi.waitFor(() => expect(agent.requests).toHaveLength(1), 10_000);
      await host.api(`${RUNS}/${run_id}/cancel`, { method: "POST" });
      await (await host.api(`${RUNS}/${run_id}/events`)).text();
      const run = await read(`${RUNS}/${run_id}`);
      expect(run).toMatchObject({ status: "cancelled", verdict: "errored", errored: 3 });
      expect(run.scenarios[0].trials).toMatchObject([{ ended_by: "cancelled", transcript: [{ text: "s0" }] }]);
      expect(agent.requests).toHaveLength(1);
    });

    test("only the health check and the API's description are open", async () => {
      const status = async (path) => (await host.api(path, { headers: { authorization: "Bearer wrong" } })).status;
      expect([await status("/health"), await status("/openapi.json"), await status(RUNS)]).toEqual([200, 200, 401]);
      const { paths } = await read("/openapi.json");
      expect(paths[RUNS].post.requestBody.content["application/json"].schema.properties).toHaveProperty("fail_fast");
    });
  },
  { ownWorker: true },
);

test("a private address is refused once, with the way to reach it", async () => {
  const agent = await serving(startHttpAgent(() => ({ reply: "ok" })));
  const { url, token } = await serving(startWorkerd({ bindings: { TABLEREAD_ALLOW_PRIVATE_NETWORK: undefined } }));
  const request = { headers: { ...wait, authorization: `Bearer ${token}` }, method: "POST" };
  const run = await (
    await fetch(url + RUNS, { ...request, body: JSON.stringify({ files: upload(agent.url) }) })
  ).json();
  const [{ error, trace }] = run.scenarios[0].trials;
  expect(error.message).toContain("Start the run with the CLI or the Action");
  expect([trace.length, agent.requests]).toEqual([1, []]);
});

test("a Worker with no token refuses everything", async () => {
  const { url } = await serving(startWorkerd({ bindings: { TABLEREAD_API_TOKEN: undefined } }));
  for (const authorization of ["", "Bearer ", "Bearer undefined"]) {
    expect((await fetch(url + RUNS, { headers: { authorization } })).status).toBe(401);
  }
});
