// Users depend on every name in released-names.json, which was read from the released product. Names may be added to
// the product, but none may go. Do not edit the file to make a test pass: restore the name.
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { describe, expect, test, vi } from "vitest";
import { compileSuite } from "../../core/config/compile.ts";
import { digestsOf, withStartVariables } from "../../core/config/digests.ts";
import { uploadedRepository } from "../../core/config/files.ts";
import { fingerprintOf } from "../../core/config/fingerprint.ts";
import { operators } from "../../core/match/operators.ts";
import { builtPackage, runCli, spawnCli } from "../support/cli.ts";
import { httpConfig, serving } from "../support/hosts.ts";
import { makeProject, REPOSITORY } from "../support/project.ts";
import { listen, sendJson } from "../support/server.ts";
import { startWorkerd } from "../support/workerd.ts";
import * as read from "./released-names-readers.ts";

const released = JSON.parse(readFileSync(join(import.meta.dirname, "released-names.json"), "utf8"));
const bin = () => join(builtPackage(), "bin/tableread.js");

/** Takes today's names by the groups of released-names.json. */
function expectNoneLost(today) {
  for (const [group, names] of Object.entries(today)) {
    const lost = released.names[group].filter((name) => !names.includes(name));
    expect.soft(lost, `released ${group} that are gone`).toEqual([]);
  }
}

describe("the product still has every released", () => {
  test("command, argument and flag", async () => {
    expectNoneLost({ commands: await read.commandNames(bin()) });
  });

  test("config key, scenario key, agent type and assertion", async () => {
    expectNoneLost(await read.schemaNames(REPOSITORY));
  });

  test("match operator", () => {
    expectNoneLost({ operators: Object.keys(operators) });
  });

  test("route, with its fields, and key of the result", async () => {
    const { url, token } = await serving(startWorkerd());
    expectNoneLost(await read.apiNames(url));

    // A route that is documented but not served would answer as an unknown one does.
    const answerTo = async (route) => {
      const [method, path] = route.replaceAll("{}", "1").split(" ");
      return (await fetch(url + path, { method, headers: { authorization: `Bearer ${token}` } })).text();
    };
    const unknown = await answerTo("GET /no-such-route");
    for (const route of released.names.routes) expect.soft(await answerTo(route), route).not.toBe(unknown);
  });

  test("MCP tool and argument", async () => {
    expectNoneLost({ "MCP tools": await read.mcpNames(bin()) });
  });

  test("Action input, default and output", () => {
    expectNoneLost({ Action: read.actionNames(REPOSITORY) });
  });

  test("Durable Object class and binding", () => {
    expectNoneLost({ "Durable Objects": read.durableObjectNames(REPOSITORY) });
  });

  test("environment variable", async () => {
    const { outputFiles } = await build({
      entryPoints: [join(REPOSITORY, "worker/index.ts")],
      bundle: true,
      packages: "external",
      format: "esm",
      write: false,
    });
    const client = globSync(join(builtPackage(), "dist/**/*.js")).map((file) => readFileSync(file, "utf8"));
    expectNoneLost({
      "Worker variables": read.variableNames(outputFiles[0].text),
      "client variables": read.variableNames(client.join("\n")),
    });
  });
});

describe("tableread run", () => {
  const { exitCodes, scenario, suite_digest } = released.run;

  async function project(answer) {
    const { url } = await serving(listen((_, response) => answer(response)));
    return makeProject({ "tableread.yaml": httpConfig(url), "scenarios/a.yaml": scenario });
  }
  const saying = (reply) => project((response) => sendJson(response, 200, { reply }));

  test("exits as released when the suite passes or fails, and writes the released result", async () => {
    expect((await runCli(["run"], { cwd: await saying("tea") })).code).toBe(exitCodes.passed);

    const cwd = await saying("coffee");
    expect((await runCli(["run", "--json", "result.json"], { cwd })).code).toBe(exitCodes.failed);
    const result = JSON.parse(readFileSync(join(cwd, "result.json"), "utf8"));
    expectNoneLost({ "keys of a failed run's --json": read.keysIn(result) });
    expect(result.suite_digest).toBe(suite_digest);
  });

  test("exits as released when it cannot run", async () => {
    expect((await runCli(["run"], { cwd: makeProject({ "tableread.yaml": "agents: {}" }) })).code).toBe(
      exitCodes.errored,
    );
  });

  test("exits as released when it is interrupted", async () => {
    let isAsked = false;
    const cwd = await project(() => {
      isAsked = true;
    });
    const { child, finished } = spawnCli(["run"], { cwd });
    await vi.waitUntil(() => isAsked, { timeout: 50_000 });
    child.kill("SIGINT");
    expect((await finished).code).toBe(exitCodes.interrupted);
  });
});

// Baselines are stored under fingerprints, and `verify` looks runs up by digests. A change would orphan both.
test.each(released.project.runs)("$request has the released fingerprints and digests", ({ request, ...expected }) => {
  const { files, environment } = released.project;
  const upload = Object.fromEntries(Object.entries(files).map(([path, lines]) => [path, lines.join("\n")]));
  const config = "tableread.yaml";
  const startedAt = new Date().toISOString();
  const compiled = compileSuite(
    { config, ...request },
    { repository: uploadedRepository(upload), environment, defaultEndpoint: {}, startedAt },
  );

  const context = { config, version: compiled.version, startedAt };
  const fingerprints = compiled.scenarios.map((one) => [one.name, fingerprintOf(one, compiled.plan, context)]);
  const revision = withStartVariables("a-git-tree", compiled, environment);
  expect({ fingerprints: Object.fromEntries(fingerprints), ...digestsOf(compiled, { config, revision }) }).toEqual(
    expected,
  );
});
