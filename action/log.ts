import { randomUUID } from "node:crypto";
import { error, info, setSecret, warning } from "@actions/core";
import type { Progress } from "../core/types/run.ts";
import { SHORTEST_SECRET } from "../core/util/limits.ts";
import { Secrets } from "../core/util/secrets.ts";
import type { Annotation } from "./publish/annotations.ts";

/** The runner shows ten errors a step, and the verdict needs one of them. */
const LOG_ANNOTATIONS = 9;
const PROGRESS_INTERVAL_MS = 10_000;

/**
 * Logs outside text with workflow commands off.
 * An indent would not do: the runner obeys `##[…]` anywhere in a line.
 */
export function logUntrusted(text: string): void {
  const token = randomUUID();
  info(`::stop-commands::${token}\n${text.trimEnd()}\n::${token}::`);
}

/** Writes annotations as workflow commands, for a step that cannot put them on a check. */
export function logAnnotations(annotations: Annotation[]): void {
  for (const { file, line, level, title, message } of annotations.slice(0, LOG_ANNOTATIONS)) {
    (level === "failure" ? error : warning)(message, { file, startLine: line, title });
  }
  const leftOut = annotations.length - LOG_ANNOTATIONS;
  if (leftOut > 0) info(`The log has no room for ${leftOut} more annotations. See the job summary.`);
}

/** Makes a listener that logs how many trials have finished, at most once in ten seconds. */
export function progressLogger(): (progress: Progress) => void {
  let loggedAt = Number.NEGATIVE_INFINITY;
  return ({ cursor, total_trials }) => {
    if (performance.now() - loggedAt < PROGRESS_INTERVAL_MS) return;
    loggedAt = performance.now();
    info(`Trials finished: ${cursor} of ${total_trials}`);
  };
}

/**
 * Hides secrets in all that the step outputs. The runner masks those that it is told of in the log and the job summary,
 * but not in what we send to GitHub's API or write to files.
 */
export class SecretRedactor {
  readonly #values: string[] = [];

  add(values: (string | undefined)[]): void {
    for (const value of values) {
      if (value === undefined || value.length < SHORTEST_SECRET) continue;
      setSecret(value);
      this.#values.push(value);
    }
  }

  redact<T>(data: T): T {
    return new Secrets(this.#values).redact(data);
  }
}
