// The turn on which a failure shows best, which is often not the one on which its check was decided.
import { type Entry, entriesOf, visibleTexts } from "../../core/types/transcript.ts";
import { type Check, isOfStep } from "../../core/types/trial.ts";
import { type Phrase, readPhrase, says, searched } from "../../core/util/phrases.ts";

interface CauseAtFault {
  kind?: string;
  subject?: string;
  turn?: number;
}

/** A stored check, or a report's view of one. */
export interface CheckWithCauses extends Pick<Check, "id" | "turn" | "evidence"> {
  causes?: CauseAtFault[];
  failed_parts?: { causes?: CauseAtFault[] }[];
}

/** The turns of the `failing` conversation that show why a check failed: one for each of its causes. */
export function turnsAtFault(check: CheckWithCauses, failing: Entry[], passing?: Entry[]): number[] {
  const causes = (check.failed_parts ?? [check]).flatMap(({ causes = [{}] }) => causes);
  return [...new Set(causes.flatMap((cause) => turnOfCause(cause, check, failing, passing) ?? []))];
}

/**
 * A call or a phrase that is missing from a whole conversation belongs where the `passing` one has it.
 * A check with no turn of its own, such as one on a service's state, is most likely about the last call.
 */
export function turnOfCause(cause: CauseAtFault, check: CheckWithCauses, failing: Entry[], passing: Entry[] = []) {
  const candidates = [
    cause.turn,
    isOfStep(check) ? undefined : firstToSupply(cause, passing)?.turn,
    check.turn,
    check.evidence?.[0]?.turn,
    entriesOf(failing, "tool").at(-1)?.turn,
    failing.at(-1)?.turn,
  ];
  return candidates.find((turn) => failing.some((entry) => entry.turn === turn));
}

/** The first entry with the call or the phrase that a cause misses. */
function firstToSupply({ kind, subject = "" }: CauseAtFault, transcript: Entry[]): Entry | undefined {
  if (kind === "missing_call") return entriesOf(transcript, "tool").find(({ name }) => name === subject);
  const phrase = kind === "missing_phrase" ? readPhrase(subject) : undefined;
  if (phrase === undefined) return undefined;
  return transcript.find((entry) => tellsCaller(entry, phrase));
}

/** Whether an entry is a message of the agent's that shows the caller this phrase. */
export function tellsCaller(entry: Entry, phrase: Phrase): boolean {
  return entry.role === "agent" && visibleTexts(entry).some((text) => says(searched(text), phrase));
}
