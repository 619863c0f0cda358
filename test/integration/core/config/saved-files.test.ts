import { expect, test } from "vitest";
import { startModel } from "../../../fakes/model.ts";
import { play, serving } from "../../../support/hosts.ts";
import { CLEAN, SAVED } from "../../../support/saved-files.ts";

/** What the model was sent and what came of it. Accents may travel in either form. */
async function outcomeOf(files) {
  const reserve = { toolCalls: [{ name: "reserve", arguments: { name: "Zoë" } }] };
  const model = await serving(startModel(({ toolResults }) => (toolResults.length ? "À bientôt, Zoë." : reserve)));
  const result = await play(files, { env: { MODEL_URL: model.url } });
  const [{ name, line, trials }] = result.scenarios;
  const checks = trials[0].checks.map((check) => `${check.line} ${check.assertion} ${check.status}`).sort();
  const [{ system, lastUser }] = model.requests;
  return JSON.parse(JSON.stringify({ name, line, system, lastUser, checks }).normalize());
}

test.each(Object.entries({ "nothing unusual": CLEAN, ...SAVED }))("files with %s play alike", async (_, files) => {
  expect(await outcomeOf(files)).toEqual({
    name: "crème",
    line: 1,
    system: "You work at the café.\nIt is Friday.\n",
    lastUser: "A table for Zoë,\nplease.\n",
    checks: [
      "12 tool_called passed",
      "14 tool_called passed",
      "15 outcome_is passed",
      "16 transcript_contains passed",
      "17 transcript_excludes failed",
      "18 tool_called passed",
    ],
  });
});
