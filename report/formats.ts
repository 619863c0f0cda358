import type { Diagnostic } from "../core/types/diagnostic.ts";
import type { EmbeddedAudio } from "../core/types/links.ts";
import type { RunResult } from "../core/types/run.ts";
import { renderDiagnosticsJson, renderJson } from "./json.ts";
import { renderDiagnosticsJunit, renderJunit } from "./junit.ts";
import { renderDiagnosticsMarkdown, renderMarkdown } from "./markdown/index.ts";

export interface Format {
  /** Also its flag. */
  name: string;
  title: string;
  render(result: RunResult, fetchAudio: () => Promise<EmbeddedAudio>): string | Promise<string>;
  /** What stands in the report's place when there is no result. */
  renderDiagnostics(diagnostics: Diagnostic[]): string | Promise<string>;
}

/** Loaded on demand: it would slow every start, and Node cannot load JSX without a bundler. */
const html = () => import("./html/index.tsx");

export const formats: Format[] = [
  { name: "json", title: "JSON", render: renderJson, renderDiagnostics: renderDiagnosticsJson },
  { name: "junit", title: "JUnit XML", render: renderJunit, renderDiagnostics: renderDiagnosticsJunit },
  {
    name: "markdown",
    title: "Markdown",
    render: (result) => renderMarkdown(result),
    renderDiagnostics: renderDiagnosticsMarkdown,
  },
  {
    name: "html",
    title: "one HTML file",
    render: async (result, fetchAudio) => (await html()).renderOfflineReport(result, await fetchAudio()),
    renderDiagnostics: async (diagnostics) => (await html()).renderOfflineDiagnostics(diagnostics),
  },
];
