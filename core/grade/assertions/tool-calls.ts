import * as z from "zod";
import { pairUp } from "../../match/index.ts";
import { entriesOf, type ToolEntry } from "../../types/transcript.ts";
import { flag, text } from "../../util/field-schemas.ts";
import { asList } from "../../util/json.ts";
import { defineAssertion, type Mismatch } from "./assertion-type.ts";
import {
  detailedCall,
  explainAbsence,
  forbiddenCauses,
  isOfTool,
  isWanted,
  showCalls,
  showWanted,
  toolsNamed,
  unrecordedDetail,
  type WantedCall,
  wantedCall,
} from "./call-matching.ts";

const schema = z
  .strictObject({
    calls: z
      .array(z.union([text, detailedCall.pick({ name: true, with: true })]))
      .describe("Each needs a call of its own."),
    order: z.enum(["any", "in_order"]).optional().describe("Whether the calls must come as listed. By default, any."),
    only: z
      .union([z.array(text), text])
      .optional()
      .describe('Tools that may have no call beyond `calls`, or "*" for all.'),
    succeeded: flag.optional().describe("Look only at calls that succeeded or, if false, only at those that failed."),
  })
  .refine(({ calls, only }) => calls.length + asList(only).length > 0, {
    error: 'checks nothing: list some "calls", or name the tools that must not be called under "only"',
  });
type Value = z.infer<typeof schema>;

export const toolCalls = defineAssertion({
  name: "tool_calls",
  description: "Each listed call pairs with a call of its own, and no call of a tool in `only` is left over.",
  schema,
  needs: "tool_calls",
  unmeasured: (evidence, { calls, succeeded }) =>
    unrecordedDetail([...calls.map(wantedCall), { name: "*", succeeded }], evidence),
  toolsNamed: ({ calls, only }) => [
    ...calls.flatMap((call, index) => toolsNamed(call).map((tool) => ({ ...tool, path: ["calls", index] }))),
    ...asList(only).flatMap(toolsNamed),
  ],
  forbids: (value, call) =>
    isRestricted(value, call) && !value.calls.some((wanted) => isWanted(wantedCall(wanted), call)),
  check(value, { transcript }) {
    const wanted = value.calls.map((call) => ({ ...wantedCall(call), succeeded: value.succeeded }));
    const made = entriesOf(transcript, "tool");
    const mismatch =
      unpaired(value, wanted, made) ?? (value.order === "in_order" ? misordered(value, wanted, made) : undefined);
    return mismatch && { expected: showExpected(value), ...mismatch, turn: mismatch.turn ?? transcript.at(-1)?.turn };
  },
});

function isRestricted({ only, succeeded }: Value, call: ToolEntry): boolean {
  const counts = succeeded === undefined || succeeded === (call.error === undefined);
  return counts && asList(only).some((name) => isOfTool({ name }, call));
}

function unpaired(value: Value, wanted: WantedCall[], made: ToolEntry[]): Omit<Mismatch, "expected"> | undefined {
  // A call that has a partner keeps one, so those that may not be left over choose first.
  const calls = made.toSorted((a, b) => Number(isRestricted(value, b)) - Number(isRestricted(value, a)));
  const partners = pairUp(calls, wanted, (call, want) => isWanted(want, call));
  const spare = new Set(calls.filter((_, index) => partners[index] === undefined));
  const problems = wanted
    .filter((_, index) => !partners.includes(index))
    .map((want) => {
      const { call, ...problem } = explainMissing(want, [...spare], made);
      if (call) spare.delete(call);
      return problem;
    });
  const extra = [...spare].filter((call) => isRestricted(value, call));
  if (extra.length > 0) {
    const names = [...new Set(extra.map(({ name }) => name))].join(" and ");
    problems.push({
      message: `The agent made ${extra.length === 1 ? "an unlisted call" : "unlisted calls"} to ${names}`,
      actual: `left over: ${showCalls(extra)}`,
      turn: extra[0]?.turn,
      causes: forbiddenCauses(extra),
    });
  }
  const [first, ...others] = problems;
  if (!first) return undefined;
  return {
    message: first.message + (others.length > 0 ? `, and ${others.length} more did not match` : ""),
    actual: [...new Set(problems.map(({ actual }) => actual))].join("\n"),
    turn: first.turn,
    causes: problems.flatMap(({ causes = [] }) => causes),
  };
}

/** Compares with the calls that nothing else has claimed. */
function explainMissing(want: WantedCall, spare: ToolEntry[], made: ToolEntry[]): ReturnType<typeof explainAbsence> {
  if (spare.some((call) => isOfTool(want, call))) return explainAbsence(want, spare);
  const claimed = made.filter((call) => isOfTool(want, call));
  if (claimed.length === 0) return explainAbsence(want, made);
  return {
    message: `The agent is one call short: ${showWanted(want)}`,
    actual: `only ${showCalls(claimed)}`,
    causes: [{ kind: "too_few_calls", subject: showWanted(want) }],
  };
}

function misordered(value: Value, wanted: WantedCall[], made: ToolEntry[]): Omit<Mismatch, "expected"> | undefined {
  // Every count of listed calls that the calls so far can account for. Taking the first fit could strand a later one.
  let reached = new Set([0]);
  let furthest = 0;
  for (const call of made) {
    const advanced = [...reached].flatMap((count) => {
      const next = wanted[count];
      return next && isWanted(next, call) ? [count + 1] : [];
    });
    reached = new Set(isRestricted(value, call) ? advanced : [...reached, ...advanced]);
    furthest = Math.max(furthest, ...advanced);
  }
  if (reached.has(wanted.length)) return undefined;
  const stuck = wanted[furthest];
  const relevant = made.filter((call) => wanted.some((want) => isWanted(want, call)));
  return {
    message: `The agent made the calls in another order${stuck ? `: ${showWanted(stuck)} is out of place` : ""}`,
    actual: showCalls(relevant),
    turn: (relevant.findLast((call) => stuck && isWanted(stuck, call)) ?? relevant.at(-1))?.turn,
  };
}

function showExpected({ calls, order, only, succeeded }: Value): string {
  const listed = calls.map((call) => showWanted(wantedCall(call))).join(order === "in_order" ? ", then " : ", ");
  const restricted = asList(only).map((name) => showWanted({ name }));
  return [
    listed,
    restricted.length > 0 && `no ${listed ? "other " : ""}call to ${restricted.join(" or ")}`,
    succeeded !== undefined && `counting only calls that ${succeeded ? "succeed" : "fail"}`,
  ]
    .filter(Boolean)
    .join("; ");
}
