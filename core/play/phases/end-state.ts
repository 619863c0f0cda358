import { readDueStates } from "../read-state.ts";
import type { Trial } from "../state.ts";

/**
 * Gathers what the checks need from outside the conversation, and keeps it on the trial's state. It runs when the
 * conversation is over, and before any teardown. After a transient fault it runs again, so it skips what it has.
 */
export async function gatherEndState(trial: Trial): Promise<void> {
  await readDueStates(trial);
}
