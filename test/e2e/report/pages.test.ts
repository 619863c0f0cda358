import { afterAll, beforeAll, expect, test } from "vitest";
import type { runSuite } from "../../../client/runs/start.ts";
import { keyFor } from "../../../worker/pages/signed-links.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { runCli } from "../../support/cli.ts";
import { httpConfig, manyScenarios, play, serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";
import { terminalOf } from "../../support/reports.ts";
import { startWorkerd } from "../../support/workerd.ts";

const SECRET_KEY = "5e".repeat(32);
const DAY = 86_400;
let worker: Awaited<ReturnType<typeof startWorkerd>>;
let agent: Awaited<ReturnType<typeof startHttpAgent>>;
let cwd: string;
let run: Awaited<ReturnType<typeof runSuite>>;
let other: typeof run;

const onWorker = (project) => ({ apiUrl: worker.url, apiToken: async () => worker.token, project });
const api = async (path, body?, headers = {}) => {
  const init = body ? { method: "POST", body: JSON.stringify(body) } : {};
  return (
    await fetch(worker.url + path, { ...init, headers: { authorization: `Bearer ${worker.token}`, ...headers } })
  ).json();
};
async function open(url, init?) {
  const response = await fetch(new URL(url, worker.url), init);
  return { status: response.status, headers: Object.fromEntries(response.headers), text: await response.text() };
}
const keyOf = (url) => new URL(url, worker.url).searchParams.get("key");
const expiryOf = (url) => Number.parseInt(keyOf(url), 10);
const linksIn = ({ text }) => [...text.matchAll(/href="(\/[^"]+)"/g)].map(([, url]) => url.replaceAll("&amp;", "&"));
const now = () => Math.floor(Date.now() / 1000);

beforeAll(async () => {
  let asked = 0;
  const reply = ({ message }) => (message === "s1" && ++asked === 2 ? "<script>wrong</script>" : "ok");
  agent = await startHttpAgent((request) => ({ reply: reply(request) }));
  worker = await startWorkerd({ bindings: { TABLEREAD_SECRET_KEY: SECRET_KEY } });
  cwd = makeProject({ "tableread.yaml": httpConfig(agent.url), "scenarios/a.yaml": manyScenarios(2) });
  run = await play(cwd, { ...onWorker("desk"), trials: 3, parallelism: 1, failOnAny: true });
  other = await play(cwd, onWorker("elsewhere"));
});
afterAll(() => Promise.all([worker?.close(), agent?.close()]));

test("a failure links to the trial that failed, in the result, the API and the terminal", async () => {
  const url = run.failures[0].transcript_url;
  expect(url).toContain(`/runs/${run.run_id}/scenarios/2/trials/2?key=`);
  const page = await open(url);
  expect(page.status).toBe(200);
  expect(page.text).toContain("&lt;script&gt;wrong");
  expect(page.text).not.toContain("<script>wrong");
  expect(terminalOf(run)).toContain(`trial: ${url}\n`);
  expect(terminalOf(run)).toContain(`Full results:  ${run.run_url}\n`);
  // The fourth trial of the run is the second scenario's first.
  for (const path of ["", "/scenarios?cursor=1-0", "/scenarios?cursor=1-4"])
    expect((await api(`/v1/test-runs/${run.run_id}${path}`)).failures).toEqual(run.failures);
});

test("a run's page says why a scenario failed, and links to the trial that did", async () => {
  const page = await open(run.run_url);
  const { message } = run.scenarios[1].trials[1].checks[0];
  expect(page.text.replaceAll("&quot;", '"')).toContain(message);
  expect(linksIn(page).flatMap((link) => link.match(/scenarios\/\d\/trials\/\d/) ?? [])).toEqual([
    "scenarios/2/trials/2",
    "scenarios/1/trials/1",
  ]);
});

test("an embedded run has no links", async () => {
  const refusing = await serving(startHttpAgent(() => ({ reply: "no" })));
  const result = await play({ "tableread.yaml": httpConfig(refusing.url), "scenarios/a.yaml": manyScenarios(1) });
  expect(result).toMatchObject({ run_url: null, failures: [{ transcript_url: null }] });
});

test("a link lasts 30 days, and the links on its page open that run for no longer", async () => {
  expect(Math.floor((expiryOf(run.run_url) - now()) / DAY)).toBe(30);
  const key = keyFor(SECRET_KEY, ["run", run.run_id], now() + 600);
  const links = linksIn(await open(`/runs/${run.run_id}?key=${key}`));
  expect(links.length).toBeGreaterThan(1);
  for (const link of links) expect([keyOf(link), (await open(link)).status]).toEqual([key, 200]);
});

test("what a link does not open gets a page that says why, with the headers of every page", async () => {
  const [path, key] = [`/runs/${run.run_id}`, keyOf(run.run_url)];
  const cases = [
    [run.run_url, 200, "s1"],
    [path, 403, "not valid"],
    [`/runs/${other.run_id}?key=${key}`, 403, "not valid"],
    [`/runs/${other.run_id}/scenarios/1/trials/1?key=${key}`, 403, "not valid"],
    [`${path}?key=${key.replace(/^\d+/, (time) => Number(time) + 1)}`, 403, "not valid"],
    [`${path}?key=${keyFor("another key", ["run", run.run_id], now() + 600)}`, 403, "not valid"],
    [`${path}?key=${keyFor(SECRET_KEY, ["run", run.run_id], now() - 1)}`, 410, "expired"],
    [`${path}/scenarios/3/trials/1?key=${key}`, 404, "no such trial"],
    [`${path}/scenarios/1/trials/0?key=${key}`, 404, "no such page"],
    [run.run_url, 405, "cannot change", { method: "DELETE" }],
  ];
  for (const [url, status, text, init] of cases) {
    expect(await open(url, init), url).toMatchObject({
      status,
      text: expect.stringContaining(text),
      headers: {
        "content-type": expect.stringContaining("text/html"),
        "content-security-policy": expect.stringMatching(/default-src 'none'.*frame-ancestors 'none'/),
        "referrer-policy": "no-referrer",
        "x-content-type-options": "nosniff",
        "cache-control": "no-store",
      },
    });
  }
});

test("`view` prints a history link, which opens that project's runs for as long as it lasts", async () => {
  const env = { TABLEREAD_API_TOKEN: worker.token };
  const { code, stdout } = await runCli(["view", "--api-url", worker.url, "--project", "desk"], { cwd, env });
  const [runUrl, historyUrl] = stdout.match(/http\S+/g);
  expect([code, runUrl]).toEqual([0, run.run_url]);
  expect(expiryOf(historyUrl)).toBeLessThanOrEqual(now() + DAY);

  const page = await open(historyUrl);
  expect(page.text).toContain(run.run_id);
  expect(page.text).not.toContain(other.run_id);
  for (const link of linksIn(page))
    expect([expiryOf(link), (await open(link)).status]).toEqual([expiryOf(historyUrl), 200]);
  for (const changed of [historyUrl.replace("desk", "elsewhere"), historyUrl.replace("tableread.yaml", "b.yaml")])
    expect((await open(changed)).status).toBe(403);
  expect((await open(`${historyUrl}&suite=none`)).status).toBe(404);
});

test("a run's page follows it while it plays, and goes when it is deleted", async () => {
  const answer = Promise.withResolvers();
  const slow = await serving(startHttpAgent(() => answer.promise));
  const files = { "tableread.yaml": httpConfig(slow.url), "scenarios/a.yaml": manyScenarios(1) };
  const start = (headers) => api("/v1/test-runs", { files }, { "idempotency-key": "live", ...headers });
  const { run_url, run_id } = await start({});
  expect((await open(run_url)).text).toMatch(/<body[^>]* data-live/);
  answer.resolve({ reply: "ok" });
  await start({ prefer: "wait" });
  expect(linksIn(await open(run_url))).toContainEqual(expect.stringContaining("/trials/1"));
  await open(`/v1/test-runs/${run_id}`, { method: "DELETE", headers: { authorization: `Bearer ${worker.token}` } });
  expect((await open(run_url)).status).toBe(404);
});
