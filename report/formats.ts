import type { Diagnostic } from "../core/result/diagnostic.ts";
import type { RunResult } from "../core/result/run.ts";
import { renderDiagnosticsJson, renderJson } from "./json.ts";
import { renderDiagnosticsJunit, renderJunit } from "./junit.ts";
import { renderDiagnosticsMarkdown, renderMarkdown } from "./markdown.ts";

export interface Format {
  /** Also its flag. */
  name: string;
  title: string;
  render(result: RunResult): string;
  /** What stands in the report's place when there is no result. */
  renderDiagnostics(diagnostics: Diagnostic[]): string;
}

export const formats: Format[] = [
  { name: "json", title: "JSON", render: renderJson, renderDiagnostics: renderDiagnosticsJson },
  { name: "junit", title: "JUnit XML", render: renderJunit, renderDiagnostics: renderDiagnosticsJunit },
  { name: "markdown", title: "Markdown", render: renderMarkdown, renderDiagnostics: renderDiagnosticsMarkdown },
];
