import type { Diagnostic } from "../core/types/diagnostic.ts";
import type { RunResult, ScenarioResult } from "../core/types/run.ts";
import { addUsage } from "../core/types/usage.ts";
import { errorGroups, failureGroups, scenarioFindings } from "./findings.ts";
import { headline } from "./headline.ts";
import { judgedTrials, ruling, standingOf } from "./standing.ts";
import { renderDiagnostics, renderFindings } from "./terminal/index.ts";
import { oneLine, printable } from "./text.ts";
import { usageFacts } from "./usage.ts";

type Attributes = Record<string, string | number | undefined>;

interface TestCase {
  name: string;
  file?: string;
  line?: number;
  seconds: number;
  /** A case with none of these has passed. */
  detail?: { tag: "failure" | "error" | "skipped" | "system-out"; message?: string; type?: string; text?: string };
}

/** One test case per scenario. The report holds a failure or an error exactly when the run did not pass. */
export function renderJunit(result: RunResult): string {
  const cases = result.scenarios.map((scenario) => scenarioCase(result, scenario));
  if (result.verdict !== "passed" && count(cases, "failure") + count(cases, "error") === 0) {
    const detail = { tag: "error", message: headline(result), text: result.stopped?.message } as const;
    cases.push({ name: "tableread run", seconds: 0, detail });
  }
  return document(
    { name: result.suite, time: result.duration_seconds.toFixed(3), timestamp: result.created_at },
    cases,
  );
}

export function renderDiagnosticsJunit(diagnostics: Diagnostic[]): string {
  const detail = { tag: "error", message: diagnostics[0]?.message, text: renderDiagnostics(diagnostics) } as const;
  return document({ name: "tableread", time: 0 }, [{ name: "tableread run", seconds: 0, detail }]);
}

function scenarioCase(result: RunResult, scenario: ScenarioResult): TestCase {
  const { name, file, line, trials } = scenario;
  const seconds = trials.reduce((sum, trial) => sum + trial.duration_seconds, 0);
  return { name, file, line, seconds, detail: scenarioDetail(result, scenario) };
}

function scenarioDetail(result: RunResult, scenario: ScenarioResult): TestCase["detail"] {
  if (scenario.status === "skipped") return { tag: "skipped", message: scenario.skip_reason };
  const all = scenarioFindings(scenario);
  const blocks = [...failureGroups(all), ...errorGroups(all)].map((group) => renderFindings(result, group));
  const text = [...blocks, ...passRate(scenario), ...asides(scenario)].join("\n");
  if (scenario.blocking) {
    const first = all.find(({ kind }) => kind === "failure");
    return { tag: "failure", message: first?.headline, type: first?.assertion, text };
  }
  if (scenario.status === "errored") {
    const first = all.find(({ kind }) => kind === "error");
    return {
      tag: "error",
      message: first?.headline ?? "The run ended before it was played",
      type: first?.source,
      text,
    };
  }
  return text ? { tag: "system-out", text } : undefined;
}

/** A failure's own text ends with this. */
function passRate(scenario: ScenarioResult): string[] {
  const isNews = judgedTrials(scenario) > 1 || standingOf(scenario) === "fixed";
  return scenario.failed_trials === 0 && isNews ? [ruling(scenario)] : [];
}

/** What no finding shows: the notes of passed trials, and what all the trials used. */
function asides({ trials }: ScenarioResult): string[] {
  const notes = new Set(trials.flatMap(({ status, notes }) => (status === "passed" ? notes : [])));
  const spent = usageFacts(trials.map(({ usage }) => usage).reduce(addUsage, {})).join(" · ");
  return [...[...notes].map((note) => `note: ${oneLine(note)}`), ...(spent ? [`usage: ${spent}`] : [])];
}

function count(cases: TestCase[], tag: string): number {
  return cases.filter(({ detail }) => detail?.tag === tag).length;
}

function document(suite: Attributes, cases: TestCase[]): string {
  const totals = { tests: cases.length, failures: count(cases, "failure"), errors: count(cases, "error") };
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes({ name: "tableread", ...totals, time: suite.time })}>`,
    `  <testsuite${attributes({ ...suite, ...totals, skipped: count(cases, "skipped") })}>`,
    ...cases.map(caseElement),
    "  </testsuite>",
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
