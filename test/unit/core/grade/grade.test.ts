import { describe, expect, test } from "vitest";
import { checksOf } from "../../../../core/grade/checks.ts";
import { grade } from "../../../../core/grade/grade.ts";
import { compile } from "../../../support/compile.ts";

const JUDGE_CONFIG =
  "agents:\n  desk: { type: http, url: http://127.0.0.1:4310/chat }\nmodels:\n  judge: { model: m, base_url: http://127.0.0.1:4311 }\n";

const checksIn = (yaml) =>
  checksOf(compile({ "tableread.yaml": JUDGE_CONFIG, "scenarios/a.yaml": `scenario: a\n${yaml}` }).scenarios[0]);
const asserting = (assertions) => checksIn(`script: [One, Two]\nassertions: ${assertions}\n`);

/** Two turns, written by hand: nothing was played. `more` goes before the last answer. */
const conversation = (fields = {}, more = []) => ({
  id: "c1",
  now: "2027-01-05",
  onPhone: false,
  history: [],
  transcript: [
    { role: "caller", turn: 1, text: "One" },
    { role: "agent", turn: 1, text: "The PIN is 1234." },
    { role: "caller", turn: 2, text: "Two" },
    ...more,
    { role: "agent", turn: 2, text: "Goodbye." },
  ],
  turns: [0, 1].map((step) => ({ turn: step + 1, step, last_ms: 0 })),
  capabilities: ["tool_calls"],
  usage: {},
  trace: [],
  endedBy: "script",
  notes: [],
  ...fields,
});

const unusedJudge = async () => expect.unreachable("the judge was asked");
const statusesOf = ({ checks }) => Object.fromEntries(checks.map(({ id, status }) => [id, status]));

describe("check ids", () => {
  const ids = (yaml) => checksIn(yaml).list.map(({ id }) => id);

  test("name the step and the assertion, and count repeats", () => {
    const yaml = `script:
  - { caller: One, expect: [{ contains: a }, { contains: b }] }
  - { caller: Two, expect: { rubric: Polite. }, reference: Goodbye. }
assertions: [{ transcript_contains: a }, { rubric: [Brief., Kind.] }]
ideal_outcome: Done.
`;
    expect(ids(yaml)).toEqual([
      "step-1/transcript_contains",
      "step-1/transcript_contains-2",
      "step-2/rubric",
      "transcript_contains",
      "rubric",
      "rubric-2",
      "reference",
      "ideal_outcome",
    ]);
  });

  test("stay the same when lines move or other assertions are added", () => {
    const moved = "# A comment\nassertions:\n\n  - turns_under: 5\n  - tool_called: a\nscript: [One]\n";
    expect(ids("script: [One]\nassertions: [{ tool_called: a }]\n")).toEqual(["tool_called"]);
    expect(ids(moved)).toEqual(["turns_under", "tool_called"]);
  });
});

describe("grading", () => {
  test("needs only plain data, and leaves it unchanged", async () => {
    const given = conversation();
    const checks = asserting("[{ transcript_contains: goodbye }, { transcript_excludes: PIN }]");
    const graded = await grade(given, JSON.parse(JSON.stringify(checks)), unusedJudge);
    expect(graded.status).toBe("failed");
    expect(statusesOf(graded)).toEqual({ transcript_contains: "passed", transcript_excludes: "failed" });
    expect(given).toEqual(conversation());
  });

  test("asks the judge once, with each step's turns, and only when all else passed", async () => {
    const checks = checksIn(
      "script: [One, { caller: Two, expect: { rubric: Brief. } }]\nassertions: [{ rubric: Kind. }]\n",
    );
    const asked = [];
    const judge = async ({ criteria }) => {
      asked.push(criteria);
      return { judgements: [true, false].map((passed) => ({ passed, reason: "Because." })) };
    };
    expect(statusesOf(await grade(conversation(), checks, judge))).toEqual({
      "step-2/rubric": "passed",
      rubric: "failed",
    });
    expect(asked).toEqual([[{ text: "Brief.", turns: [2] }, { text: "Kind." }]]);

    const failing = await grade(conversation(), asserting("[{ rubric: Kind. }, { turns_under: 2 }]"), unusedJudge);
    expect(statusesOf(failing)).toEqual({ turns_under: "failed", rubric: "skipped" });
  });

  test("has no verdict when the judge gives none", async () => {
    const error = { source: "judge", code: "judge_failed", message: "No." };
    const graded = await grade(conversation(), asserting("[{ rubric: Kind. }]"), async () => ({ error }));
    expect(graded).toMatchObject({ status: "errored", error, checks: [{ status: "skipped" }] });
  });

  test.each(["error", "cancelled"])("never passes a conversation that was ended by %s", async (endedBy) => {
    const graded = await grade(conversation({ endedBy }), asserting("[{ transcript_contains: goodbye }]"), unusedJudge);
    expect([graded.status, statusesOf(graded)]).toEqual(["errored", { transcript_contains: "skipped" }]);
  });
});

describe("a verdict does not depend on a message's wording", () => {
  const invented = (turn) => ({ notes: [{ kind: "invented_detail", turn, message: "Reworded, with a 7 in it." }] });

  test("a made-up detail excuses a later failure, and not an earlier forbidden phrase", async () => {
    const later = await grade(conversation(invented(2)), asserting("[{ transcript_contains: shipped }]"), unusedJudge);
    expect(later).toMatchObject({ status: "errored", error: { code: "invented_detail" } });
    const earlier = await grade(conversation(invented(2)), asserting("[{ transcript_excludes: PIN }]"), unusedJudge);
    expect(earlier.status).toBe("failed");
  });

  test("a note that only reads like a made-up detail excuses nothing", async () => {
    const message = 'On turn 1 the simulated caller said "88123456", which is not among its facts.';
    const given = conversation({ notes: [{ kind: "other", turn: 1, message }] });
    expect((await grade(given, asserting("[{ transcript_contains: shipped }]"), unusedJudge)).status).toBe("failed");
  });

  test("a call with no mock excuses a later failure, unless the call was forbidden", async () => {
    const call = { role: "tool", turn: 2, name: "refund", arguments: {}, origin: "blocked", error: "Reworded." };
    const given = conversation({}, [{ ...call, unmatched: "case" }]);
    expect((await grade(given, asserting("[{ transcript_contains: shipped }]"), unusedJudge)).error).toMatchObject({
      code: "missing_mock",
      message: "The agent called refund, which no mock answers: no case matches the call",
    });
    expect((await grade(given, asserting("[{ tool_not_called: refund }]"), unusedJudge)).status).toBe("failed");
  });
});

test("a rubric that is added later is not judged on a turn whose trace did not show its calls", async () => {
  const unseen = [{ capabilities: ["tool_calls"], reason: "the trace was not waited for" }];
  const turns = conversation().turns.map((turn) => ({ ...turn, unseen }));
  const result = await grade(conversation({ turns }), asserting("[rubric: The agent refunds nothing.]"), unusedJudge);
  expect(result).toMatchObject({ status: "errored", error: { code: "missing_evidence" } });
});
