import { expect, test } from "vitest";
import { startModel } from "../../../fakes/model.ts";
import { problemsOf } from "../../../support/compile.ts";
import { play, serving } from "../../../support/hosts.ts";

const CLEAN = {
  "tableread.yaml": `agents:
  café:
    type: openai
    model: m
    base_url: \${MODEL_URL}
    prompt_file: prompt.md
    tools_file: tools.json
    signals: { reserve: { outcome: réservé } }
models:
  judge: { model: m, base_url: "\${MODEL_URL}" }
`,
  "prompt.md": "You work at the café.\nIt is {{day}}.\n",
  "tools.json": '[\n  { "name": "reserve", "inputSchema": { "type": "object" } }\n]\n',
  "scenarios/a.yaml": `scenario: crème
agent: café
fixtures:
  variables: { day: Friday }
  tools:
    reserve: { returns: done }
script:
  - caller: |
      A table for Zoë,
      please.
    expect:
      - tool_called: { name: reserve, with: { name: Zoë } }
assertions:
  - tool_called: { name: reserve, with: { name: Zoë }, times: 1 }
  - outcome_is: réservé
  - transcript_contains: à bientôt
  - transcript_excludes: Zoë
  - tool_called: { name: reserve, with: { name: { $equals: Zoë, $contains: oë } } }
`,
};

const each = (change, only = /./) =>
  Object.fromEntries(Object.entries(CLEAN).map(([path, text]) => [path, only.test(path) ? change(text) : text]));
const withMark = (text) => `\ufeff${text}`;
const withCrlf = (text) => text.replaceAll("\n", "\r\n");
const decomposed = (text) => text.normalize("NFD");
const withAnchors = (text) =>
  text
    .replace("model: m\n", "model: &model m\n")
    .replace("{ model: m,", "{ <<: { model: *model },")
    .replace("{ name: reserve, with: { name: Zoë } }", "&call { name: reserve, with: { name: Zoë } }")
    .replace("{ name: reserve, with: { name: Zoë }, times", "{ <<: *call, times");

const SAVED = {
  "a byte order mark": each(withMark),
  CRLF: each(withCrlf),
  "no last line break": each((text) => text.trimEnd(), /yaml|json/),
  "decomposed accents": each(decomposed),
  "decomposed accents in the scenario alone": each(decomposed, /scenarios/),
  "decomposed accents in the config alone": each(decomposed, /tableread/),
  "anchors and merge keys": each(withAnchors),
  "all of these": each((text) => withMark(withCrlf(decomposed(withAnchors(text))))),
};

/** What the model was sent and what came of it. Accents may travel in either form. */
async function outcomeOf(files) {
  const reserve = { toolCalls: [{ name: "reserve", arguments: { name: "Zoë" } }] };
  const model = await serving(startModel(({ toolResults }) => (toolResults.length ? "À bientôt, Zoë." : reserve)));
  const result = await play(files, { env: { MODEL_URL: model.url } });
  const [{ name, line, trials }] = result.scenarios;
  const checks = trials[0].checks.map((check) => `${check.line} ${check.assertion} ${check.status}`).sort();
  const [{ system, lastUser }] = model.requests;
  return JSON.parse(JSON.stringify({ name, line, system, lastUser, checks }).normalize());
}

test.each(Object.entries({ "nothing unusual": CLEAN, ...SAVED }))("files with %s play alike", async (_, files) => {
  expect(await outcomeOf(files)).toEqual({
    name: "crème",
    line: 1,
    system: "You work at the café.\nIt is Friday.\n",
    lastUser: "A table for Zoë,\nplease.\n",
    checks: [
      "12 tool_called passed",
      "14 tool_called passed",
      "15 outcome_is passed",
      "16 transcript_contains passed",
      "17 transcript_excludes failed",
      "18 tool_called passed",
    ],
  });
});

test.each(Object.entries(SAVED))("files with %s have their mistakes on the same line and column", (_, files) => {
  const misspelt = (saved, path, right, wrong) => problemsOf({ ...saved, [path]: saved[path].replace(right, wrong) });
  for (const [path, right, wrong, place] of [
    ["tableread.yaml", "agents", "agnets", "1:1"],
    ["tableread.yaml", "tools_file", "tool_file", "7:5"],
    ["scenarios/a.yaml", "scenario", "senario", "1:1"],
    ["scenarios/a.yaml", "transcript_excludes", "transcript_exclude", "17:5"],
  ]) {
    expect(misspelt(files, path, right, wrong)).toContainEqual(
      expect.stringContaining(`${path}:${place} unknown key "${wrong}"`),
    );
  }
});

test("an emptied prompt and a commented JSON file are refused by name", () => {
  expect(problemsOf({ ...CLEAN, "prompt.md": "\r\n" })).toContain("tableread.yaml:6:5 prompt.md is empty");
  expect(problemsOf({ ...CLEAN, "tools.json": `// Tools\n${CLEAN["tools.json"]}` })).toContainEqual(
    expect.stringMatching(/^tools\.json:1:.*JSON has none/),
  );
});
