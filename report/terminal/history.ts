import type { RunSummary, ScenarioResult } from "../../core/types/run.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import { conversationLines } from "../conversation.ts";
import { dateAndTime, duration, oneLine, withoutLogCommands } from "../text.ts";
import { modelCallViews } from "../view/model-calls.ts";
import { affectedCause } from "../view/reuse.ts";
import { type SummaryView, summaryView } from "../view/summary.ts";
import { columns, lines } from "./columns.ts";

const HEADINGS = ["Run", "Started (UTC)", "Result", "Suite", "Agent", "Branch", "Commit", "Scenarios"];

function cellsOf(run: SummaryView): string[] {
  return [
    run.runId,
    dateAndTime(run.startedAt),
    run.status === "completed" ? run.verdict : run.interrupted ? "interrupted" : run.status,
    run.suite + (run.filtered ? " (part)" : ""),
    (run.agent || "-") + (run.version === null ? "" : ` (${run.version})`),
    (run.branch ?? "-") + (run.base === null ? "" : ` → ${run.base}`),
    (run.commit ?? "-") + (run.dirty ? " (dirty)" : ""),
    run.tallies.join(", "),
  ];
}

/** What `runs` prints: a table with a row for each run. */
export function renderRuns(summaries: RunSummary[]): string {
  if (summaries.length === 0) return "No runs.\n";
  const runs = summaries.map(summaryView);
  const hints = runs.flatMap(({ resumeCommand }) =>
    resumeCommand ? [`An interrupted run can be resumed: ${resumeCommand}`] : [],
  );
  return columns([HEADINGS, ...runs.map(cellsOf)]) + lines(...hints);
}

/** What `show --name` prints: one scenario as it is stored, with every trial's whole conversation and checks. */
export function renderScenario(scenario: ScenarioResult): string {
  const { name, file, line, status, passed_trials: passed, failed_trials: failed, skip_reason, affected } = scenario;
  const played = status === "unchanged" ? "its replay passed" : `${passed} of ${passed + failed} judged trials passed`;
  const outcome = skip_reason ?? played + (affected ? `, affected by ${affectedCause(affected)}` : "");
  const heading = lines(`${name} (${file}:${line}): ${status}${scenario.log ? "" : `, ${outcome}`}`);
  const trials = scenario.trials.map((trial, index) =>
    renderTrial(trial, scenario.log ? `Read as ${scenario.log.format}` : trialHeading(trial, index)),
  );
  return [heading, ...trials, ...renderModelCalls(scenario)].join("\n");
}

/** What the model was sent, in the first trial that did not pass or else in the first. The others mostly repeat it. */
function renderModelCalls({ trials }: ScenarioResult): string[] {
  const index = Math.max(
    0,
    trials.findIndex(({ status }) => status !== "passed"),
  );
  const calls = trials.slice(index, index + 1).flatMap(modelCallViews);
  if (calls.length === 0) return [];
  const details = calls.flatMap(({ turn, facts, fault, inputs }) => [
    `turn ${turn}: ${facts.join(" · ")}`,
    ...inputs.map(({ label, text }) => `  ${label}: ${oneLine(text)}`),
    ...(fault ? [`  failed: ${oneLine(fault)}`] : []),
  ]);
  return [withoutLogCommands(`${[`What the model was sent in trial ${index + 1}:`, ...details].join("\n   ")}\n`)];
}

function trialHeading({ status, ended_by, duration_seconds }: TrialResult, index: number): string {
  return `Trial ${index + 1}: ${status}, ended by ${ended_by}, ${duration(duration_seconds)}`;
}

function renderTrial(trial: TrialResult, heading: string): string {
  const details = [
    ...conversationLines({ transcript: trial.transcript, markedTurns: [] }).map(({ text }) => text),
    ...trial.checks.map(({ status, assertion, line, message }) =>
      oneLine(`${status.padEnd(7)} ${assertion} (line ${line})${message ? `: ${message}` : ""}`),
    ),
    ...(trial.error ? [oneLine(`error (${trial.error.source}): ${trial.error.message}`)] : []),
    ...trial.notes.map((note) => oneLine(`note: ${note}`)),
  ];
  return withoutLogCommands(`${[heading, ...details].join("\n   ")}\n`);
}
