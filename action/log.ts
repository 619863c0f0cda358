import { randomUUID } from "node:crypto";
import { error, info, warning } from "@actions/core";
import type { Progress } from "../core/types/run.ts";
import type { Annotation } from "./annotations.ts";

/** The runner shows ten errors a step, and the verdict needs one of them. */
const LOG_ANNOTATIONS = 9;
const PROGRESS_INTERVAL_MS = 10_000;

/** The runner obeys `##[command]` anywhere in a line, so no prefix or indent would make this text safe. */
export function logUntrusted(text: string): void {
  const token = randomUUID();
  info(`::stop-commands::${token}\n${text.trimEnd()}\n::${token}::`);
}

export function logAnnotations(annotations: Annotation[]): void {
  for (const { file, line, level, title, message } of annotations.slice(0, LOG_ANNOTATIONS)) {
    (level === "failure" ? error : warning)(message, { file, startLine: line, title });
  }
  const leftOut = annotations.length - LOG_ANNOTATIONS;
  if (leftOut > 0) info(`The log has no room for ${leftOut} more annotations. See the job summary.`);
}

export function progressLogger(): (progress: Progress) => void {
  let loggedAt = Number.NEGATIVE_INFINITY;
  return ({ cursor, total_trials }) => {
    if (performance.now() - loggedAt < PROGRESS_INTERVAL_MS) return;
    loggedAt = performance.now();
    info(`Trials finished: ${cursor} of ${total_trials}`);
  };
}
