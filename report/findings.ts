import type { Span } from "../core/types/diagnostic.ts";
import type { RunResult, ScenarioResult } from "../core/types/run.ts";
import type { Check, ErrorSource, TrialError, TrialResult } from "../core/types/trial.ts";

export type Position = Pick<Span, "file" | "line"> & Partial<Span>;

/** An error's source, with an answer that lacks what a check needs told apart from one that never came. */
type Cause = ErrorSource | "missing_evidence";

/** One thing that went wrong in a scenario, however many of its trials it went wrong in. */
export interface Finding {
  /** A failure is the agent's fault. An error left a trial without a verdict. */
  kind: "failure" | "error";
  /** `failure` when it keeps the run from passing. */
  level: "failure" | "warning";
  scenario: ScenarioResult;
  /** The check's place, or the scenario's where no check is concerned. */
  span: Position;
  headline: string;
  assertion?: string;
  expected?: string;
  actual?: string;
  turn?: number;
  evidence?: Check["evidence"];
  source?: Cause;
  /** How many trials it was found in. */
  trials: number;
  /** The first of them, which the other fields describe. */
  example: TrialResult;
}

/** Findings that one conversation illustrates. */
export type FindingGroup = [Finding, ...Finding[]];

export const AT_FAULT: Record<Cause, string> = {
  agent_connection: "The connection to the agent failed",
  missing_evidence: "The agent does not report what a check needs",
  provider: "The model provider failed",
  simulator: "The simulated caller failed",
  judge: "The judge gave no verdict",
  mock: "A mock is missing or broken",
  engine: "Tableread could not finish the trial",
};

/** Whatever keeps the run from passing first, and within that regressions, other failures, then errors. */
export function findings(result: RunResult): Finding[] {
  return result.scenarios.flatMap(scenarioFindings).sort((a, b) => rank(a) - rank(b));
}

function rank({ kind, level, scenario }: Finding): number {
  return (level === "warning" ? 4 : 0) + (kind === "error" ? 2 : 0) + (scenario.change === "regressed" ? 0 : 1);
}

export function scenarioFindings(scenario: ScenarioResult): Finding[] {
  const all = scenario.trials.flatMap((trial) => {
    if (trial.status === "errored") return trial.error ? [errorFinding(scenario, trial, trial.error)] : [];
    return trial.checks.filter(({ status }) => status === "failed").map((check) => failure(scenario, trial, check));
  });
  return groupBy(all, likeness).map((alike) => ({
    ...alike[0],
    trials: new Set(alike.map(({ example }) => example)).size,
  }));
}

/** A check's wording varies with timings and the judge's prose, so failures are told apart by the check itself. */
function likeness(finding: Finding): string {
  const { kind, span, assertion, expected, example } = finding;
  if (kind === "error") return errorLikeness(finding);
  return JSON.stringify([span, assertion, expected, assertion === "answers" && example.ended_by]);
}

function errorLikeness({ source, headline }: Finding): string {
  return `${source} ${headline}`;
}

function failure(scenario: ScenarioResult, example: TrialResult, check: Check): Finding {
  const { assertion, expected, actual, turn, evidence } = check;
  return {
    kind: "failure",
    level: scenario.blocking ? "failure" : "warning",
    scenario,
    span: spanOf(check),
    headline: failureHeadline(check),
    assertion,
    expected,
    actual,
    turn,
    evidence,
    trials: 1,
    example,
  };
}

function failureHeadline({ message, assertion }: Check): string {
  return message ?? `${assertion} failed`;
}

/** The trial that a list of scenarios sends its reader to, by its place among the scenario's, and what went wrong. */
export interface FirstFault {
  trial: number;
  headline: string | undefined;
}

/** Of the first failed trial, or else the first errored one. No other is loaded. */
export function firstFault<Trial extends Pick<TrialResult, "status">>(
  trials: Trial[],
  load: (trial: Trial) => TrialResult,
): FirstFault | undefined {
  const telling = trials.find(({ status }) => status === "failed") ?? trials.find(({ status }) => status === "errored");
  if (!telling) return undefined;
  const { status, checks, error } = load(telling);
  const failed = status === "failed" ? checks.find((check) => check.status === "failed") : undefined;
  return { trial: trials.indexOf(telling), headline: failed ? failureHeadline(failed) : error?.message };
}

function errorFinding(scenario: ScenarioResult, example: TrialResult, error: TrialError): Finding {
  const check = example.checks.find(({ status }) => status === "errored");
  return {
    kind: "error",
    level: scenario.status === "errored" ? "failure" : "warning",
    scenario,
    span: check ? spanOf(check) : { file: scenario.file, line: scenario.line },
    headline: error.message,
    assertion: check?.assertion,
    turn: error.turn,
    source: causeOf(error, example),
    trials: 1,
    example,
  };
}

export function causeOf({ source, message }: TrialError, { checks }: TrialResult): Cause {
  const isOfCheck = checks.some((check) => check.status === "errored" && check.message === message);
  return source === "agent_connection" && isOfCheck ? "missing_evidence" : source;
}

function spanOf({ file, line, column, source }: Check): Span {
  return { file, line, column, source };
}

function groupBy<Item>(items: Item[], key: (item: Item) => unknown) {
  return [...Map.groupBy(items, key).values()] as [Item, ...Item[]][];
}

/** The failures, grouped so that each conversation is shown once. */
export function failureGroups(all: Finding[]): FindingGroup[] {
  return groupBy(
    all.filter(({ kind }) => kind === "failure"),
    ({ example }) => example,
  );
}

/** Whether a report shows a failure in full: it blocks, or it is all that is known of a scenario with no verdict. */
export function needsAttention({ scenario }: Finding): boolean {
  return scenario.blocking || scenario.status === "errored";
}

/** The errors, grouped so that one cause is shown once for all the scenarios that it hit. */
export function errorGroups(all: Finding[]): FindingGroup[] {
  return groupBy(
    all.filter(({ kind }) => kind === "error"),
    errorLikeness,
  );
}

/** Why the run stopped, less the error that a finding already shows. */
export function stopReason({ stopped, scenarios }: RunResult): string | undefined {
  if (stopped?.reason !== "fault") return stopped?.message;
  const errors = scenarios.flatMap(({ trials }) => trials.flatMap(({ error }) => error?.message ?? []));
  const shown = errors.find((message) => stopped.message.endsWith(message)) ?? "";
  return stopped.message.replace(shown, "").trim() || "Every other trial would have met the same error.";
}

/** Such as "2 of 5 trials", or nothing when there was only one. */
export function frequency({ trials, scenario }: Finding): string | undefined {
  return scenario.trials.length > 1 ? `${trials} of ${scenario.trials.length} trials` : undefined;
}

/** Scenarios that have no verdict and no error to explain it: the run ended first. */
export function unfinished(result: RunResult): ScenarioResult[] {
  return result.scenarios.filter(({ status, trials }) => status === "errored" && !trials.some(({ error }) => error));
}

/** What a reader should know of a trial, checks that a failure kept from being reported as errors included. */
export function trialNotes(trial: TrialResult): string[] {
  const ungraded = trial.status === "failed" ? trial.checks.filter(({ status }) => status === "errored") : [];
  return [
    ...trial.notes,
    ...ungraded.map((check) =>
      `${check.assertion} on line ${check.line} was not graded. ${check.message ?? ""}`.trim(),
    ),
  ];
}

/** The notes of passed trials, which no finding shows, each once with the scenarios that it is about. */
export function passingNotes(result: RunResult): { note: string; names: string[] }[] {
  const notes = result.scenarios.flatMap(({ name, trials }) =>
    trials.filter(({ status }) => status === "passed").flatMap((trial) => trial.notes.map((note) => ({ note, name }))),
  );
  return groupBy(notes, ({ note }) => note).map((alike) => ({
    note: alike[0].note,
    names: [...new Set(alike.map(({ name }) => name))],
  }));
}

/** The first few of a long list, and how many more there are. */
export function someOf(names: string[], most = 10): string {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}
