import { findAgentType } from "../agents/index.ts";
import {
  canonicalName,
  checkAssertion,
  criteriaOf,
  forbidsCall,
  forbidsEntry,
  type Observed,
} from "../assertions/index.ts";
import { type Entry, entriesOf } from "../result/transcript.ts";
import type { Check, Observable, TrialError } from "../result/trial.ts";
import { turnOfInvention } from "../simulator/lapses.ts";
import { allAssertions, type PlacedAssertion, type Question, type Scenario } from "../suite/plan.ts";
import { agentOf, currentTurn, type Trial, type TrialState, turnsOfStep } from "./state.ts";

export function questionsOf({ scenario, state }: Trial): Question[] {
  const ask = (assertion: PlacedAssertion, turns?: number[]) =>
    criteriaOf(assertion).map((criterion, index) => ({
      at: assertion.items?.[index] ?? assertion.at,
      assertion: canonicalName(assertion),
      criterion: { ...criterion, turns },
    }));
  const ofSteps = scenario.script.flatMap((step, index) => {
    const turns = turnsOfStep(state, index);
    return turns.length === 0 ? [] : step.expect.flatMap((assertion) => ask(assertion, turns));
  });
  return [...ofSteps, ...scenario.assertions.flatMap((assertion) => ask(assertion)), ...scenario.criteria];
}

/** Evaluates every deterministic assertion, and passes the trial on to the judge only if they all hold. */
export function gradePhase(trial: Trial): void {
  const { state, scenario } = trial;
  if (state.error || state.endedBy === "error") {
    gradeUnfinished(trial);
    return;
  }
  const observed = observedIn(trial);
  const ofSteps = scenario.script.flatMap((step, index) =>
    step.expect.flatMap((assertion) => checkStep(assertion, turnsOfStep(state, index), observed)),
  );
  const ofWhole = scenario.assertions.flatMap((assertion) => checkAssertion(assertion, observed) ?? []);
  state.checks = [...serviceCheck(trial), ...ofSteps, ...ofWhole];

  const questions = questionsOf(trial);
  if (questions.length > 0 && state.checks.every((check) => check.status === "passed")) state.phase = "judge";
  else closeGrading(trial, questions.map(skipped));
}

function observedIn(trial: Trial): Observed {
  const { state } = trial;
  return {
    transcript: state.transcript,
    turns: state.turns,
    shows: shownBy(trial),
    endedBy: state.endedBy ?? "script",
    onPhone: findAgentType(agentOf(trial).config.type)?.call !== undefined,
  };
}

/** Nothing is graded after an error, except that a simulator's breakdown does not excuse what was already forbidden. */
function gradeUnfinished(trial: Trial): void {
  const { state, scenario } = trial;
  // A stored trial that failed in this way has no error left when it is graded again.
  const error = state.error ?? { source: "simulator", message: "The simulated caller broke down." };
  const mayFail = error.source === "simulator" && state.endedBy === "error";
  const inventedOn = state.invention ? turnOfInvention(state.invention) : Infinity;
  const grade = (assertion: PlacedAssertion, transcript: Entry[]): Check => {
    const isBroken = mayFail && transcript.some((entry) => entry.turn < inventedOn && forbidsEntry(assertion, entry));
    const check = isBroken ? checkAssertion(assertion, { ...observedIn(trial), transcript }) : undefined;
    return check ?? { ...assertion.at, assertion: canonicalName(assertion), status: "skipped" };
  };
  const ofSteps = scenario.script.flatMap((step, index) => {
    const turns = turnsOfStep(state, index);
    const transcript = state.transcript.filter((entry) => turns.includes(entry.turn));
    return step.expect.map((assertion) => grade(assertion, transcript));
  });
  state.checks = [...ofSteps, ...scenario.assertions.map((assertion) => grade(assertion, state.transcript))];
  const failed = state.checks.some((check) => check.status === "failed");
  if (failed && state.error) state.notes.push(error.message);
  state.error = failed ? undefined : error;
  state.phase = "done";
}

export function skipped({ at, assertion, criterion }: Question): Check {
  return { ...at, assertion, status: "skipped", expected: criterion.text };
}

/** Where a signal names a handoff, to see tool calls is to see handoffs. */
function shownBy(trial: Trial): Observable[] {
  const { shows } = trial.state;
  const signalsHandoff = Object.values(agentOf(trial).config.signals ?? {}).some((signal) => signal.handoff);
  return signalsHandoff && shows.includes("tool_calls") ? [...shows, "handoff"] : shows;
}

function checkStep(assertion: PlacedAssertion, turns: number[], whole: Observed): Check[] {
  if (turns.length === 0) {
    return [
      {
        ...assertion.at,
        assertion: canonicalName(assertion),
        ...neverSent(whole.endedBy, whole.turns.at(-1)?.turn ?? 0),
      },
    ];
  }
  const inStep = (item: { turn: number }) => turns.includes(item.turn);
  const check = checkAssertion(assertion, {
    ...whole,
    transcript: whole.transcript.filter(inStep),
    turns: whole.turns.filter(inStep),
  });
  return check ? [{ ...check, turn: check.turn ?? turns.at(-1) }] : [];
}

function serviceCheck({ state, scenario }: Trial): Check[] {
  if (!state.agentFault) return scenario.onlyAnswers ? [everyMessageCheck(state, scenario)] : [];
  const at = scenario.script[state.turns.at(-1)?.step ?? -1]?.at ?? scenario.at;
  const turn = currentTurn(state);
  const actual =
    { no_answer: "an empty answer", no_answer_in_time: "no answer in time" }[state.endedBy as string] ??
    "a fault in the agent's service";
  return [
    {
      ...at,
      assertion: "answers",
      status: "failed",
      message: state.agentFault,
      expected: `an answer on turn ${turn}`,
      actual,
      turn,
    },
  ];
}

function everyMessageCheck(state: TrialState, scenario: Scenario): Check {
  const unsent = scenario.script.find(
    (step, index) => step.improvise === undefined && turnsOfStep(state, index).length === 0,
  );
  if (!unsent) return { ...scenario.at, assertion: "answers", status: "passed" };
  return { ...unsent.at, assertion: "answers", ...neverSent(state.endedBy, currentTurn(state)) };
}

function neverSent(endedBy: string | undefined, turn: number) {
  const message = "The conversation ended before this step was sent";
  return {
    status: "failed",
    message,
    expected: "an answer to this step",
    actual: `ended by ${endedBy} after turn ${turn}`,
    turn,
  } as const;
}

export function closeGrading({ state, scenario }: Trial, judged: Check[]): void {
  state.checks.push(...judged);
  state.error ??= missingMockError(state, scenario) ?? inventionError(state, scenario) ?? missingEvidenceError(state);
  state.phase = "done";
}

/** A failure that follows a blocked call is the missing mock's doing, unless the call itself was the mistake. */
function missingMockError(state: TrialState, scenario: Scenario): TrialError | undefined {
  const blocked = entriesOf(state.transcript, "tool").filter((call) => call.origin === "blocked");
  const [first] = blocked;
  if (!first) return undefined;
  const names = [...new Set(blocked.map((call) => call.name))].join(", ");
  const unmatched = blocked.map((call) => call.error?.match(/no [\w ]+ matches the call$/)?.[0]).find(Boolean);
  const message = `The agent called ${names}, which no mock answers: ${unmatched ?? "add it under fixtures.tools"}`;
  state.notes.push(`No mock answers ${names}${unmatched ? " with these arguments" : ""}, so the call failed.`);

  const forbidden = allAssertions(scenario).some(
    (assertion) => hasFailed(assertion, state) && blocked.some((call) => forbidsCall(assertion, call)),
  );
  return !forbidden && failsOnlyFrom(first, state, scenario)
    ? { source: "mock", message, turn: first.turn }
    : undefined;
}

/** An agent cannot be blamed for failing a caller who gave it made-up details. */
function inventionError(state: TrialState, scenario: Scenario): TrialError | undefined {
  const { invention } = state;
  if (!invention) return undefined;
  state.notes.push(invention);
  const line = state.transcript.find((entry) => entry.turn === turnOfInvention(invention));
  const message = `${invention} Add what the agent asks for to persona.facts.`;
  return line && failsOnlyFrom(line, state, scenario) ? { source: "simulator", message } : undefined;
}

/** Whether a check failed, and none had failed for good before `fault`: on an earlier step, or by a forbidden act. */
function failsOnlyFrom(fault: Entry, state: TrialState, scenario: Scenario): boolean {
  const before = state.transcript.slice(0, state.transcript.indexOf(fault));
  const isBroken = (assertion: PlacedAssertion, entries: Entry[]) =>
    hasFailed(assertion, state) && entries.some((entry) => forbidsEntry(assertion, entry));
  const failedOnStep = scenario.script.some((step, index) => {
    const turns = turnsOfStep(state, index);
    if ((turns.at(-1) ?? Infinity) < fault.turn) return step.expect.some((assertion) => hasFailed(assertion, state));
    const ofStep = before.filter((entry) => turns.includes(entry.turn));
    return step.expect.some((assertion) => isBroken(assertion, ofStep));
  });
  const failedBefore = failedOnStep || scenario.assertions.some((assertion) => isBroken(assertion, before));
  return !failedBefore && state.checks.some((check) => check.status === "failed");
}

function hasFailed({ at }: PlacedAssertion, { checks }: TrialState): boolean {
  return checks.some(
    ({ status, file, line, column }) =>
      status === "failed" && file === at.file && line === at.line && column === at.column,
  );
}

function missingEvidenceError({ checks }: TrialState): TrialError | undefined {
  const unproven = checks.find((check) => check.status === "errored");
  if (!unproven || checks.some((check) => check.status === "failed")) return undefined;
  return { source: "agent_connection", message: unproven.message ?? `${unproven.assertion} cannot be checked` };
}
