import type { Diagnostic } from "../core/types/diagnostic.ts";
import type { RunResult } from "../core/types/run.ts";

export function renderJson(result: RunResult): string {
  return `${JSON.stringify(result, null, 2)}\n`;
}

export function renderDiagnosticsJson(diagnostics: Diagnostic[]): string {
  const format: RunResult["format"] = 1;
  return `${JSON.stringify({ format, verdict: "errored", diagnostics }, null, 2)}\n`;
}
