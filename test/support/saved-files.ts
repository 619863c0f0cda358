// One project, and the ways in which different editors and systems may save its files.
export const CLEAN = {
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

export const SAVED = {
  "a byte order mark": each(withMark),
  CRLF: each(withCrlf),
  "no last line break": each((text) => text.trimEnd(), /yaml|json/),
  "decomposed accents": each(decomposed),
  "decomposed accents in the scenario alone": each(decomposed, /scenarios/),
  "decomposed accents in the config alone": each(decomposed, /tableread/),
  "anchors and merge keys": each(withAnchors),
  "all of these": each((text) => withMark(withCrlf(decomposed(withAnchors(text))))),
};
