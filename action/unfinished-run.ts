import { hash } from "node:crypto";
import { getState, saveState } from "@actions/core";
import type { Job } from "./job.ts";

const STATE = "unfinished_run";

/** The jobs of a matrix share all of these but the last, a file that the runner names anew for every step. */
const STEP = [
  "GITHUB_REPOSITORY",
  "GITHUB_RUN_ID",
  "GITHUB_RUN_ATTEMPT",
  "GITHUB_JOB",
  "GITHUB_ACTION",
  "GITHUB_STATE",
];

/** The same whenever this step sends its start, and no other step's. */
export function idempotencyKeyOf({ inputs }: Job): string {
  const { "api-token": _, "github-token": __, ...asked } = inputs;
  return hash("sha256", JSON.stringify([STEP.map((name) => process.env[name]), asked]));
}

let saved = "";

/** Leaves a Worker's run for the post step to cancel, or with "" none. */
export function saveUnfinishedRun(runId: string): void {
  if (runId !== saved) saveState(STATE, runId);
  saved = runId;
}

export function loadUnfinishedRun(): string {
  return getState(STATE);
}
