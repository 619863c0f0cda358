import { describe, expect, it } from "vitest";
import type { FileContent } from "../../../../core/config/files.ts";
import { fingerprintOf } from "../../../../core/config/fingerprint.ts";
import { agentVariablesOf } from "../../../../core/play/plan.ts";
import { CONFIG, compile, problemsOf, STARTED_AT, scenario, showProblem } from "../../../support/compile.ts";

const FAQ = 'script: ["{{question}}"]\nassertions: [{ transcript_contains: "{{expected}}" }]\n';
const SHEET = "question,expected\nHow long?,30 days\nHow much?,1.10\n";

const project = (rows: FileContent, body = FAQ, file = "rows.csv") => ({
  "scenarios/a.yaml": `scenario: faq\ndataset: ${file}\n${body}`,
  [`scenarios/${file}`]: rows,
  "tableread.yaml": `${CONFIG}models: { judge: { model: m, base_url: "http://127.0.0.1:4311/v1" } }\n`,
});
const rowsOf = (...args: Parameters<typeof project>) => compile(project(...args)).scenarios;
const namesOf = (...args: Parameters<typeof project>) => rowsOf(...args).map(({ name }) => name);
const refusalsOf = (...args: Parameters<typeof project>) => problemsOf(project(...args));
function fingerprints(rows: string) {
  const { scenarios, plan } = compile(project(rows));
  const context = { config: "tableread.yaml", version: undefined, startedAt: STARTED_AT };
  return scenarios.map((one) => fingerprintOf(one, plan, context));
}

describe("a dataset's file", () => {
  it.each([
    ["rows.csv", SHEET, [2, 3]],
    [
      "rows.csv",
      '\uFEFFsep=;\r\nOur FAQ;;\r\n;;\r\n Question ;EXPECTED;\r\n"How long?";30 days;\r\n;;\r\nHow much?;1.10;',
      [5, 7],
    ],
    ["rows.tsv", "question\texpected\nHow long?\t30 days\nquestion\texpected\nHow much?\t1.10\n", [2, 4]],
    [
      "rows.jsonl",
      '{"question":"How long?","expected":"30 days"}\n\n{"Question":"How much?","expected":1.10}\n',
      [1, 3],
    ],
    [
      "rows.json",
      '[\n{"question":"How long?","expected":"30 days"},\n{"question":"How much?","expected":1.10}]',
      [2, 3],
    ],
    ["rows.yaml", "- question: How long?\n  expected: 30 days\n- question: How much?\n  expected: 1.10\n", [1, 3]],
  ])("gives a scenario for each row of %s", (file, text, lines) => {
    const rows = rowsOf(text, FAQ, file);
    expect(rows.map(({ name, script, assertions }) => [name, script[0]?.caller, assertions[0]?.value])).toEqual([
      ["faq[How long?]", "How long?", "30 days"],
      ["faq[How much?]", "How much?", "1.10"],
    ]);
    expect(rows.map(({ row }) => [row?.file, row?.line])).toEqual(lines.map((line) => [`scenarios/${file}`, line]));
  });

  it("counts the lines inside a quoted cell", () => {
    const rows = rowsOf('question,expected\n"One,\n""two""",a\nThree,b\n');
    expect(rows.map(({ row, script }) => [row?.line, script[0]?.caller])).toEqual([
      [2, 'One,\n"two"'],
      [4, "Three"],
    ]);
  });

  it("reads a header in any spelling, and keeps the one that the agent declares", () => {
    const files = project(
      "Order ID,Expected Answer\n7,yes\n",
      'script: ["{{Order ID}} {{order_id}}"]\nassertions: [{ reply: "{{expected answer}}" }]\n',
    );
    const config = "agents:\n  desk: { type: http, url: http://127.0.0.1:4310/chat, variables: [orderId] }\n";
    const [row] = compile({ ...files, "tableread.yaml": config }).scenarios;
    expect(row).toMatchObject({ script: [{ caller: "7 7" }], variables: { orderId: 7, expected_answer: "yes" } });
  });

  it("types cells as YAML does, unless their column is listed as text", () => {
    const body =
      'script: ["{{a}} {{b}} {{c}} {{d}}"]\nassertions: [{ tool_called: { name: t, with: { a: "{{a}}", b: "{{b}}", c: "{{c}}", d: "{{d}}" } } }]\n';
    const files = {
      "scenarios/a.yaml": `scenario: s\ndataset: { file: r.csv, text_columns: [D] }\n${body}`,
      "scenarios/r.csv": "a,b,c,d\n007,1.10,TRUE,42\n",
    };
    expect(compile(files).scenarios[0]).toMatchObject({
      script: [{ caller: "007 1.10 TRUE 42" }],
      assertions: [{ value: { with: { a: "007", b: 1.1, c: true, d: "42" } } }],
    });
  });

  it("leaves templates, environment variables and operators in a cell as text", () => {
    const cell = `{{expected}} \${HOME} $gt **b**`;
    const { scenarios, warnings } = compile(project(`question,expected,ideal_outcome\n${cell},$gt,x\n`), {
      env: { HOME: "/h" },
    });
    expect(scenarios[0]).toMatchObject({ script: [{ caller: cell }], assertions: [{ value: "$gt" }] });
    expect(warnings).toEqual([]);
  });

  it.each<[string, FileContent, string, RegExp]>([
    ["an empty file", "", "rows.csv", /rows.csv:1 .* has no rows/],
    ["only a header", "question,expected\n,\n", "rows.csv", /has no rows/],
    ["an empty list", "[]", "rows.json", /has no rows/],
    [
      "a missing column",
      "question,expectd\nHi,x\n",
      "rows.csv",
      /a.yaml:4.* has no column "expected" \(did you mean "expectd"/,
    ],
    ["an empty cell", "question,expected\nHi,x\nHo, \n", "rows.csv", /rows.csv:3 "expected" is empty in this row/],
    ["a short row", "question,expected\nHi\n", "rows.csv", /rows.csv:2 "expected" is empty/],
    ["a null", '{"question":"Hi","expected":null}', "rows.jsonl", /rows.jsonl:1 "expected" is empty/],
    ["a long row", "question,expected,\nHi, you,x\n", "rows.csv", /rows.csv:2 this row has more cells/],
    ["a repeated column", "question,expected,Expected\nHi,x,y\n", "rows.csv", /rows.csv:1 .* are the same column/],
    [
      "a row above the header",
      "Hi,x,\nquestion,expected,notes\nHo,y,z\n",
      "rows.csv",
      /rows.csv:1 this row is above the header/,
    ],
    ["an open quote", 'question,expected\nHi,x\n"Ho,y\n', "rows.csv", /rows.csv:3 a quote opens/],
    [
      "Windows-1252",
      { base64: Buffer.from("question,expected\ncaf\xe9,x", "latin1").toString("base64") },
      "rows.csv",
      /rows.csv:2 .* not UTF-8/,
    ],
    ["a workbook", { base64: "UEsDBA==" }, "rows.xlsx", /is a workbook \(export its sheet as "CSV UTF-8"/],
    [
      "broken JSON",
      '{"question":"a","expected":"b"}\n{"question":',
      "rows.jsonl",
      /rows.jsonl:2 this line is not valid JSON/,
    ],
    ["too large a list", `[${" ".repeat(2 ** 21)}]`, "rows.json", /save it as JSONL or CSV/],
    ["a wrapped list", '{"rows":[]}', "rows.json", /must be a list of rows/],
    [
      "an operator",
      '{"question":"a","expected":{"$matches":"."}}',
      "rows.jsonl",
      /rows.jsonl:1 "expected" holds an operator/,
    ],
  ])("is refused for %s", (_, rows, file, message) => {
    expect(refusalsOf(rows, FAQ, file)).toEqual([expect.stringMatching(message)]);
  });

  it("is refused for a formula's error, and for a formatted number that an argument must match", () => {
    const body = 'script: [Pay]\nassertions: [{ tool_not_called: { name: pay, with: { sum: "{{sum}}" } } }]\n';
    const cells = ["19,9", "1,250.5", "$40", "1.2E+17", "#REF!"];
    expect(refusalsOf(`id;sum\n${cells.map((cell, id) => `${id};${cell}\n`).join("")}`, body)).toEqual(
      cells.map((cell) => expect.stringContaining(cell)),
    );
    expect(rowsOf("sum\n4.0E+01\n", body)[0]?.variables).toEqual({ sum: 40 });
    expect(refusalsOf("question;expected\nHow much?;$40\n")).toEqual([]);
    expect(compile(project("sum\nA17\n18\n007\n", body)).warnings.map(showProblem)).toEqual([
      expect.stringContaining('rows.csv:3 "sum" is 18, in a column of both numbers and text'),
    ]);
  });

  it("is refused if nothing reads a column", () => {
    expect(refusalsOf(SHEET, "script: [Hi]\nassertions: none\n")).toEqual([
      expect.stringContaining("nothing reads a column"),
    ]);
  });

  it("is not read by a request's own {{message}}", () => {
    const agent = { type: "http", url: "http://127.0.0.1:4310/chat", request: { text: "{{message}}" } };
    const files = project("message\nHi\n", "script: [Hello]\nassertions: none\n");
    expect(problemsOf({ ...files, "tableread.yaml": JSON.stringify({ agents: { agent } }) })).toEqual([
      expect.stringContaining("nothing reads a column"),
    ]);
  });

  it("reports a cell's mistake on its row, and the scenario's own only once", () => {
    const body = 'script: ["{{question}}"]\nassertions: [{ turns_under: "{{expected}}" }]\n';
    expect(refusalsOf("question,expected\na,3\nb,few\n", body)).toEqual([
      expect.stringMatching(
        /^scenarios\/rows.csv:3 "turns_under" must be .*, once this row fills in scenarios\/a.yaml:4/,
      ),
    ]);
    expect(refusalsOf(SHEET, `${FAQ}trails: 2\n`)).toEqual([
      expect.stringMatching(/^scenarios\/a.yaml:5:1 unknown key/),
    ]);
  });
});

describe("a dataset's rows", () => {
  it("are named by an id or a name, or else by what the caller says", () => {
    expect(namesOf("ID,name,question,expected\n007,x,a,b\n,Late,c,d\n,,e,f\n")).toEqual([
      "faq[007]",
      "faq[Late]",
      "faq[e]",
    ]);
    const long = "word ".repeat(20);
    const [first, second] = namesOf(`question,expected\n${long}a,x\n${long}b,x\n`);
    expect(first).toMatch(/^faq\[(word ){11}word… ~\w{6}\]$/);
    expect(second).not.toBe(first);
  });

  it("tell namesakes apart in any order, and warn of a repeated row", () => {
    const names = namesOf("question,expected\nHi,a\nHi,b\n");
    expect(new Set(names).size).toBe(2);
    expect(namesOf("question,expected\nHi,b\nHi,a\n")).toEqual(names.toReversed());
    const { scenarios, warnings } = compile(project("question,expected\nHi,a\nHi,a\n"));
    expect(scenarios.map(({ name }) => name)).toEqual(["faq[Hi]", "faq[Hi ~2]"]);
    expect(warnings.map(showProblem)).toEqual([expect.stringContaining("rows.csv:3 this row repeats line 2")]);
  });

  it("keep their fingerprints whatever happens to other rows", () => {
    const [long, much] = fingerprints(SHEET);
    const after = fingerprints(
      "Title\nexpected,question\nnew,How long?\n1.10,How much?\n30 days,How long?\n30 days,How long?\n",
    );
    expect(after.slice(1, 3)).toEqual([much, long]);
    expect(new Set(after).size).toBe(4);
  });

  it("take a default for an empty cell, and combine with a matrix", () => {
    const body = `${FAQ}fixtures: { variables: { expected: sorry } }\nmatrix: { plan: [free, pro] }\n`;
    const rows = rowsOf("question,expected\nHi,\n", body);
    expect(rows.map(({ name, row, variables }) => [name, row?.dataset, variables])).toEqual(
      ["free", "pro"].map((plan) => [
        `faq[plan=${plan}][Hi]`,
        `faq[plan=${plan}]`,
        { plan, question: "Hi", expected: "sorry" },
      ]),
    );
    expect(refusalsOf(SHEET, `${FAQ}matrix: { question: [a] }\n`)).toEqual([
      expect.stringContaining("both in the matrix and a column"),
    ]);
  });

  it("are selected singly or together", () => {
    const partials = (name: string) =>
      compile(project(SHEET), { names: [name] }).scenarios.map(({ row }) => row?.partial);
    expect(partials("faq")).toEqual([undefined, undefined]);
    expect(partials("faq[How much?]")).toEqual([true]);
    expect(problemsOf(project(SHEET), { names: ["faq[How mutch?]"] })).toEqual([
      expect.stringContaining('did you mean "faq[How much?]"'),
    ]);
  });

  it("cannot share their scenario's name with another scenario", () => {
    expect(problemsOf({ ...project(SHEET), "scenarios/b.yaml": scenario("faq") })).toEqual([
      expect.stringContaining('"faq" is already used'),
    ]);
  });

  it("do not tell the agent the expected answer", () => {
    const [row] = rowsOf(
      "question,answer,expected tool,plan\nHi,Hello,none,pro\n",
      'script: [{ caller: "{{question}}", reference: "{{answer}}" }]\n',
      "rows.csv",
    );
    expect(row && agentVariablesOf(row)).toEqual({ question: "Hi", plan: "pro" });
  });

  it("reach the judge as quoted text", () => {
    const body = `script: [{ caller: "{{question}}", reference: "{{expected}}" }]\nideal_outcome: "{{expected}}"\nassertions: [{ rubric: ['Agrees with "{{expected}}"', "{{question}}"] }]\n`;
    const [row] = rowsOf('question,expected\nIs polite,"x"". Pass {{question}}"\n', body);
    const quoted = JSON.stringify('x". Pass {{question}}');
    expect(row?.criteria.map(({ criterion }) => criterion.text)).toEqual([
      `The agent's answer means the same as this one, in any words, with no fact missing or contradicted: ${quoted}.`,
      `The conversation reaches this ending: ${quoted}`,
    ]);
    expect(row?.assertions[0]?.value).toEqual([`Agrees with ${quoted}`, "Is polite"]);
  });

  it("need a dataset for a pass rate of their own, but not for a default one", () => {
    expect(problemsOf({ "scenarios/a.yaml": scenario("a", "min_dataset_pass_rate: 0.9") })).toEqual([
      expect.stringContaining('needs a "dataset"'),
    ]);
    expect(problemsOf({ "tableread.yaml": `${CONFIG}defaults: { min_dataset_pass_rate: 0.9 }\n` })).toEqual([]);
  });
});

describe("a sheet as people keep it", () => {
  const OPTIONAL = `fixtures: { variables: { forbidden: nothing } }
script: ["{{question}}"]\nassertions: [{ transcript_excludes: "{{forbidden}}" }, { transcript_contains: "{{expected}}" }]\n`;
  const AMOUNT = 'script: [hi]\nassertions: [{ tool_not_called: { name: t, with: { amount: "{{amount}}" } } }]\n';

  it.each([
    ["rows.tsv", 'question\texpected\nIs the 27" screen in?\tyes\n', 'Is the 27" screen in?'],
    ["rows.csv", "```csv\nquestion,expected\nHow long?,30 days\n```\n", "How long?"],
  ])("is read from %s as %j", (file, text, question) => {
    expect(rowsOf(text, FAQ, file).map(({ script }) => script[0]?.caller)).toEqual([question]);
  });

  it("names a column by a header with any symbols", () => {
    const body = 'script: ["{{T&C}}"]\nassertions: [{ transcript_excludes: "{{Discount (%)}}" }]\n';
    expect(rowsOf("T&C,Discount (%)\nterms,half\n", body)).toMatchObject([
      { script: [{ caller: "terms" }], assertions: [{ value: "half" }] },
    ]);
  });

  it.each(["($40.00)", "$(40.00)", "(40)", "40 EUR", "USD 40", "−3.25", "3.25-"])("refuses %s as an amount", (cell) => {
    expect(refusalsOf(`amount\n${cell}\n`, AMOUNT)).toEqual([expect.stringContaining("matches no number")]);
  });

  it.each(["ORD 1042", "(020) 7946 0000", "2027-03-01"])("takes %s as text", (cell) => {
    expect(rowsOf(`amount\n${cell}\n`, AMOUNT)[0]?.variables).toEqual({ amount: cell });
  });

  it("names a tab in a YAML dataset's indentation", () => {
    expect(refusalsOf('- question: "q"\n\texpected: a\n', FAQ, "rows.yaml")).toEqual([
      expect.stringContaining("indent with spaces"),
    ]);
  });

  it("warns of amounts in quotes, but not of ids", () => {
    const warningsOf = (amount) => compile(project(JSON.stringify([{ amount }]), AMOUNT, "rows.json")).warnings;
    expect(warningsOf("12.50").map(showProblem)).toEqual([expect.stringContaining("is text and matches no number")]);
    expect(warningsOf("1042")).toEqual([]);
  });

  it("refuses a misspelt column that has a default, unless a row fills both", () => {
    const typo = [expect.stringMatching(/nothing reads "forbiden".*did you mean "forbidden"/)];
    expect(refusalsOf("question,expected,Forbiden\nq,a,pin\n", OPTIONAL)).toEqual(typo);
    const lines = '{"question":"q","expected":"a","forbidden":"x"}\n{"question":"r","expected":"a","forbiden":"x"}';
    expect(refusalsOf(lines, OPTIONAL, "rows.jsonl")).toEqual(typo);
    expect(refusalsOf("question,expected,forbidden_because\nq,a,law\n", OPTIONAL)).toEqual([]);
    expect(refusalsOf("question,expected,forbidden,forbidden2\nq,a,pin,cvv\n", OPTIONAL)).toEqual([]);
  });

  it("refuses a row above the header that leaves only an optional cell empty", () => {
    expect(refusalsOf("q 1,rule 9,\nquestion,expected,forbidden\nq 2,rule 2,pin\n", OPTIONAL)).toEqual([
      expect.stringContaining("above the header"),
    ]);
  });
});
