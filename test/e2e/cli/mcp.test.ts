import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { MAX_RESULT_BYTES } from "../../../cli/mcp/result.ts";
import { builtPackage, cleanEnv } from "../../support/cli.ts";
import { makeProject, writeFiles } from "../../support/project.ts";
import { promptedProject } from "../../support/prompted.ts";

const scenario = (name, says = "Hi") =>
  `scenario: ${name}\nscript: [${says}]\nassertions: [{ transcript_contains: tea }]\n`;

async function connect(cwd, mode = "legacy") {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  const args = [join(builtPackage(), "bin/tableread.js"), "mcp"];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env: cleanEnv() }));
  const faults = [];
  client.onerror = (error) => faults.push(error);
  onTestFinished(() => client.close());
  async function call(name, input = {}, options = undefined) {
    const { content, isError } = await client.callTool({ name, arguments: input }, options);
    expect(Buffer.byteLength(content[0].text)).toBeLessThanOrEqual(MAX_RESULT_BYTES);
    const data = JSON.parse(content[0].text);
    expect(isError).toBe("error" in data);
    return data;
  }
  const confirmed = async (name, input, options) =>
    call(name, { ...input, confirm: (await call(name, input)).confirm }, options);
  return { client, call, confirmed, faults };
}

const MODES = { handshake: "legacy", "2026-07-28": { pin: "2026-07-28" } };

test.each(Object.keys(MODES))("an assistant drives the whole loop: %s", async (mode) => {
  const edits = [{ find: "", replace: "Offer jasmine." }];
  const { cwd, asked } = await promptedProject([{ scenarios: [scenario("drafted")] }, { reason: "Why.", edits }]);
  const { client, call, confirmed, faults } = await connect(cwd, MODES[mode]);
  expect((await client.listTools()).tools.map(({ name }) => name).join(" ")).toBe(
    "list validate create generate import run results compare suggest verify",
  );
  expect(await call("create", { yaml: scenario("made") })).toEqual({ file: "scenarios/made.yaml", notes: [] });
  expect(await call("generate", { count: 1, save: true })).toMatchObject({ file: "scenarios/drafted.yaml" });
  expect((await call("validate", { yaml: "scenario: x\nscrpt: [a]" })).diagnostics).toContainEqual(
    expect.objectContaining({ line: 2 }),
  );
  expect(await call("validate")).toMatchObject({ valid: true, scenarios: 5 });
  expect(await call("list")).toMatchObject({ total: 5, agents: [{ name: "shop" }] });

  const progress = [];
  const run = await confirmed("run", {}, { onprogress: (step) => progress.push(step) });
  expect(run).toMatchObject({ verdict: "failed", failures: [{ scenario: "jasmine" }] });
  expect(progress).not.toEqual([]);
  expect((await call("results", { scenario: "jasmine" })).trials[0].transcript).toHaveLength(2);
  expect((await call("import", { scenario: "jasmine" })).yaml).toContain("Hi");
  expect(await call("verify")).toMatchObject({ verified: false });

  const offer = await call("suggest", { apply: true });
  expect([offer.diff, existsSync(join(cwd, "prompt.suggestion-1.md"))]).toEqual([
    expect.stringContaining("+Offer jasmine."),
    false,
  ]);
  const { tried } = await call("suggest", { apply: true, confirm: offer.confirm });
  expect([tried.fixed, tried.broke, asked.length]).toEqual([["jasmine"], [], 2]);
  expect(await call("verify", { version: tried.version })).toMatchObject({ verified: true });
  expect((await call("compare")).sides.map(({ run_id }) => run_id)).toEqual([run.run_id, tried.run_id]);
  expect((await confirmed("compare", { versions: [tried.version], trials: 1 })).sides).toHaveLength(2);
  expect(faults).toEqual([]);
});

test("a confirmation works once, for those arguments and files", async () => {
  const { cwd, model } = await promptedProject();
  const { call } = await connect(cwd);
  const offer = await call("run");
  expect(offer.estimates).toMatchObject([{ conversations: 3 }]);
  expect((await call("run", { confirm: "yes" })).error).toContain("unknown");
  expect((await call("run", { confirm: offer.confirm, trials: 50 })).error).toContain("other arguments");
  const stale = await call("run");
  writeFiles(cwd, { "scenarios/b.yaml": scenario("b") });
  expect((await call("run", { confirm: stale.confirm })).error).toContain("have changed");
  expect(model.requests).toEqual([]);
  const { confirm } = await call("run");
  const both = await Promise.all([call("run", { confirm }), call("run", { confirm })]);
  expect(both).toMatchObject([{ status: "completed" }, { error: expect.stringContaining("used") }]);
});

test("it keeps to the project, and results are small and hold no secret", async () => {
  const { cwd } = await promptedProject();
  const outside = makeProject({ "a.txt": "Hello", "a.yaml": scenario("far") });
  symlinkSync(outside, join(cwd, "link"));
  const { call } = await connect(cwd);
  for (const folder of [outside, "link", `../${outside.split("/").at(-1)}`]) {
    const errors = [
      await call("import", { file: `${folder}/a.txt` }),
      await call("generate", { from: [`${folder}/a.txt`] }),
      await call("list", { paths: [`${folder}/a.yaml`] }),
      await call("create", { yaml: scenario("new"), path: `${folder}/new.yaml` }),
    ];
    for (const error of errors) expect(JSON.stringify(error)).toMatch(/outside the (project|repository)/);
  }
  expect((await call("import", { file: ".env" })).error).toContain("may hold secrets");
  const long = (_, n) => `${scenario(`s${n}`)}description: the-shops-own-secret ${"é".repeat(900)}\n`;
  writeFiles(cwd, { "scenarios/a.yaml": Array.from({ length: 120 }, long).join("---\n") });
  const listed = await call("list");
  expect(listed).toMatchObject({ truncated: true, total: 120 });
  expect(listed.scenarios[0].description).toMatch(/^\*\*\* é/);
});

test.each(Object.keys(MODES))("cancelling a request cancels its run: %s", async (mode) => {
  const { cwd, model } = await promptedProject();
  writeFiles(cwd, { "scenarios/a.yaml": scenario("slow", "hang") });
  const { call, confirmed } = await connect(cwd, MODES[mode]);
  const stop = new AbortController();
  const running = confirmed("run", {}, { signal: stop.signal });
  await expect.poll(() => model.requests.length, { timeout: 20_000 }).toBe(1);
  stop.abort();
  await expect(running).rejects.toThrow();
  await expect.poll(() => call("results"), { timeout: 20_000 }).toMatchObject({ status: "cancelled" });
});

test("validate returns warnings", async () => {
  const { cwd } = await promptedProject([]);
  writeFiles(cwd, { "scenario/moved.yaml": scenario("moved"), "scenarios/off.yaml": "# scenario: off\n" });
  const { call } = await connect(cwd);
  expect(await call("validate")).toMatchObject({
    valid: true,
    warnings: [{ file: "scenario/moved.yaml" }, { file: "scenarios/off.yaml" }],
  });
  const draft = await call("validate", { yaml: scenario("draft").replace("tea", "/tea/i") });
  expect(draft).toMatchObject({ valid: true, names: ["draft"], warnings: [{ line: 3 }] });
});
