import type { Diagnostic } from "../core/types/diagnostic.ts";
import { renderDiagnosticsJunit, renderJunit } from "../report/junit.ts";
import { codeSpan, fence } from "../report/markdown/escape.ts";
import { type MarkdownOptions, renderDiagnosticsMarkdown, renderMarkdown } from "../report/markdown/index.ts";
import { link, paragraphs } from "../report/markdown/layout.ts";
import { renderDiagnostics, renderTerminal } from "../report/terminal/index.ts";
import { clipBytes, plural, printable, someOf } from "../report/text.ts";
import { type ReportView, reportView } from "../report/view.ts";
import type { Job } from "./job.ts";
import { type Annotation, diagnosticAnnotations, runAnnotations } from "./publish/annotations.ts";
import type { Conclusion } from "./publish/check.ts";
import type { Outcome } from "./run.ts";
import { lineUrl, workflowRunUrl } from "./trigger.ts";

const DETAIL_BYTES = 8000;

/** An outcome in every form that GitHub shows. */
export interface Report {
  conclusion: Conclusion;
  /** Holds no outside text. */
  title: string;
  /** `jobLabel` tells a comment from those of the workflow's other jobs. */
  markdown(maxBytes: number, jobLabel?: string): string;
  junit(): string;
  annotations: Annotation[];
  log: string;
  /** Absent if the run has no result. */
  view?: ReportView;
}

export function reportOf(outcome: Outcome, job: Job): Report {
  switch (outcome.kind) {
    case "result":
      return runReport(reportView(outcome.result, { lacksCache: outcome.lacksCache, diff: job.inputs.diff }), job);
    case "invalid":
      return invalidReport(outcome.diagnostics, job);
    case "secrets_withheld":
      return withheldReport(outcome.names, job);
    case "error":
      return notice("failure", "The run could not be completed", outcome.message, job);
    case "cancelled":
      return notice("cancelled", "The run was cancelled", "The job was stopped before there was a result.", job);
  }
}

function runReport(view: ReportView, job: Job): Report {
  const notPassed = view.verdict === "errored" && view.status === "cancelled" ? "cancelled" : "failure";
  return {
    conclusion: view.verdict === "passed" ? "success" : notPassed,
    title: view.headline,
    markdown: (maxBytes, jobLabel) => renderMarkdown(view, { ...markdownOptions(job), maxBytes, jobLabel }),
    junit: () => renderJunit(view),
    annotations: runAnnotations(view),
    log: renderTerminal(view),
    view,
  };
}

function invalidReport(diagnostics: Diagnostic[], job: Job): Report {
  return {
    conclusion: "failure",
    title: `Not run: ${plural(diagnostics.length, "problem")} to fix`,
    markdown: (maxBytes, jobLabel) =>
      renderDiagnosticsMarkdown(diagnostics, { ...markdownOptions(job), maxBytes, jobLabel }),
    junit: () => renderDiagnosticsJunit(diagnostics),
    annotations: diagnosticAnnotations(diagnostics),
    log: renderDiagnostics(diagnostics),
  };
}

/** Missing secrets fail the check, because GitHub lets a neutral or skipped check satisfy a required one. */
function withheldReport(names: string[], job: Job): Report {
  const advice =
    job.trigger.untrusted === "fork"
      ? "GitHub gives forks no secrets.\nA maintainer can review the change and push it to a branch of this repository."
      : "GitHub gives Dependabot only its own secrets.\nAdd what is missing to the repository's Dependabot secrets.";
  return notice("failure", "Not run: secrets are not available", `The run needs ${someOf(names)}. ${advice}`, job);
}

function notice(conclusion: Conclusion, title: string, detail: string, { configPath }: Job): Report {
  const markdown = (_maxBytes: number, jobLabel?: string) =>
    paragraphs([
      `### ⚠️ ${title}`,
      `${link("Workflow run", workflowRunUrl())} · config ${codeSpan(configPath)}${jobLabel ? ` · from the job with ${codeSpan(jobLabel)}` : ""}`,
      fence(clipBytes(detail, DETAIL_BYTES)),
    ]);
  return {
    conclusion,
    title,
    markdown,
    junit: () => renderDiagnosticsJunit([{ message: `${title}. ${detail}` }]),
    annotations: [],
    log: printable(detail),
  };
}

function markdownOptions({ trigger, configPath }: Job): MarkdownOptions {
  return {
    configPath,
    runUrl: workflowRunUrl(),
    lineUrl: (file, line) => lineUrl(trigger.commit, file, line),
  };
}
