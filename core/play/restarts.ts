// Decides whether a trial that proved nothing about the agent is played again from its start.
import { checksOf } from "../grade/checks.ts";
import { hadFailedAlready } from "../grade/grade.ts";
import { restartDelay } from "../net/retry.ts";
import type { Note } from "../types/trial.ts";
import { conversationOf } from "./result.ts";
import { agentTypeOf, newTrialState, type Trial, type TrialState } from "./state.ts";

const MAX_RESTARTS_IN_DOUBT = 2;
const IN_DOUBT = "the gateway could not tell which conversation a model request belonged to";
const PROVIDER_FAILED = "a model's provider failed in the middle of a turn";

/** Calls `playOnce` until the trial's conversation counts, or another would be no use. Returns the last state. */
export async function playWithRestarts(trial: Trial, playOnce: () => Promise<TrialState>): Promise<TrialState> {
  const { io } = trial;
  const restarts = { inDoubt: 0, cutShort: 0 };
  for (;;) {
    trial.cutShortBy = undefined;
    const state = await playOnce();
    // Another playing would be a call that no estimate has counted.
    if (agentTypeOf(trial).placesRealCalls) return state;
    // The gateway has become more careful since, so the same doubt is unlikely to arise again.
    const isInDoubt = trial.gateway?.isInDoubt && restarts.inDoubt++ < MAX_RESTARTS_IN_DOUBT;
    if (!isInDoubt) {
      const waitMs = trial.cutShortBy && restartDelay(trial.cutShortBy, restarts.cutShort++);
      // Another playing could pass, and so hide what the agent did wrong in this one.
      if (waitMs === undefined || hadFailedAlready(conversationOf(trial), checksOf(trial.scenario))) return state;
      await io.sleep(waitMs).catch(() => {});
      if (io.signal.aborted) return state;
    }
    const note: Note = {
      kind: "restarted",
      message: `The trial began again, because ${isInDoubt ? IN_DOUBT : PROVIDER_FAILED}.`,
    };
    const { usage, unpricedModels, credentials } = state;
    trial.state = { ...newTrialState(io), usage, unpricedModels, credentials, notes: [note] };
  }
}
