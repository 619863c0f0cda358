import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { answerDigests, compareAnswers } from "../../../core/run/measures.ts";
import { digest } from "../../../core/util/digest.ts";
import { answerLines, comparisonLines } from "../../../report/diff.ts";
import { Comparison } from "../../../report/html/trial/comparison.tsx";
import { answerChanges, failureComparison } from "../../../report/view/changes.ts";
import { align } from "../../../report/view/comparison/align.ts";
import { fieldChanges } from "../../../report/view/comparison/fields.ts";
import { compareConversations } from "../../../report/view/comparison/index.ts";
import { markWords } from "../../../report/view/comparison/words.ts";
import { passedTrial, resultOf } from "../../support/results.ts";
import { reword } from "../../support/reword.ts";

let used = 0;
/** Looks random, and is the same in every run. */
const randomUUID = () => digest(`${used++}`).replace(/(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const call = (name, given = {}, result = undefined) => ({
  role: "tool",
  name,
  arguments: given,
  result,
  origin: "mocked",
});
const says = (text, more = {}) => ({ role: "agent", text, ...more });
/** Each turn is what the caller says, and then the agent's entries. */
const talk = (...turns) =>
  turns.flatMap(([text, ...entries], index) =>
    [{ role: "caller", text }, ...entries].map((entry) => ({ ...entry, turn: index + 1 })),
  );
const linesOf = (passing, failing, checks = [], excerpt = undefined) =>
  comparisonLines({ passing, failing, checks }, excerpt).map(({ text }) => text);
const differencesOf = (passing, failing, checks = []) =>
  compareConversations({ passing, failing, checks }).differences.map(({ text }) => text);
/** The differences between two conversations of one turn. */
const between = (passing, failing, checks = []) =>
  differencesOf(talk(["Hi", ...passing]), talk(["Hi", ...failing]), checks);
const found = (price = 70) => ({
  id: randomUUID(),
  kayaks: times(60, (n) => ({
    name: `Kayak ${n}`,
    about: "Stable and light. ".repeat(3),
    price: n === 41 ? price : 50,
  })),
});

describe("it starts from the failed check", () => {
  test("after a long result with a random id, in the same turn", () => {
    const booking = (count) =>
      talk([
        "Two kayaks",
        call("search", { day: "Sat" }, found()),
        call("reserve", { count }, { ok: true }),
        says(`Booked ${count} kayaks.`),
      ]);
    expect(JSON.stringify(found()).length).toBeGreaterThan(5000);
    const lines = comparisonLines({ passing: booking(2), failing: booking(20), checks: [{ turn: 1 }] });
    expect(lines.map(({ side, text }) => `${side}|${text}`)).toEqual([
      "neither|1 caller  Two kayaks",
      expect.stringMatching(/^neither\|1 tool {4}search: result.id is ".{36}", not ".{36}" \(probably generated\)$/),
      "neither|1 tool    reserve: count is 20, not 2",
      'passing|  passing reserve({"count":2}) → {"ok":true}',
      'failing|  failing reserve({"count":20}) → {"ok":true}',
      "neither|1 agent   says 20, not 2",
      "passing|  passing Booked 2 kayaks.",
      "failing|  failing Booked 20 kayaks.",
    ]);
  });

  test("on turn 10, with every earlier answer reworded", () => {
    const long = (count) =>
      talk(...times(9, (n) => [`Question ${n}`, says(reword(`It costs ${n} euros.`))]), [
        "Book",
        call("reserve", { count }),
      ]);
    expect(linesOf(long(2), long(20), [{ turn: 10 }])).toEqual([
      "10 caller  Book",
      "10 tool    reserve: count is 20, not 2",
      '   passing reserve({"count":2})',
      '   failing reserve({"count":20})',
      "Turns 1 to 9: the same, apart from wording.",
    ]);
  });

  test("and names an earlier difference, which may be the cause", () => {
    const quote = (price) =>
      talk(["Find", call("search", {}, found(price)), says("Found.")], ["Price?", says(`${price}`)]);
    expect(linesOf(quote(70), quote(700), [{ turn: 2 }]).slice(-2)).toEqual([
      "  failing 700",
      "Turn 1, search: result.kayaks[41].price is 700, not 70",
    ]);
  });

  test("or from the call that it misses, although it points at the last turn", () => {
    const chat = (...calls) => talk(["A", ...calls, says("a")], ["B", says("b")], ["C", says("c")]);
    const checks = [{ turn: 3, message: "The agent never called verify" }];
    expect(linesOf(chat(call("verify")), chat(), checks).slice(0, 3)).toEqual([
      "1 caller  A",
      "1 tool    verify: not called",
      "  passing verify({})",
    ]);
  });

  test("or from the judge's quote, where only words differ", () => {
    const chat = (word) =>
      talk(["A", says(reword("Hello."))], ["B", says(`The fine is ${word}.`)], ["C", says(reword("Bye."))]);
    expect(linesOf(chat("due"), chat("waived"), [{ evidence: [{ turn: 2, quote: "waived" }] }])).toEqual([
      "2 caller  B",
      "2 agent   worded differently",
      "  passing The fine is due.",
      "  failing The fine is waived.",
      "Turn 1: the same, apart from wording.",
      "Turn 3: the same, apart from wording.",
      "The calls and the data are the same, so look at what the answers say.",
    ]);
  });

  test("and keeps the call that broke when there is room for one line only", () => {
    const busy = (n) => talk(["Go", ...times(40, (k) => call("look", { k }, n)), call("pay", { sum: n })]);
    const lines = linesOf(busy(1), busy(2), [{ turn: 1, expected: "pay with 1" }], { entries: 1, entryBytes: 200 });
    expect([lines[0], lines.at(-1)]).toEqual(["1 tool    pay: sum is 2, not 1", "… 41 more left out"]);
  });
});

describe("what a failed check is about", () => {
  const refund = (id) => [call("lookup", {}, { customer_id: id }), call("refund", { customer_id: id })];
  const reserving = { turn: 1, message: "The agent called reserve differently (count is 20, not 2)" };

  test.each([
    ["the failing value", 'no call to refund with {"customer_id":"CUST-2002"}'],
    ["the passing value", 'a call to refund with {"customer_id":"CUST-1001"}'],
    ["only the field", "no call to refund with customer_id matching /-2/"],
  ])("is no generated id, although it was passed on, if the check names %s", (_, expected) => {
    expect(between(refund("CUST-1001"), refund("CUST-2002"), [{ turn: 1, expected }])[0]).toBe(
      'Turn 1, refund: customer_id is "CUST-2002", not "CUST-1001"',
    );
  });

  test("and what is taken for a generated id keeps both values, and is never called the same", () => {
    const [passing, failing] = ["CUST-1001", "CUST-2002"].map((id) => talk(["A", ...refund(id)], ["B", ...refund(id)]));
    const lines = linesOf(passing, failing, [{ turn: 1, message: "Too slow" }]);
    expect(lines).toEqual([
      "1 caller  A",
      '1 tool    lookup: result.customer_id is "CUST-2002", not "CUST-1001" (probably generated)',
      '1 tool    refund: customer_id is "CUST-2002", not "CUST-1001" (probably generated)',
      "Turn 2: different only in ids or times.",
      "It differs only in ids or times. Check that the ids and times are meant to change.",
    ]);
  });

  test("nor is a code that differs in a few characters generated", () => {
    const found = (model) => [call("find", {}, { model }), says(`Try the ${model}.`)];
    expect(between(found("WH1000XM5a"), found("WH1000XM4b"))).toEqual([
      'Turn 1, find: result.model is "WH1000XM4b", not "WH1000XM5a"',
      "Turn 1, agent: says WH1000XM4b, not WH1000XM5a",
    ]);
  });

  test("is the first field, after any number of reworded ones", () => {
    const order = (word, count) =>
      talk(["Go", call("reserve", { subject: word, items: times(14, (n) => `${word} item ${n}`), count })]);
    const lines = linesOf(order("One", 2), order("Another", 20), [{ ...reserving, actual: "subject, items, count" }]);
    expect(lines.slice(1, 3)).toEqual([
      '1 tool    reserve: count is 20, not 2; subject is "Another", not "One"; 14 more fields',
      "  passing count: 2",
    ]);
  });

  test.each(["look", "reserve"])("is the first row, after 70 calls to %s whose results vary", (name) => {
    const busy = (count) =>
      talk(["Go", ...times(70, (k) => call(name, { k }, { stock: 100 + k + count })), call("reserve", { count })]);
    const pair = { passing: busy(2), failing: busy(20), checks: [reserving] };
    expect(comparisonLines(pair)[0].text).toBe("1 tool    reserve: count is 20, not 2");
    const page = String(Comparison({ view: { comparisons: { failure: { caption: "", pair } }, position: {} } }));
    expect(page.split('class="pair ')[1]).toContain("count is 20, not 2");
  });

  test("is a row on the turn that a call moved away from", () => {
    const verify = call("verify");
    const [early, late] = [
      talk(["A", verify, says("a")], ["B", says("b")]),
      talk(["A", says("a")], ["B", verify, says("b")]),
    ];
    const missing = (turn) => [{ id: `step-${turn}/tool_called`, turn, message: "The agent did not call verify" }];
    expect(linesOf(early, late, missing(1))).toEqual([
      "1 caller  A",
      "1 tool    verify: not called until turn 2",
      "  passing verify({})",
      "1 agent   a",
      "Turn 2, verify: called on turn 2, not on turn 1",
    ]);
    expect(linesOf(late, early, missing(2))[1]).toBe("2 tool    verify: already called on turn 1");
  });

  test("is the answer in which the passing conversation said a missing phrase", () => {
    const chat = (first, stock, last) =>
      talk(["A", call("look", {}, stock), says(first)], ["B", says("b")], ["C", says(last)]);
    const checks = [{ turn: 3, causes: [{ kind: "missing_phrase", subject: '"terms apply"' }] }];
    const pair = [chat("Yes. Terms apply.", 1, "Bye."), chat("Yes.", 2, "Goodbye."), checks];
    expect(differencesOf(...pair)[0]).toBe('Turn 1, agent: does not say "terms apply"');
    expect(linesOf(...pair).slice(-4)).toEqual([
      '1 agent   does not say "terms apply"',
      "  passing Yes. Terms apply.",
      "  failing Yes.",
      "Turns 2 to 3: the same, apart from wording.",
    ]);
  });

  test("is the answer that the judge quoted, although a checked call differs too", () => {
    const chat = (count, word) => talk(["A", call("reserve", { count }), says(`The fine is ${word}.`)]);
    const checks = [reserving, { evidence: [{ turn: 1, quote: "waived" }] }];
    expect(linesOf(chat(2, "due"), chat(20, "waived"), checks).at(-1)).toBe("  failing The fine is waived.");
  });
});

describe("calls are aligned", () => {
  const weather = (city, result) => call("weather", { city }, result);

  test("each with its own result, in whatever order they were made", () => {
    const [passing, failing] = [
      [weather("Oslo", 3), weather("Rome", 21)],
      [weather("Rome", 21), weather("Oslo", 30)],
    ];
    expect(between(passing, failing)).toEqual(["Turn 1, weather: result is 30, not 3"]);
    const text = linesOf(talk(["Hi", ...passing]), talk(["Hi", ...failing]), [{ turn: 1 }]).join("\n");
    expect(text).toMatch(/"Rome"}\) → 21 .*passing weather\({"city":"Oslo"}\) → 3\n.*"Oslo"}\) → 30/s);
  });

  test("and their order matters only to a check that names them", () => {
    const [pay, verify] = [call("pay"), call("verify")];
    expect(between([verify, pay], [pay, verify])).toEqual([]);
    expect(between([verify, pay], [pay, verify], [{ expected: "verify, then pay" }])).toEqual([
      expect.stringContaining("called in another order"),
    ]);
  });

  test("when one is missing and one is extra", () => {
    expect(between([call("a"), call("b"), call("c")], [call("b"), call("x"), call("c")])).toEqual([
      "Turn 1, a: not called",
      "Turn 1, x: an extra call",
    ]);
  });

  test("when several moved to another turn", () => {
    const calls = [call("a"), call("b"), call("c")];
    const passing = talk(["One", ...calls, says("1")], ["Two", says("2")]);
    expect(differencesOf(passing, talk(["One", says("1")], ["Two", ...calls, says("2")]))).toEqual(
      ["a", "b", "c"].map((name) => `Turn 2, ${name}: called on turn 2, not on turn 1`),
    );
  });

  test("when a simulated caller took a turn longer", () => {
    const passing = talk(["Hi", says("Yes?")], ["Book it", call("book", { n: 2 }), says("Done")]);
    const failing = talk(
      ["Hello", says("Yes?")],
      ["Erm", says("Go on")],
      ["Do book", call("book", { n: 3 }), says("Done")],
    );
    const booked = align(passing, failing).find(({ after }) => after?.role === "tool");
    expect(booked).toEqual({ turn: 3, before: passing[3], after: failing[5] });
    expect(differencesOf(passing, failing, [{ turn: 3 }])).toEqual([
      "Turn 3, book: n is 3, not 2",
      "Turn 2, agent: an extra message",
    ]);
  });

  test("and what comes after the failing conversation's end is no difference", () => {
    const passing = talk(["A", says("5")], ["B", call("book"), says("b")]);
    expect(linesOf(passing, talk(["A", says("6")]), [{ turn: 1 }]).at(-1)).toBe("Turn 2: not reached.");
  });

  test("so that every call of both is shown once, and the turns are in order", async () => {
    const entry = fc.oneof(
      fc.tuple(fc.constantFrom("a", "b"), fc.nat(2)).map(([name, n]) => call(name, { n })),
      fc.constantFrom("x", "y").map(says),
    );
    const turn = fc.tuple(fc.constantFrom("yes", "no"), fc.array(entry, { maxLength: 4 }));
    const conversation = fc
      .array(turn, { maxLength: 5 })
      .map((all) => talk(...all.map(([text, rest]) => [text, ...rest])));
    const calls = (entries) => entries.filter((one) => one?.role === "tool");
    await fc.assert(
      fc.property(conversation, conversation, (passing, failing) => {
        const matches = align(passing, failing);
        expect(calls(matches.map(({ after }) => after))).toEqual(calls(failing));
        const shown = calls(matches.filter(({ movedTo }) => movedTo === undefined).map(({ before }) => before));
        expect(shown.map((one) => calls(passing).indexOf(one)).sort()).toEqual([...calls(passing).keys()].sort());
        expect(matches.every(({ turn, after }) => !after || after.turn === turn)).toBe(true);
        expect(matches.map((match) => match.turn)).toEqual(matches.map((match) => match.turn).sort());
        expect(differencesOf(passing, structuredClone(passing))).toEqual([]);
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  test("in the longest conversation", () => {
    const huge = (last) =>
      talk(
        ...times(200, (n) => [
          `Q${n}`,
          ...times(5, (k) => call("get", { n, k }, { id: randomUUID() })),
          says(n < 199 ? reword("Ok.") : last),
        ]),
      );
    expect(differencesOf(huge("1"), huge("2"))).toEqual(["Turn 200, agent: says 2, not 1"]);
  });
});

describe("data is compared as data", () => {
  const card = (price) => says("Here.", { cards: [{ title: "Kayak", price }] });

  test.each([
    ["a card's price", card(70), card(700), "agent: cards[0].price is 700, not 70"],
    [
      "a button's value",
      ...["a", "b"].map((value) => says("", { buttons: [{ label: "Go", value }] })),
      'agent: buttons[0].value is "b", not "a"',
    ],
    ["a source", says("x", { sources: ["faq"] }), says("x"), "agent: sources[0] is missing"],
    ["a variable", ...[1, 2].map((n) => ({ role: "state", variables: { n } })), "state: variables.n is 2, not 1"],
    ["a type", call("f", { n: 2 }), call("f", { n: "2" }), 'f: n is "2", not 2'],
    ["an object that became a string", call("f", { n: {} }), call("f", { n: "{}" }), 'f: n is "{}", not {}'],
    ["null for nothing", call("f", {}), call("f", { n: null }), "f: n is new: null"],
    ["JSON in a string", call("f", {}, '{"a":1,"b":2}'), call("f", {}, '{"b":3,"a":1}'), "f: result.b is 3, not 2"],
    ["an error", call("f", {}, 1), { ...call("f"), error: "down" }, 'f: error is new: "down"; result is missing'],
    ["a key that every object has", call("f", {}), call("f", { constructor: 1 }), "f: constructor is new: 1"],
    [
      "the time of a booking",
      ...["09", "10"].map((h) => call("f", { at: `2027-01-04T${h}:00:00Z` })),
      'f: at is "2027-01-04T10:00:00Z", not "2027-01-04T09:00:00Z"',
    ],
    [
      "an id that the agent chose",
      call("f", { order_id: "100234" }),
      call("f", { order_id: "100235" }),
      'f: order_id is "100235", not "100234"',
    ],
  ])("%s", (_, passing, failing, expected) => {
    expect(between([passing], [failing])).toEqual([`Turn 1, ${expected}`]);
  });

  test.each([
    ["the order of keys", call("f", { a: 1, b: { c: 2, d: 3 } }), call("f", { b: { d: 3, c: 2 }, a: 1 })],
    ["the order of keys in a string", call("f", {}, '{"a":1,"b":2}'), call("f", {}, '{ "b": 2, "a": 1 }')],
    ["how a call was seen", call("f"), { ...call("f"), origin: "traced" }],
    ["thinking", says("Yes.", { thinking: "Hm" }), says("Yes.", { thinking: "Well" })],
  ])("%s is no change", (_, passing, failing) => {
    expect(linesOf(talk(["Hi", passing]), talk(["Hi", failing]))).toEqual([
      expect.stringContaining("It reads the same"),
    ]);
  });

  test("one more item at the start of a list is one change", () => {
    const items = (...names) => names.map((name) => ({ name, id: randomUUID() }));
    const changes = fieldChanges(items("a", "b"), items("new", "a", "b")).filter(({ path }) => path[1] !== "id");
    expect(changes).toMatchObject([{ path: [0], before: undefined, after: { name: "new" } }]);
  });

  test("a change deep in a long text is shown", () => {
    const page = (days) =>
      `Request a1b30c14-${randomUUID()}. ${"Read the terms. ".repeat(400)}Return it in ${days} days.`;
    expect(between([call("faq", {}, page(30))], [call("faq", {}, page(14))])).toEqual([
      expect.stringMatching(/result is "….*in 14 days.", not "….*in 30 days."$/),
    ]);
  });

  test("a generated id may be passed on and spoken, but not mixed up or made up", () => {
    const flow = (pick) => {
      const ids = [randomUUID(), randomUUID()];
      const given = { kayak: ids[pick] ?? randomUUID(), request: randomUUID() };
      return [
        call("search", {}, { ids, created_at: `${used / 7919}` }),
        call("book", given),
        says(`Booked ${given.kayak}`),
      ];
    };
    expect(between(flow(0), flow(0))).toEqual([]);
    for (const pick of [1, 2])
      expect(between(flow(0), flow(pick))).toEqual([expect.stringContaining("book: kayak is")]);
  });

  test("an id that a check names is never put down to chance", () => {
    const [passing, failing] = ["a1b2c3d4", "e5f6a7b8"].map((code) => [call("f", { code })]);
    expect(between(passing, failing, [{ expected: 'code "a1b2c3d4"' }])).toHaveLength(1);
  });
});

describe("words", () => {
  test.each([
    ["It is 1,200.00 euros.", "That makes 1200 euros."],
    ["Two kayaks.", "2 kayaks."],
    ["Open 9-17, for 10%-20% or 5€-6€.", "Open 9 to 17, for 10% to 20% or 5€ to 6€."],
    ["You have -$50.", "You have −50 dollars."],
    ["1. Paddle\n2. Vest", "3) Paddle and vest"],
  ])("%j and %j are only worded differently", (a, b) => expect(between([says(a)], [says(b)])).toEqual([]));

  test.each(["-$50", "$-50", "−50"])("%s is another figure than $50", (negative) => {
    expect(between([says("You have $50.")], [says(`You have ${negative}.`)])).toEqual([
      `Turn 1, agent: says ${negative}, not 50`,
    ]);
  });

  test("an answer in two messages is the same as in one", () => {
    expect(between([says("Wait."), call("f"), says("It is 5.")], [call("f"), says("It is 5.")])).toEqual([]);
  });

  test("marking keeps both texts", async () => {
    const words = fc.array(fc.constantFrom("a", "b", " ", "1", "\n", ".", "😀", "語")).map((all) => all.join(""));
    await fc.assert(
      fc.property(words, words, (before, after) => {
        const texts = markWords([before, after]).map((side) => side.map(({ text }) => text).join(""));
        expect(texts).toEqual([before, after]);
      }),
      { seed: 1 },
    );
  });

  test("marking finds a late change in a huge text, gives up on unlike ones, and splits no Arabic word", () => {
    const changed = (...texts) => markWords(texts)[1].flatMap(({ text, changed }) => (changed ? text : []));
    const filler = "word ".repeat(200_000);
    expect(changed(`${filler}yes ${filler}`, `${filler}no ${filler}`)[0]).toBe("no");
    const unlike = (letter) => times(50_000, (index) => `${letter}${index},`).join("");
    expect(changed(unlike("a"), unlike("b"))).toEqual([`${unlike("b").slice(0, 4000)}…`]);
    expect(changed("تم حجز قارب", "تم حجز قاربين")).toEqual(["قاربين"]);
  });

  test("no line holds a control character, or starts with an agent's text", () => {
    const hostile = "\u001b[2J\n::error::x\u202e";
    const lines = linesOf(talk(["Hi", says("1")]), talk(["Hi", call(hostile, { [hostile]: 1 }), says(`2${hostile}`)]));
    expect(lines.filter((line) => /[\p{Cc}\u202e]|^::/u.test(line))).toEqual([]);
    expect(lines.join()).toContain("\\u001b[2J");
  });
});

describe("answers since the previous run", () => {
  const offer = (card) => talk(["Price?", says("Here.", { cards: [card] })]);
  const digests = (card) => answerDigests(passedTrial({ transcript: offer(card), turns: [{ turn: 1, last_ms: 1 }] }));
  const [cheap, dear] = [70, 700].map((price) => ({ title: "Kayak", price }));

  test("change with a card's price, and not with the order of its keys or with an upgrade", () => {
    const changed = (before) => compareAnswers(digests(cheap), before)[0].changed;
    expect(
      [digests(dear), digests({ price: 70, title: "Kayak" }), { 1: digests(cheap)[1].slice(0, 8) }, {}].map(changed),
    ).toEqual([true, false, false, true]);
  });

  test("name the field", () => {
    const changes = answerChanges(
      { answers: [{ turn: 1, changed: true }], previous_transcript: offer(cheap) },
      offer(dear),
    );
    expect(answerLines(changes).map(({ text }) => text)).toEqual([
      "1 caller  Price?",
      "1 agent   cards[0].price is 700, not 70",
      "  before  Here.",
      "          cards[0].price: 70",
      "  now     Here.",
      "          cards[0].price: 700",
    ]);
  });
});

test.each([
  [{ last_passing: { source: "this_run", transcript: [] } }, "Compared with a trial that passed in this run."],
  [{ baseline_transcript: [] }, "Compared with a passing conversation of main."],
  [
    {
      last_passing: {
        source: "earlier_run",
        run_id: "0123456789",
        branch: "try",
        commit: "abcdef0123",
        dirty: true,
        created_at: "2027-01-04T10:00:00Z",
        transcript: [],
      },
    },
    "Compared with the last passing conversation, on try (commit abcdef0 with uncommitted changes, run 01234567, 2027-01-04 10:00 UTC).",
  ],
  [
    { no_last_passing: "never_passed" },
    "There is no passing conversation to compare with: no pass of this scenario, as it is now written, is on record for a recent branch. A pull request's passes count only for that pull request.",
  ],
  [{}, "There is no passing conversation to compare with: this run kept none."],
])("the caption for %j", (scenario, caption) => {
  expect(failureComparison(resultOf([], { baseline: { name: "main" } }), scenario, [], []).caption).toBe(caption);
});
