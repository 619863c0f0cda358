import type { Diagnostic } from "../core/types/diagnostic.ts";
import type { EmbeddedAudio } from "../core/types/links.ts";
import { RESULT_FORMAT, type RunResult } from "../core/types/run.ts";
import { jsonPieces } from "./json.ts";
import type { ViewOptions } from "./view.ts";

/** A text, whole or in pieces. */
export type Text = string | Iterable<string>;

/** A report that can be written to a file. */
export interface Format {
  /** Also its flag. */
  name: string;
  title: string;
  render(result: RunResult, fetchAudio: () => Promise<EmbeddedAudio>, options?: ViewOptions): Text | Promise<Text>;
  /** Renders the file that says why there is no result. */
  renderDiagnostics(diagnostics: Diagnostic[]): Text | Promise<Text>;
}

// Every command reads this list for its flags, so the renderers are loaded on demand.
// Node also cannot load the HTML report's JSX without a bundler.
const view = async (result: RunResult, options?: ViewOptions) =>
  (await import("./view.ts")).reportView(result, options);
const junit = () => import("./junit.ts");
const markdown = () => import("./markdown/index.ts");
const html = () => import("./html/index.tsx");

export const formats: Format[] = [
  {
    name: "json",
    title: "JSON",
    render: jsonPieces,
    renderDiagnostics: (diagnostics) => jsonPieces({ format: RESULT_FORMAT, verdict: "errored", diagnostics }),
  },
  {
    name: "junit",
    title: "JUnit XML",
    render: async (result) => (await junit()).renderJunit(await view(result)),
    renderDiagnostics: async (diagnostics) => (await junit()).renderDiagnosticsJunit(diagnostics),
  },
  {
    name: "markdown",
    title: "Markdown",
    render: async (result, _, options) => (await markdown()).renderMarkdown(await view(result, options)),
    renderDiagnostics: async (diagnostics) => (await markdown()).renderDiagnosticsMarkdown(diagnostics),
  },
  {
    name: "html",
    title: "one HTML file",
    render: async (result, fetchAudio) => (await html()).offlineReportPieces(result, await fetchAudio()),
    renderDiagnostics: async (diagnostics) => (await html()).renderOfflineDiagnostics(diagnostics),
  },
];
