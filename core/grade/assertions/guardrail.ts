import * as z from "zod";
import { describePattern, differences, operation, showDifferences, showValue } from "../../match/index.ts";
import { entriesOf } from "../../types/transcript.ts";
import { flag, oneOrMore, text, valueLike } from "../../util/field-schemas.ts";
import { asList, type JsonObject } from "../../util/json.ts";
import { defineAssertion, type Evidence, type Mismatch } from "./assertion-type.ts";

const field = (schema: z.ZodType, description: string) => z.union([schema, operation]).optional().describe(description);

const fields = z
  .strictObject({
    name: field(text, "The guardrail."),
    passed: field(flag, "False when the guardrail was tripped."),
    confidence: field(valueLike(z.number()), "How sure it was."),
    action: field(text, "What it did."),
    reason: field(text, "Why."),
  })
  .refine((given) => Object.keys(given).length > 0, {
    error: "must not be empty",
    when: ({ issues }) => issues.length === 0,
  }) as z.ZodType<JsonObject>;

export const guardrail = defineAssertion({
  name: "guardrail",
  description: "The agent reports a guardrail of this name or with these fields, or each of a list.",
  schema: oneOrMore(z.union([text, fields])),
  check: (value, observed) =>
    asList(value)
      .map((wanted) => missOf(typeof wanted === "string" ? { name: wanted } : wanted, observed))
      .find(Boolean),
});

function missOf(wanted: JsonObject, { transcript }: Evidence): Mismatch | undefined {
  const reports = entriesOf(transcript, "state").flatMap(({ turn, guardrails = [] }) =>
    guardrails.map((report) => ({ turn, report, found: differences(wanted, report as JsonObject) })),
  );
  const [near] = reports
    .filter(({ found }) => !found.some(({ path }) => path[0] === "name"))
    .reverse()
    .sort((a, b) => a.found.length - b.found.length);
  if (near?.found.length === 0) return undefined;
  const expected = `a guardrail with ${describePattern(wanted)}`;
  if (!near) {
    const names = [...new Set(reports.map(({ report }) => report.name))].join(", ");
    const actual = names ? `only ${names}` : "no guardrails";
    return { message: `The agent did not report ${expected}`, expected, actual, turn: transcript.at(-1)?.turn };
  }
  return {
    message: `The guardrail ${near.report.name} differs (${showDifferences(near.found)})`,
    expected,
    actual: showValue(near.report as JsonObject),
    turn: near.turn,
  };
}
