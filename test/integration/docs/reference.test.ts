import { spawnSync } from "node:child_process";
import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";
import { describe, expect, test } from "vitest";
import { AGENT_TYPES } from "../../../core/agents/index.ts";
import { editorSchemas } from "../../../core/config/schema/editor.ts";
import { runResult } from "../../../core/types/run.ts";
import { LIMITS } from "../../../core/util/limits.ts";
import { fillRegions } from "../../../scripts/docs/regions.ts";
import { makeProject, REPOSITORY } from "../../support/project.ts";

const read = (path) => readFileSync(join(REPOSITORY, path), "utf8");
const region = (request) => `<!-- generated: ${request} -->\n<!-- end -->\n`;
const generated = (request) => fillRegions(region(request)).replace(/ +/g, " ");

describe("the generator", () => {
  const generate = (...args) =>
    spawnSync(process.execPath, [join(REPOSITORY, "scripts/docs/main.ts"), ...args], { encoding: "utf8" });

  test("--check fails on a stale page and leaves it alone, and passes once the page is filled", () => {
    const stale = "# Gate\n\n<!-- generated: keys config.gate -->\nold table\n<!-- end -->\n\nWritten text.\n";
    const folder = makeProject({ "gate.md": stale });
    const page = () => readFileSync(join(folder, "gate.md"), "utf8");

    expect(generate(folder, "--check")).toMatchObject({ status: 1, stderr: expect.stringContaining("gate.md") });
    expect(page()).toBe(stale);

    expect(generate(folder)).toMatchObject({ status: 0, stderr: "" });
    expect(page()).toMatch(/^# Gate\n\n<!-- generated: keys config.gate -->\n\n\| Key .*\n\nWritten text.\n$/s);
    expect(page()).not.toContain("old table");
    expect(generate(folder, "--check")).toMatchObject({ status: 0, stderr: "" });
  });

  test.each([
    [region("tables"), "is not one of keys, fields"],
    [region("keys config.gates"), "no schema has keys at config.gates"],
    [region("keys agent.http -agnet"), "no schema has keys at agnet"],
    [region("limit sockets"), "LIMITS has no sockets"],
    ["<!-- generated: routes -->\nWritten text.\n", "has no <!-- end -->"],
    [`<!-- generated: routes -->\nWritten text.\n${region("assertions")}`, "has no <!-- end -->"],
  ])("a mistake in a region is an error: %j", (page, message) => {
    expect(() => fillRegions(page)).toThrow(message);
  });

  test.each([
    ["keys config.gate", "| `max_trials` | integer up to 1000 | `20` |"],
    ["keys mock +lookup", "| `lookup.by` | text or list of text | Required |"],
    ["keys agent.openai -agent", "| `api` | `chat` or `responses` | |"],
    ["fields result.scenarios.trials.transcript.tool", "| `error` | text (optional) |"],
    ["commands", "| `--parallelism <n\\|auto>` |"],
    ["assertions", "In `expect`, `contains` is short for it."],
    ["action-inputs", "| `comment` | `always` |"],
    ["action-outputs", "| `run-url` |"],
    ["routes", "| `DELETE /v1/test-runs/{id}` |"],
  ])("%s has %s", (request, row) => {
    expect(generated(request)).toContain(row);
  });

  test("an agent type's table leaves out the keys of every agent", () => {
    expect(generated("keys agent")).toContain("| `only_tags` |");
    expect(generated("keys agent.http -agent")).not.toContain("| `only_tags` |");
  });

  test("a region inside a line stays on that line", () => {
    const row = (value) => `| File | <!-- generated: limit fileBytes -->${value}<!-- end --> |`;
    expect(fillRegions(row("1 MB"))).toBe(row("8 MB"));
  });
});

describe("the reference", () => {
  const pages = globSync("docs/reference/*.md", { cwd: REPOSITORY }).map((page) => fillRegions(read(page)));
  const text = pages.join("\n");
  const wordsInCode = new Set(text.match(/(?<!`)`[^`\n]+`/g).flatMap((span) => span.match(/[\w$]+/g) ?? []));

  /** The names under every `properties` in a JSON Schema. */
  function keysIn(schema) {
    if (typeof schema !== "object" || schema === null) return [];
    return [...Object.keys(schema.properties ?? {}), ...Object.values(schema).flatMap(keysIn)];
  }

  test("names every key of the config and of a scenario", () => {
    const keys = [...new Set(keysIn(editorSchemas()))];
    expect(keys.length).toBeGreaterThan(100);
    expect(keys.filter((key) => !wordsInCode.has(key))).toEqual([]);
  });

  test("explains every error code, kind of note and cause of a stop", () => {
    const trial = runResult.shape.scenarios.element.shape.trials.element.shape;
    const values = [
      ...trial.error.unwrap().shape.code.unwrap().unwrap().options,
      ...trial.typed_notes.unwrap().element.shape.kind.unwrap().options,
      ...runResult.shape.stopped.unwrap().shape.cause.unwrap().unwrap().options,
    ];
    const firstCells = read("docs/reference/reports.md").match(/^\| `[^|]+/gm);
    expect(values.filter((value) => !firstCells.some((cell) => cell.includes(`\`${value}\``)))).toEqual([]);
  });

  test("has a region for every agent type and every limit", () => {
    const requests = [
      ...AGENT_TYPES.map(({ type, isPrompt }) => `keys agent.${type} -agent${isPrompt ? "" : " -service"}`),
      ...Object.keys(LIMITS).map((name) => `limit ${name}`),
    ];
    expect(requests.filter((request) => !text.includes(`<!-- generated: ${request} -->`))).toEqual([]);
  });
});

describe("links", () => {
  const patterns = ["README.md", "docs/**/*.md", "examples/*/README.md"];
  const pages = globSync(patterns, { cwd: REPOSITORY });
  const rendered = {};

  function htmlOf(page) {
    const options = { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] };
    rendered[page] ??= micromark(read(page), options);
    return rendered[page];
  }

  /** The anchors that GitHub gives a page's headings. A repeated one gets a number. */
  function anchorsOf(page) {
    const seen = [];
    return [...htmlOf(page).matchAll(/<h\d>(.*?)<\/h\d>/g)].map(([, heading]) => {
      const words = heading.replace(/<[^>]+>|&\w+;/g, "").toLowerCase();
      const anchor = words.replace(/[^\p{L}\p{N} _-]/gu, "").replaceAll(" ", "-");
      const repeats = seen.filter((earlier) => earlier === anchor).length;
      seen.push(anchor);
      return repeats === 0 ? anchor : `${anchor}-${repeats}`;
    });
  }

  function resolves(page, link) {
    const [path, anchor] = decodeURI(link).split("#");
    const target = path ? join(dirname(page), path) : page;
    return existsSync(join(REPOSITORY, target)) && (anchor === undefined || anchorsOf(target).includes(anchor));
  }

  test("a missing file or anchor does not resolve", () => {
    const links = ["gate.md#what-blocks", "#exit-codes", "gate.md#exit-codes", "gates.md"];
    expect(links.map((link) => resolves("docs/reference/cli.md", link))).toEqual([true, true, false, false]);
  });

  test.each(pages)("every relative link in %s resolves", (page) => {
    const links = [...htmlOf(page).matchAll(/<(?:a|img)\s[^>]*?\b(?:href|src)="([^"]*)"/g)].map(([, to]) => to);
    expect(links.filter((link) => !/^[a-z]+:/.test(link) && !resolves(page, link))).toEqual([]);
  });
});
