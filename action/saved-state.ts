// What the main step leaves for the post step, which cleans up if the main step is killed.
import { getState, saveState } from "@actions/core";
import * as z from "zod";
import { tryParseJson } from "../core/util/json.ts";
import { conclusions } from "./publish/check.ts";

const CHECK_STATE = "unfinished_check";
const RUN_STATE = "unfinished_run";
const HISTORY_STATE = "cached_history";

/** A check that is still in progress, and how to complete it. */
const unfinishedCheck = z.object({
  id: z.number(),
  conclusion: z.enum(conclusions),
  title: z.string(),
  /** Set if only the check that it shares with other jobs is left to update. */
  isComplete: z.boolean().optional(),
});
type UnfinishedCheck = z.infer<typeof unfinishedCheck>;

/** Leaves a check for the post step to complete. Pass null once there is none. */
export function saveUnfinishedCheck(check: UnfinishedCheck | null): void {
  saveState(CHECK_STATE, JSON.stringify(check));
}

export function loadUnfinishedCheck(): UnfinishedCheck | undefined {
  return unfinishedCheck.safeParse(tryParseJson(getState(CHECK_STATE))).data;
}

let savedRunId = "";

/** Leaves a Worker's run for the post step to cancel. Pass "" once there is none. */
export function saveUnfinishedRun(runId: string): void {
  if (runId !== savedRunId) saveState(RUN_STATE, runId);
  savedRunId = runId;
}

export function loadUnfinishedRun(): string {
  return getState(RUN_STATE);
}

/** Records the digest of the history as the cache has it. The post step saves the history if it differs from that. */
export function saveCachedDigest(digest: string): void {
  saveState(HISTORY_STATE, digest);
}

/** Empty if the job is not to save its history. */
export function loadCachedDigest(): string {
  return getState(HISTORY_STATE);
}
