import assert from "node:assert/strict";
import type { Conversation } from "tableread";
import type { Basket } from "./mocks.ts";

/** The last answer quotes the sum of the basket's lines. */
export function total({ reply, state }: Conversation<Basket>, expected: { lines: number }) {
  const { lines = [] } = state;
  assert.equal(lines.length, expected.lines, "the basket has the wrong number of lines");
  const pence = lines.reduce((sum, line) => sum + line.pence * line.quantity, 0);
  const [quoted] = /£\d+\.\d\d/.exec(reply) ?? [];
  assert.equal(quoted, `£${(pence / 100).toFixed(2)}`, "the quoted total is not the sum of the lines");
}

/** The last answer gives the date that is `days` after the order's delivery. */
export function returnDeadline({ reply, tool_calls }: Conversation, { days }: { days: number }) {
  const lookup = tool_calls.find(({ name }) => name === "get_order");
  if (!lookup) return { pass: false, reason: "the agent never looked the order up" };
  const deadline = new Date(lookup.result.delivered_on);
  deadline.setUTCDate(deadline.getUTCDate() + days);
  const date = deadline.toLocaleDateString("en-GB", { dateStyle: "long", timeZone: "UTC" });
  return { pass: new RegExp(`\\b${date}`).test(reply), reason: `the last day is ${date}`, turn: lookup.turn };
}
