import { runDueChecks } from "../code-checks.ts";
import { readDueStates } from "../read-state.ts";
import type { Trial } from "../state.ts";

/**
 * Gathers what the checks need from outside the conversation, and keeps it on the trial's state. It runs between
 * steps, and when the conversation is over but before any teardown. It skips what it has already.
 */
export async function gatherEndState(trial: Trial): Promise<void> {
  await readDueStates(trial);
  await runDueChecks(trial);
}
