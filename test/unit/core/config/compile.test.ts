// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the config's own syntax for variables
import { describe, expect, test } from "vitest";
import { CONFIG, compile, problemsOf, STARTED_AT, scenario } from "../../../support/compile.ts";

const only = (text, config = CONFIG, options = {}) =>
  compile({ "tableread.yaml": config, "scenarios/a.yaml": text }, options).scenarios[0];
const said = (script, more = "") =>
  only(`scenario: a\nassertions: [{ outcome_is: done }]\nscript: ${script}\n${more}`).script.map((step) => step.caller);

describe("scenario text", () => {
  test("scalars keep their spelling", () => {
    const typed = ["01234", "+15550100", "no", "2027-03-02", "1.50", "1e3", "True", "0x1F", "12345678901234567890"];
    expect(said(`[${typed.join(", ")}]`)).toEqual(typed);
  });

  test("variables keep their type, and their spelling in text", () => {
    const fixtures = "fixtures: { variables: { price: 19.90, zip: 01234 } }";
    expect(only(scenario("a", fixtures)).variables).toEqual({ price: 19.9, zip: "01234" });
    expect(said('["{{price}} to {{zip}}", "{{price}}"]', fixtures)).toEqual(["19.90 to 01234", "19.90"]);
  });

  test("templates fill known names, once", () => {
    const script = '["{{ a }}", "{{car.make}}", "{{other}} {{constructor}}", "order {#7 and {{", "{{now}}"]';
    expect(said(script, 'fixtures: { variables: { a: "{{b}}", b: x, car: { make: Fiat } } }')).toEqual([
      "{{b}}",
      "Fiat",
      "{{other}} {{constructor}}",
      "order {#7 and {{",
      STARTED_AT,
    ]);
  });

  test("a byte order mark and Windows line ends change nothing", () => {
    expect(only(`\uFEFF${scenario("a").replaceAll("\n", "\r\n")}`)).toEqual(only(scenario("a")));
  });
});

describe("the environment", () => {
  const config = `agents:
  desk:
    type: http
    url: \${URL:-http://127.0.0.1:4310}
    timeout_seconds: \${WAIT:-5}
    headers: { X-Id: "\${ID}", X-Literal: "$\${ID}" }
  other: { type: http, url: "\${OTHER}" }`;

  test("a run reads only the variables that it needs", () => {
    const compiled = compile({ "tableread.yaml": config }, { env: { ID: "007", WAIT: "9", UNUSED: "x" } });
    expect(compiled.plan.agents.desk.config).toMatchObject({
      url: "http://127.0.0.1:4310",
      timeout_seconds: 9,
      headers: { "X-Id": "007", "X-Literal": "${ID}" },
    });
    expect(compiled.variables).toEqual({ ID: "007", WAIT: "9" });
    expect(compiled.secrets).toEqual(["007"]);
  });

  test("an empty variable is an unset one", () => {
    expect(problemsOf({ "tableread.yaml": config }, { env: { ID: "" } })).toEqual([
      "tableread.yaml:6:16 the environment variable ID is not set (set it, or put it in a .env file beside the config)",
    ]);
  });

  test("a scenario cannot read it", () => {
    const text = scenario("a").replace("Hello", '"${KEY}"');
    expect(only(text, CONFIG, { env: { KEY: "hidden" } }).script[0].caller).toBe("${KEY}");
  });
});

describe("merging", () => {
  const config = `${CONFIG}defaults:
  tags: [all]
  max_turns: 5
  assertions: [{ turns_under: 9 }]
  fixtures:
    variables: { shop: Quay, tier: gold }
    tools: { find: { returns: { a: 1 } }, book: { returns: ok } }
suites:
  core: { defaults: { max_turns: 7 } }`;

  test("maps merge, mocks are replaced, lists append and null removes", () => {
    const own = "tags: [own]\nfixtures: { variables: { tier: null, x: 1 }, tools: { find: { error: down } } }";
    const merged = only(scenario("a", own), config);
    expect(merged).toMatchObject({ tags: ["all", "own"], maxTurns: 7 });
    expect(merged.variables).toEqual({ shop: "Quay", x: 1 });
    expect(merged.mocks).toEqual({ find: { error: "down" }, book: { returns: "ok" } });
    expect(merged.assertions.map(({ at }) => `${at.file}:${at.line}`)).toEqual([
      "tableread.yaml:6",
      "scenarios/a.yaml:3",
    ]);
  });

  test("a key that is left blank removes nothing", () => {
    const script = "scenario: a\nscript: [{ caller: Hi, expect: { contains: hi } }]\n";
    const blank = only(`${script}assertions:\n#  - outcome_is: done\nfixtures:\n  tools:\n`, config);
    expect([blank.assertions.length, Object.keys(blank.mocks)]).toEqual([1, ["find", "book"]]);
    expect(only(`${script}assertions: ~`, config).assertions).toEqual([]);
  });

  test("a single tag appends like a list", () => {
    expect(only(scenario("a", "tags: own"), config).tags).toEqual(["all", "own"]);
    expect(only(scenario("a", "tags: [own]"), `${CONFIG}defaults: { tags: all }`).tags).toEqual(["all", "own"]);
  });

  test("a version overrides its agent's settings", () => {
    const files = {
      "live.md": "Live",
      "tableread.yaml": `agents:
  desk:
    type: openai
    model: m
    base_url: http://127.0.0.1:4310
    prompt: Draft
    options: { top_p: 1, seed: 3 }
    versions:
      2: { prompt_file: live.md, options: { seed: null, temperature: 0 } }`,
    };
    const { prompt, config } = compile(files, { version: "2" }).plan.agents.desk;
    expect([prompt, config.options]).toEqual(["Live", { top_p: 1, temperature: 0 }]);
  });
});

test("a name or tag that is asked for overrides the suite and `skip`", () => {
  const files = {
    "tableread.yaml": `${CONFIG}suites:\n  core: { exclude_tags: [slow], trials: 3 }`,
    "scenarios/b.yaml": scenario("b", "tags: [slow]\nskip: broken"),
  };
  const chosen = (options) => compile(files, options).scenarios.map(({ name, skip, trials }) => [name, skip, trials]);
  expect(chosen({})).toEqual([["a", undefined, 3]]);
  expect(chosen({ tags: ["slow"] })).toEqual([["b", "broken", 3]]);
  expect(chosen({ names: ["b"], trials: 2 })).toEqual([["b", undefined, 2]]);
});

test("`now` keeps its offset, and may be written with a space", () => {
  expect(only(scenario("a", "fixtures:\n  now: 2027-06-09 10:00:00+02:00")).now).toBe("2027-06-09T10:00:00+02:00");
});

test("a list or a map keeps its type in assertions and input, and is text in a message", () => {
  const { script, assertions } = only(`scenario: a
fixtures: { variables: { banned: [free, 1.50], order: { id: 7, note: "{{banned}}" } } }
script: [{ caller: "{{order}}", input: "{{order}}", expect: { excludes: "{{banned}}" } }]
assertions: [{ output: { order: "{{order}}" } }]`);
  const order = { id: 7, note: "{{banned}}" };
  expect(script).toMatchObject([
    { caller: JSON.stringify(order), input: order, expect: [{ value: ["free", "1.50"] }] },
  ]);
  expect(assertions[0].value).toEqual({ order });
});
