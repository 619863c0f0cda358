import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { LIMITS } from "../../../core/util/limits.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { httpConfig, manyScenarios, onBothHosts, serving } from "../../support/hosts.ts";
import { startWorkerd } from "../../support/workerd.ts";

const RUNS = "/v1/test-runs";
const upTo = (count) => Array.from({ length: count }, (_, n) => n);
const nested = (depth, inner = "") => `${"[".repeat(depth)}${inner}${"]".repeat(depth)}`;
const scenario = (text) => ({ "scenarios/a.yaml": text });
const project = (url, more) => ({ "tableread.yaml": httpConfig(url), ...scenario(manyScenarios(1)), ...more });

const PAST_A_LIMIT = {
  "a file": [
    /limit of 8 MB/,
    () => ({
      ...scenario("{ scenario: s, script: [{ caller: hi, attach: a.txt }], assertions: none }"),
      "scenarios/a.txt": "x".repeat(LIMITS.fileBytes + 1),
    }),
  ],
  "a YAML file": [/limit of 2 MB/, () => scenario("#".repeat(LIMITS.yamlFileBytes + 1))],
  files: [/at most 20000 files/, () => Object.fromEntries(upTo(LIMITS.filesPerUpload).map((n) => [`f${n}`, ""]))],
  "a matrix": [
    /at most 10000 scenarios/,
    () => scenario(manyScenarios(1, `matrix: { a: [${upTo(101)}], b: [${upTo(100)}] }`)),
  ],
  documents: [/at most 10000 scenarios/, () => scenario(manyScenarios(LIMITS.scenariosPerRun + 1))],
  "flow nesting": [/more than 64 deep/, () => scenario(`a: ${nested(20_000)}`)],
  "nesting by aliases": [
    /more than 64 deep/,
    () =>
      scenario(
        upTo(100)
          .map((n) => `k${n}: &k${n} ${nested(60, n ? `*k${n - 1}` : "")}`)
          .join("\n"),
      ),
  ],
  aliases: [
    /more than 500000 values/,
    () =>
      scenario(
        upTo(12)
          .map((n) => `k${n}: &k${n} [${upTo(9).map(() => (n ? `*k${n - 1}` : "x"))}]`)
          .join("\n"),
      ),
  ],
};

/** The 413 comes before the body is read, so over a socket a client that is still writing may never see it. */
async function announce({ url, token }, length) {
  const posting = request(url + RUNS, {
    method: "POST",
    headers: { authorization: `Bearer ${token}`, "content-length": length },
  });
  posting.on("error", () => {}).write(" ");
  const [answer] = await once(posting, "response");
  const response = new Response(await text(answer), { status: answer.statusCode });
  posting.destroy();
  return response;
}

onBothHosts(
  "limits",
  (host) => {
    test.each(Object.keys(PAST_A_LIMIT))("refuse %s", async (name) => {
      const [message, files] = PAST_A_LIMIT[name];
      const response = await host.api(RUNS, { body: { files: project("http://127.0.0.1:1", files()) } });
      expect(await response.text()).toMatch(message);
      expect(response.status).toBe(422);
    });

    test("refuse an upload", async () => {
      const length = LIMITS.uploadBytes + 1;
      const response = host.url ? await announce(host, length) : await host.api(RUNS, { body: " ".repeat(length) });
      expect([response.status, await response.text()]).toEqual([413, expect.stringContaining("24 MB")]);
    });

    test.each([
      ["at the deepest", `{"reply":"ok","output":${nested(LIMITS.jsonDepth - 1)}}`, "passed", /"ok"/],
      ["too deep", `{"reply":"ok","output":${nested(50_000)}}`, "failed", /128 levels/],
      ["too large", JSON.stringify({ reply: "x".repeat(LIMITS.answerBytes) }), "failed", /limit of 2 MB/],
    ])("judge an answer that is %s", async (_, body, status, message) => {
      const agent = await serving(
        startHttpAgent(() => new Response(body, { headers: { "content-type": "application/json" } })),
      );
      const [trial] = (await host.play(project(agent.url), { failOnAny: true })).scenarios[0].trials;
      expect(trial.status).toBe(status);
      expect(JSON.stringify(trial)).toMatch(message);
    });

    test("end a transcript that grows too long, and deliver several at once", async () => {
      const agent = await serving(startHttpAgent(() => ({ reply: `ok €${"x".repeat(1_490_000)}` })));
      const files = project(agent.url, scenario("{ scenario: s, script: [a, b, c, d], trials: 5, assertions: none }"));
      const { trials } = (await host.play(files, { failOnAny: true })).scenarios[0];
      expect(trials.map(({ error }) => error?.message)).toEqual(
        upTo(5).map(() => expect.stringContaining("limit of 3000000")),
      );
      expect(JSON.stringify(trials[0].transcript).length).toBeGreaterThan(2_900_000);
    });
  },
  { ownWorker: true },
);

test("a project has only so many active runs, and one that ends makes room", async () => {
  const held = Promise.withResolvers();
  const agent = await serving(startHttpAgent(() => held.promise));
  const { url, token } = await serving(startWorkerd({ bindings: { TABLEREAD_MAX_ACTIVE_RUNS: "2" } }));
  const start = async (key, name = "busy", more = {}) => {
    const headers = { authorization: `Bearer ${token}`, "idempotency-key": key, ...more };
    const body = JSON.stringify({ project: name, files: project(agent.url) });
    return (await fetch(url + RUNS, { method: "POST", headers, body })).status;
  };
  const keys = ["a", "b", "c", "d"];
  const statuses = await Promise.all(keys.map((key) => start(key)));
  expect(statuses.toSorted()).toEqual([202, 202, 429, 429]);
  const admitted = keys[statuses.indexOf(202)];
  expect([await start(admitted), await start("e", "quiet")]).toEqual([202, 202]);
  held.resolve({ reply: "ok" });
  expect([await start(admitted, "busy", { prefer: "wait" }), await start("f")]).toEqual([200, 202]);
});
