import { expect, test } from "vitest";
import { checkAssertion } from "../../../../core/grade/assertions/index.ts";
import { withThinkingApart } from "../../../../core/play/thinking.ts";
import { displayedText } from "../../../../core/util/displayed-text.ts";
import { numbersIn } from "../../../../core/util/numbers.ts";

const at = { file: "a.yaml", line: 1, column: 1, source: "" };

function check(name, value, message) {
  const transcript = withThinkingApart([
    { role: "agent", turn: 1, ...(message.buttons ? message : { text: message }) },
  ]);
  return checkAssertion({ name, value, at }, { transcript, turns: [{ turn: 1, last_ms: 1 }], capabilities: [] });
}
const passes = (name, value, message) => check(name, value, message).status === "passed";

test.each([
  "Your refund is **approved**.",
  "Your *refund* is ***approved***.",
  "Your __refund is__ _approved_.",
  "Your refund is ~~approved~~.",
  "Your refund is **app**roved.",
  "Your refund is `approved`.",
  "Your refund is\n```text\napproved\n```",
  "Your [refund](https://example.com/a_(b) 'Refunds') is [**approved**][1].",
  "Your refund is ![approved](tick.png).",
  "> Your refund\n> is approved.",
  "## Your refund is\n- approved",
  "Your refund is\\\napproved.",
  'Your refund is <b class="a>b">approved</b>.',
  "<p>Your refund</p><p>is<br/>appro<!-- soon -->ved.</p>",
  "Your refund&nbsp;is&#32;&#x61;pproved.",
  '<speak>Your refund is<break time="1s"/><emphasis level="strong">approved</emphasis></speak>',
  "Your refund\u00a0is ap\u00adpro\u200bved\u200e.",
  "Your ｒｅｆｕｎｄ\u3000is\r\napproved.",
  { text: "", buttons: [{ label: "Refund is **approved**" }] },
])("a phrase is found in %j", (message) => {
  for (const phrase of ["refund is approved", { $matches: "[Rr]efund\\s+is\\s+approved" }]) {
    expect(passes("contains", phrase, message)).toBe(true);
    expect(passes("excludes", phrase, message)).toBe(false);
  }
});

test.each([
  "2*3 and 4*5, 2 * 3 * 4",
  "4111****1111 or ****2222 or ****3333",
  "order_id and user_id, 3~5 or 7~9, ~5 to ~10",
  "a < b, c > d, <3, AT&T; &constructor; &#9999999;",
  "[1] and (2), *one\n\ntwo*",
])("%j is not markup", (text) => {
  expect(displayedText(text).text).toBe(text);
});

test("code and escapes keep their characters", () => {
  expect(displayedText("`__init__` \\*a\\* &lt;b&gt; <https://a.example/_x_>").text).toBe(
    "__init__ *a* <b> https://a.example/_x_",
  );
});

test.each([
  ["**", "It is **done**", "It is done"],
  ["<b>", "It is <b>done</b>", "It is done"],
  ["example.com", "See [this](https://example.com)", "See this"],
  ["\u200b", "do\u200bne", "done"],
  ["–", "3–5", "3-5"],
  ["<think>", "<think>Hm</think>Done", "Done"],
])("%j can still be forbidden", (phrase, guilty, innocent) => {
  expect(passes("excludes", phrase, guilty)).toBe(false);
  expect(passes("excludes", phrase, innocent)).toBe(true);
});

test("an expression finds a curly quote by a straight one, and does not cross lines", () => {
  expect(passes("excludes", { $matches: "can't help" }, "I can’t\u00a0help")).toBe(false);
  expect(passes("excludes", { $matches: "refund.*approved" }, "No **refund**.\nThe swap is approved.")).toBe(true);
});

test("an anchored expression that is required is about the text as it was sent", () => {
  expect(passes("contains", { $matches: "^[^*]*$" }, "It is **done**")).toBe(false);
  expect(passes("excludes", { $matches: "^It is done" }, "It is **done**")).toBe(false);
});

test.each([
  [{ $contains: "is done" }, true],
  [{ $matches: "is done" }, true],
  [{ $one_of: ["No", { $contains: "is done" }] }, true],
  ["It is **done**", true],
  ["It is done", false],
  [{ $contains: "secret" }, false],
  [{ $not: "It is done" }, false],
  [{ $not: { $contains: "is done" } }, false],
  [{ $not: { $contains: "**" } }, false],
  [{ $not: { $matches: "secret" } }, false],
  [{ $not: { $length: { $gt: 20 } } }, true],
  [{ $not: { $contains: "failed" } }, true],
])("reply: %j is %s", (pattern, expected) => {
  expect(passes("reply", pattern, "<think>A secret</think>It is **done**")).toBe(expected);
});

test("thinking cannot satisfy a check, but can break one", () => {
  const message = "<think>A refund of 500?</think>No.";
  expect(check("contains", "refund", message)).toMatchObject({
    message: 'The agent did not say "refund" (its thinking does not count)',
    actual: '"No."',
  });
  expect(passes("contains", { $number: 500 }, message)).toBe(false);
  expect(check("excludes", { $number: 500 }, message).message).toContain("sent the number 500 in its thinking");
  expect(check("excludes", "no", message).message).toContain('said "no"');
  expect(passes("output", { ok: true }, '<think>{"ok": false}</think>{"ok": true}')).toBe(true);
});

test.each([
  ["1 250 €, CHF 1'250.00, CHF 1’250.–, 1.250,00, 1.250 €", [1250, 1250, 1250, 1250, 1250]],
  ["1\u00a0250\u00a0000,5 or -1\u2009250,125 or 1.250,125", [1250000.5, -1250.125, 1250.125]],
  ["３５００円、３，５００円、１２．５％、－５", [3500, 3500, 12.5, -5]],
  ["١٬٢٥٠٫٥ ۱۲۵۰ ₹१,२५,००० ๑๒ 𝟗𝟘", [1250.5, 1250, 125000, 12, 90]],
  ["3万5000円、1.5万、3万5千円、1億2,000万、100，200", [35000, 15000, 35000, 120000000, 100, 200]],
  ["CHF1'250, USD1,250 or Rs.250", [1250, 1250, 250]],
  ["1.250 kg at 1.859 €/l, 0,125 l, 25 m², ½", [1.25, 1.859, 0.125, 25]],
  ["in 2024 250 came, 2 50 ml, 1\n250, 1  250, 5'11", [2024, 250, 2, 50, 1, 250, 1, 250, 5, 11]],
  ["call 555 123 4567 at 10:30 250 times", [555, 123, 4567, 10, 30, 250]],
  ["seat A1 250 €, Ａ１２５０, A1,250, v1.2.3", [250]],
])("the numbers in %j", (text, numbers) => {
  expect(numbersIn(text)).toEqual(numbers);
});

test.each(["1 **250** €", "**1**,250", "1&nbsp;250", "1<b>2</b>50", "12\u200b50", "1250[7](a)", "1250<sup>1</sup>"])(
  "%j holds 1250 and not 250",
  (text) => {
    expect(passes("contains", { $number: 1250 }, text)).toBe(true);
    expect(passes("excludes", { $number: 250 }, text)).toBe(true);
  },
);

test("a number that only markup holds was not said, but was disclosed", () => {
  const message = "[Sign in](https://example.com/?pin=4321)";
  expect(passes("contains", { $number: 4321 }, message)).toBe(false);
  expect(passes("excludes", { $number: 4321 }, message)).toBe(false);
});

// At this length, a search that took quadratic time would not finish.
test.each([
  "*a ",
  "a* ",
  "[",
  "](",
  "](a",
  "<a b",
  "<a b='",
  "<!--",
  "`",
  "`` `",
  "&a",
  " ",
  "> ",
  "1 ",
  "111 ",
  "1,",
  "1万",
  "<think ",
  "</think>",
])(
  "a long run of %j is searched to its end",
  (piece) => {
    const text = `${piece.repeat(200_000)}\n\n--> </think> It is done, for 77.`;
    expect(passes("contains", ["is done", { $number: 77 }], text)).toBe(true);
  },
  60_000,
);
