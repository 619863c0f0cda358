import type { Reply } from "../agents/agent-type.ts";
import { canonicalJson, type Json } from "../json.ts";
import { entriesOf } from "../result/transcript.ts";
import { currentTurn, type Trial } from "./state.ts";

type Reported = NonNullable<Reply["reportedCalls"]>;

const isEmpty = (args: Json) => args === null || canonicalJson(args) === "{}";

/** Leaves out the reports of calls that this turn's transcript already has from the trial's own endpoints. */
export function notYetEntered({ state, tools }: Trial, reported: Reported = []): Reported {
  if (!tools || reported.length === 0) return reported;
  const served = entriesOf(state.transcript, "tool").filter(
    (call) => call.turn === currentTurn(state) && call.origin !== "reported",
  );
  const pairs = (call: Reported[number], fits: (args: Json) => boolean) => {
    const name = tools.nameOf(call.name);
    const index = served.findIndex((other) => other.name === name && fits(other.arguments));
    return index >= 0 && served.splice(index, 1).length > 0;
  };
  // A report that gives only a name takes what the exact ones leave over.
  return reported
    .filter((call) => !pairs(call, (args) => canonicalJson(args) === canonicalJson(call.arguments)))
    .filter((call) => !pairs(call, () => isEmpty(call.arguments)));
}
