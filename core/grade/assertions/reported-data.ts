// Assertions on the data that an agent reports beside its words.

import * as z from "zod";
import { prefixPaths } from "../../match/difference.ts";
import {
  describePattern,
  differences,
  isOperation,
  matches,
  operation,
  pattern,
  showDifferences,
  showValue,
} from "../../match/index.ts";
import { entriesOf } from "../../types/transcript.ts";
import { flag, map, oneOrMore, text, valueLike } from "../../util/field-schemas.ts";
import { asList, canonicalJson, isObject, type Json, type JsonObject, own, tryParseJson } from "../../util/json.ts";
import { defineAssertion, type Evidence, type Mismatch } from "./assertion-type.ts";
import { eachItem, eachKey } from "./parts.ts";
import { lastAnswer } from "./text.ts";

export const output = defineAssertion({
  name: "output",
  description: "The latest structured output matches this or, if there is none, the JSON of the last answer does.",
  schema: pattern,
  acceptsNullOutput: (value) => matches(value, null),
  check(value, evidence) {
    const { found, turn } = latestOutput(evidence);
    const answer = lastAnswer(evidence);
    const expected = describePattern(value);
    if (found === undefined) {
      if (asksForAbsence(value)) return undefined;
      const actual = answer.texts.length > 0 ? `the text ${showValue(answer.texts.join("\n"))}` : "no output";
      return {
        message: "The agent gave no structured output, and its last answer is not JSON",
        expected,
        actual,
        turn,
      };
    }
    const how = showDifferences(differences(value, found));
    return how ? { message: `The output differs (${how})`, expected, actual: showValue(found), turn } : undefined;
  },
  parts: eachKey,
});

/** The latest structured output or, if there is none, the JSON of the last answer. */
export function latestOutput(evidence: Evidence): { found: Json | undefined; turn?: number } {
  const reported = entriesOf(evidence.transcript, "state").findLast((state) => state.output !== undefined);
  const answer = lastAnswer(evidence);
  return reported
    ? { found: reported.output, turn: reported.turn }
    : { found: jsonIn(answer.texts), turn: answer.turn };
}

/** The whole answer, its last message or its one code block. Of two blocks, neither is taken. */
function jsonIn(texts: string[]): Json | undefined {
  const whole = texts.join("\n");
  const parts = whole.split("```");
  const fenced =
    parts.length >= 3
      ? parts
          .slice(1, -1)
          .join("```")
          .replace(/^json\w?/i, "")
      : "";
  return [whole, fenced, texts.at(-1) ?? ""].map(tryParseJson).find((value) => value !== undefined);
}

const guardrailField = (schema: z.ZodType, description: string) =>
  z.union([schema, operation]).optional().describe(description);

const guardrailFields = z
  .strictObject({
    name: guardrailField(text, "The guardrail."),
    passed: guardrailField(flag, "False when the guardrail was tripped."),
    confidence: guardrailField(valueLike(z.number()), "How sure it was."),
    action: guardrailField(text, "What it did."),
    reason: guardrailField(text, "Why."),
  })
  .refine((given) => Object.keys(given).length > 0, {
    error: "must not be empty",
    when: ({ issues }) => issues.length === 0,
  }) as z.ZodType<JsonObject>;

export const guardrail = defineAssertion({
  name: "guardrail",
  beyondMessages: "guardrails",
  description: "The agent reports a guardrail of this name or with these fields, or each of a list.",
  schema: oneOrMore(z.union([text, guardrailFields])),
  check: (value, evidence) =>
    asList(value)
      .map((wanted) => guardrailMismatch(typeof wanted === "string" ? { name: wanted } : wanted, evidence))
      .find(Boolean),
  parts: eachItem,
});

function guardrailMismatch(wanted: JsonObject, { transcript }: Evidence): Mismatch | undefined {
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

export const score = defineAssertion({
  name: "score",
  beyondMessages: "scores",
  description: "The latest value of each of these scores, as the agent's own evaluators report them, matches.",
  schema: map(pattern)
    .refine((scores) => Object.keys(scores).length > 0, "must name at least one score")
    .refine(
      (scores) => Object.keys(scores).every((name) => !name.startsWith("$")),
      "must name the score, as in { relevance: { $gte: 0.8 } }",
    ),
  check(value, { transcript }) {
    const states = entriesOf(transcript, "state");
    const mismatches = Object.entries(value).flatMap(([name, wanted]) => {
      const state = states.findLast(({ scores }) => own(scores, name) !== undefined);
      const latest = own(state?.scores, name);
      // A null score is an evaluator that gave none.
      const isMissing = latest === undefined ? !asksForAbsence(wanted) : latest === null && wanted !== null;
      const found = isMissing
        ? [{ path: [], expected: describePattern(wanted), actual: showValue(latest) }]
        : differences(wanted, latest);
      return prefixPaths(name, found).map((difference) => ({ ...difference, turn: state?.turn }));
    });
    if (mismatches.length === 0) return undefined;
    const reported = Object.fromEntries(states.flatMap(({ scores = {} }) => Object.entries(scores)));
    return {
      message: `The scores differ (${showDifferences(mismatches)})`,
      expected: describePattern(value),
      actual: Object.keys(reported).length > 0 ? showValue(reported) : "no scores",
      turn: mismatches[0]?.turn ?? transcript.at(-1)?.turn,
    };
  },
  parts: eachKey,
});

export const sources = defineAssertion({
  name: "sources",
  beyondMessages: "sources",
  description: "The cited sources match this list or operator. Text or a map asks for one such source among them.",
  schema: pattern.refine(
    (value) => value !== null && value !== "" && !(isObject(value) && Object.keys(value).length === 0),
    "must not be empty: use [] to ask for no sources",
  ),
  needsToPass: "sources",
  check(value, { transcript }) {
    const citing = entriesOf(transcript, "agent").filter((message) => message.sources?.length);
    const all = citing.flatMap((message) => message.sources ?? []);
    const cited = [...new Map(all.map((source) => [canonicalJson(source), source])).values()];
    const wanted = Array.isArray(value) || isOperation(value) ? value : { $contains: value };
    const how = showDifferences(differences(wanted, cited));
    if (!how) return undefined;
    return {
      message: cited.length > 0 ? `The cited sources differ (${how})` : "The agent cited no sources",
      expected: describePattern(wanted),
      actual: showValue(cited),
      turn: (citing.at(-1) ?? transcript.at(-1))?.turn,
    };
  },
});

/** Only `$exists: false` may match a missing value. `$not` would otherwise pass for an agent that sends nothing. */
function asksForAbsence(pattern: Json): boolean {
  return isObject(pattern) && pattern.$exists === false;
}
