import { ClientError } from "../../client/types.ts";
import { InvalidInput, type Span } from "../../core/types/diagnostic.ts";
import type { TrialError } from "../../core/types/trial.ts";

export type Part =
  "files" | "agent" | "tool_calls" | "mocks" | "gateway" | "simulator" | "judge" | "worker" | "workflow";

/** What `doctor` found out about one part of the set-up. */
export interface Finding extends Partial<Pick<Span, "file" | "line">> {
  part: Part;
  /** The agent that it is about. */
  name?: string;
  /** `warning` is for a part that could not be confirmed, and `skipped` for one that is not used or was not reached. */
  status: "ok" | "failed" | "warning" | "skipped";
  message: string;
  /** What the agent or the model said. */
  answer?: string;
  remedy?: string;
}

/** A finding before it is known which part it is about. */
export type Outcome = Omit<Finding, "part" | "name">;

export const ok = (message: string, answer?: string): Outcome => ({ status: "ok", message, answer });
export const failed = (message: string, remedy: string): Outcome => ({ status: "failed", message, remedy });
export const warning = (message: string, remedy: string): Outcome => ({ status: "warning", message, remedy });
export const skipped = (message: string, remedy?: string): Outcome => ({ status: "skipped", message, remedy });

export function placed<T extends Outcome>(outcome: T, { file, line }: Partial<Span>): T {
  return { ...outcome, file, line };
}

/** The remedy for a provider's error. Only one that every request would meet is surely a wrong setting. */
export function providerRemedy({ fatal }: TrialError): string {
  return fatal
    ? "Check the model's `model`, `base_url` and key."
    : "If the provider is busy, try again later. Otherwise check the model's `base_url`, `options` and `timeout_seconds`.";
}

/** The failures that an error of the client stands for. `remedy` is for one that has no hint. A bug is thrown again. */
export function failuresOf(error: unknown, remedy: string): Outcome[] {
  if (error instanceof ClientError) return [failed(error.message, remedy)];
  if (!(error instanceof InvalidInput)) throw error;
  return error.diagnostics.map((each) => placed(failed(each.message, each.hint ?? remedy), each));
}

/** The unset environment variables that caused an error. It is empty if anything else is wrong too. */
export function missingVariablesOf(error: unknown): string[] {
  const names = error instanceof InvalidInput ? error.diagnostics.map((each) => each.missing_variable) : [];
  return names.every((name) => name !== undefined) ? [...new Set(names)] : [];
}
