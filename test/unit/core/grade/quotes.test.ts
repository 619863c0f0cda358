import { expect, test } from "vitest";
import { quoteFinder } from "../../../../core/grade/judge/quotes.ts";

const find = quoteFinder(
  [
    { role: "caller", turn: 1, text: "Is it *really* free – even on Sundays?" },
    { role: "tool", turn: 1, name: "policy", arguments: {}, result: "Refunds take **5–7** days" },
    { role: "agent", turn: 2, text: "Your refund is **not approved**—it’s `late`. Say “appeal”. It costs 2*3, or -5." },
  ],
  [],
);

test.each([
  ["Your refund is not approved", 2],
  ["not approved-it's late", 2],
  ["not approved - it's late", 2],
  ["**not approved** -- it's late", 2],
  ["Your **refund** is not approved", 2],
  ["Say 'appeal'", 2],
  ["…refund is not approved...", 2],
  ["really free - even", 1],
  ["take 5-7 days", 1],
])("finds %j", (quote, turn) => {
  expect(find(quote, undefined)).toBe(turn);
});

test.each([
  "Your refund is approved",
  "Your refund is ... approved",
  "Your refund is **approved**",
  "It costs 23",
  "or 5",
  "take 57 days",
  "**",
  "...",
])("does not find %j", (quote) => {
  expect(find(quote, undefined)).toBeUndefined();
});
