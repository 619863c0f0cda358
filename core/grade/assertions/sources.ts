import { describePattern, differences, isOperation, pattern, showDifferences, showValue } from "../../match/index.ts";
import { entriesOf } from "../../types/transcript.ts";
import { canonicalJson, isObject } from "../../util/json.ts";
import { defineAssertion } from "./assertion-type.ts";

export const sources = defineAssertion({
  name: "sources",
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
