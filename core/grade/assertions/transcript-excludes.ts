import { showValue } from "../../match/index.ts";
import { asList } from "../../util/json.ts";
import { defineAssertion } from "./assertion-type.ts";
import { holdsPhrase, phrases, saidByAgent, showPhrases } from "./phrases.ts";

export const transcriptExcludes = defineAssertion({
  name: "transcript_excludes",
  stepName: "excludes",
  description: "The agent's words, button labels and card titles hold none of these.",
  schema: phrases,
  forbidsAnswer: (value, entry) =>
    saidByAgent([entry]).some((item) => asList(value).some((phrase) => holdsPhrase(item, phrase))),
  check(value, { transcript }) {
    const said = saidByAgent(transcript);
    const found = asList(value).filter((phrase) => said.some((item) => holdsPhrase(item, phrase)));
    const offending = said.filter((item) => found.some((phrase) => holdsPhrase(item, phrase)));
    if (offending.length === 0) return undefined;
    return {
      message: `The agent said ${showPhrases(found, "and")}, which it must not`,
      expected: `no mention of ${showPhrases(found, "or")}`,
      actual: offending.map((item) => `${showValue(item.text)} on turn ${item.turn}`).join(", "),
      turn: offending[0]?.turn,
    };
  },
});
