import type { Diagnostic } from "../core/types/diagnostic.ts";
import { renderDiagnostics, renderFindings } from "./terminal/index.ts";
import { oneLine, printable } from "./text.ts";
import type { ScenarioView } from "./view/scenario.ts";
import type { ReportView } from "./view.ts";

type Attributes = Record<string, string | number | undefined>;

interface TestCase {
  name: string;
  file?: string;
  line?: number;
  seconds: number;
  /** A case with none of these has passed. */
  detail?: { tag: "failure" | "error" | "skipped" | "system-out"; message?: string; type?: string; text?: string };
}

/**
 * A run as JUnit XML, with one test case per scenario, and a test suite of its own for each dataset.
 * It holds a failure or an error exactly when the run did not pass.
 */
export function renderJunit(view: ReportView): string {
  const cases = view.scenarios.filter(({ row }) => !row).map((one) => scenarioCase(one, view));
  const datasets = view.datasets.map(({ name, file, rows }) => ({
    suite: {
      name,
      file,
      time: rows.reduce((sum, { seconds }) => sum + seconds, 0).toFixed(3),
      timestamp: view.startedAt,
    },
    cases: rows.map((row) => scenarioCase(row, view)),
  }));
  if (view.verdict !== "passed" && !view.scenarios.some((one) => one.blocking || hasNoVerdict(one))) {
    const detail = { tag: "error", message: view.headline, text: view.stop?.message } as const;
    cases.push({ name: "tableread run", seconds: 0, detail });
  }
  const time = view.seconds.toFixed(3);
  const own = { suite: { name: view.suite, time, timestamp: view.startedAt }, cases };
  return document(time, cases.length === 0 && datasets.length > 0 ? datasets : [own, ...datasets]);
}

/** Why there is no result, as one test case with an error. */
export function renderDiagnosticsJunit(diagnostics: Diagnostic[]): string {
  const detail = { tag: "error", message: diagnostics[0]?.message, text: renderDiagnostics(diagnostics) } as const;
  return document("0", [
    { suite: { name: "tableread", time: 0 }, cases: [{ name: "tableread run", seconds: 0, detail }] },
  ]);
}

function scenarioCase(scenario: ScenarioView, view: ReportView): TestCase {
  const { name, place, seconds } = scenario;
  return { name, file: place.file, line: place.line, seconds, detail: scenarioDetail(scenario, view) };
}

function scenarioDetail(scenario: ScenarioView, { verdict }: ReportView): TestCase["detail"] {
  if (scenario.status === "skipped") return { tag: "skipped", message: scenario.skipReason };
  const text = scenarioText(scenario);
  if (scenario.blocking) {
    const first = scenario.failures[0]?.checks[0];
    return { tag: "failure", message: first?.message, type: first?.assertion, text };
  }
  if (hasNoVerdict(scenario)) {
    const [first] = scenario.errors;
    const why = scenario.wasPlayed ? "It has too few trials for a verdict" : "The run ended before it was played";
    // A minimum pass rate can let a run pass with logs that were not checked.
    if (verdict === "passed") return { tag: "skipped", message: first?.message };
    return { tag: "error", message: first?.message ?? why, type: first?.cause, text };
  }
  return text ? { tag: "system-out", text } : undefined;
}

function hasNoVerdict({ status, category }: ScenarioView): boolean {
  return status === "errored" || category === "deciding";
}

function scenarioText(scenario: ScenarioView): string {
  const { failures, judgedTrials, category, explanation, passedTrialNotes, usage } = scenario;
  // A failure's text already ends with the explanation, and one passed trial needs none.
  const needsExplanation =
    failures.length === 0 && (judgedTrials > 1 || category === "fixed" || scenario.status === "unchanged");
  return [
    ...renderFindings(scenario),
    ...(needsExplanation ? [oneLine(explanation)] : []),
    ...passedTrialNotes.map((note) => `note: ${oneLine(note)}`),
    ...(usage.length > 0 ? [`usage: ${usage.join(" · ")}`] : []),
  ].join("\n");
}

function count(cases: TestCase[], tag: string): number {
  return cases.filter(({ detail }) => detail?.tag === tag).length;
}

function totalsOf(cases: TestCase[]): Attributes {
  return { tests: cases.length, failures: count(cases, "failure"), errors: count(cases, "error") };
}

function document(time: string, suites: { suite: Attributes; cases: TestCase[] }[]): string {
  const totals = totalsOf(suites.flatMap(({ cases }) => cases));
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes({ name: "tableread", ...totals, time })}>`,
    ...suites.flatMap(({ suite, cases }) => [
      `  <testsuite${attributes({ ...suite, ...totalsOf(cases), skipped: count(cases, "skipped") })}>`,
      ...cases.map(caseElement),
      "  </testsuite>",
    ]),
    "</testsuites>\n",
  ].join("\n");
}

function caseElement({ name, file, line, seconds, detail }: TestCase): string {
  const open = `    <testcase${attributes({ name, classname: file ?? "tableread", file, line, time: seconds.toFixed(3) })}`;
  if (!detail) return `${open}/>`;
  const { tag, text = "", ...rest } = detail;
  return `${open}>\n      <${tag}${attributes(rest)}>${escapeXml(printable(text))}</${tag}>\n    </testcase>`;
}

function attributes(values: Attributes): string {
  return Object.entries(values)
    .map(([name, value]) => (value === undefined ? "" : ` ${name}="${escapeXml(oneLine(String(value)))}"`))
    .join("");
}

function escapeXml(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll('"', "&quot;");
}
