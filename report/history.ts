import type { RunSummary, ScenarioResult } from "../core/types/run.ts";
import type { TrialResult } from "../core/types/trial.ts";
import { columns, lines } from "./columns.ts";
import { transcriptLines } from "./conversation.ts";
import { duration, tallies } from "./headline.ts";
import { oneLine, withoutLogCommands } from "./text.ts";

const HEADINGS = ["Run", "Started (UTC)", "Result", "Suite", "Agent", "Branch", "Commit", "Scenarios"];

function cellsOf(run: RunSummary): string[] {
  return [
    run.run_id,
    run.created_at.slice(0, 16).replace("T", " "),
    run.status === "completed" ? run.verdict : run.interrupted ? "interrupted" : run.status,
    run.suite + (run.filtered ? " (part)" : ""),
    run.agent + (run.version === null ? "" : ` (${run.version})`),
    (run.branch ?? "-") + (run.base === null ? "" : ` → ${run.base}`),
    (run.commit?.slice(0, 7) ?? "-") + (run.dirty ? " (dirty)" : ""),
    tallies(run).join(", "),
  ];
}

export function renderRuns(runs: RunSummary[]): string {
  if (runs.length === 0) return "No runs.\n";
  const hints = runs
    .filter((run) => run.interrupted && !run.regrade_of)
    .map(({ run_id }) => lines(`An interrupted run can be resumed: tableread resume ${run_id}`));
  return columns([HEADINGS, ...runs.map(cellsOf)]) + hints.join("");
}

/** One scenario with every trial's whole conversation and checks. */
export function renderScenario(scenario: ScenarioResult): string {
  const { name, file, line, status, passed_trials: passed, failed_trials: failed, skip_reason } = scenario;
  const outcome = skip_reason ?? `${passed} of ${passed + failed} judged trials passed`;
  return [lines(`${name} (${file}:${line}): ${status}, ${outcome}`), ...scenario.trials.map(renderTrial)].join("\n");
}

function renderTrial(trial: TrialResult, index: number): string {
  const details = [
    ...transcriptLines(trial.transcript).map(({ text }) => text),
    ...trial.checks.map(({ status, assertion, line, message }) =>
      oneLine(`${status.padEnd(7)} ${assertion} (line ${line})${message ? `: ${message}` : ""}`),
    ),
    ...(trial.error ? [oneLine(`error (${trial.error.source}): ${trial.error.message}`)] : []),
    ...trial.notes.map((note) => oneLine(`note: ${note}`)),
  ];
  const heading = `Trial ${index + 1}: ${trial.status}, ended by ${trial.ended_by}, ${duration(trial.duration_seconds)}`;
  return withoutLogCommands(`${[heading, ...details].join("\n   ")}\n`);
}
