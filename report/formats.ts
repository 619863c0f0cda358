import type { Diagnostic } from "../core/types/diagnostic.ts";
import type { EmbeddedAudio } from "../core/types/links.ts";
import { RESULT_FORMAT, type RunResult } from "../core/types/run.ts";
import { renderDiagnosticsJunit, renderJunit } from "./junit.ts";
import { renderDiagnosticsMarkdown, renderMarkdown } from "./markdown/index.ts";
import { reportView } from "./view.ts";

/** A report that can be written to a file. */
export interface Format {
  /** Also its flag. */
  name: string;
  title: string;
  render(result: RunResult, fetchAudio: () => Promise<EmbeddedAudio>): string | Promise<string>;
  /** Renders the file that says why there is no result. */
  renderDiagnostics(diagnostics: Diagnostic[]): string | Promise<string>;
}

/** Loaded on demand: it would slow every start, and Node cannot load JSX without a bundler. */
const html = () => import("./html/index.tsx");

const prettyJson = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

export const formats: Format[] = [
  {
    name: "json",
    title: "JSON",
    render: prettyJson,
    renderDiagnostics: (diagnostics) => prettyJson({ format: RESULT_FORMAT, verdict: "errored", diagnostics }),
  },
  {
    name: "junit",
    title: "JUnit XML",
    render: (result) => renderJunit(reportView(result)),
    renderDiagnostics: renderDiagnosticsJunit,
  },
  {
    name: "markdown",
    title: "Markdown",
    render: (result) => renderMarkdown(reportView(result)),
    renderDiagnostics: renderDiagnosticsMarkdown,
  },
  {
    name: "html",
    title: "one HTML file",
    render: async (result, fetchAudio) => (await html()).renderOfflineReport(result, await fetchAudio()),
    renderDiagnostics: async (diagnostics) => (await html()).renderOfflineDiagnostics(diagnostics),
  },
];
