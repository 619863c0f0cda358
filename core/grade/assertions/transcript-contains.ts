import { showValue } from "../../match/index.ts";
import { asList } from "../../util/json.ts";
import { defineAssertion } from "./assertion-type.ts";
import { holdsPhrase, phrases, saidByAgent, showPhrases } from "./phrases.ts";

export const transcriptContains = defineAssertion({
  name: "transcript_contains",
  stepName: "contains",
  description: "The agent's words, button labels or card titles hold all of these.",
  schema: phrases,
  check(value, { transcript }) {
    const said = saidByAgent(transcript);
    const missing = asList(value).filter((phrase) => !said.some((item) => holdsPhrase(item, phrase)));
    if (missing.length === 0) return undefined;
    return {
      message: `The agent did not say ${showPhrases(missing, "or")}`,
      expected: showPhrases(missing, "and"),
      actual: said.map((item) => showValue(item.text)).join(", ") || "the agent said nothing",
      turn: transcript.at(-1)?.turn,
    };
  },
});
