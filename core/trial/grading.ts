import { findAgentType } from "../agents/index.ts";
import { canonicalName, checkAssertion, criteriaOf, forbidsCall, type Observed } from "../assertions/index.ts";
import { entriesOf } from "../result/transcript.ts";
import type { Check, Observable, TrialError } from "../result/trial.ts";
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
  if (state.error) {
    state.checks = allAssertions(scenario).map((assertion) => ({
      ...assertion.at,
      assertion: canonicalName(assertion),
      status: "skipped",
    }));
    state.phase = "done";
    return;
  }
  const observed = {
    transcript: state.transcript,
    turns: state.turns,
    shows: shownBy(trial),
    endedBy: state.endedBy ?? "script",
    onPhone: findAgentType(agentOf(trial).config.type)?.call !== undefined,
  };
  const ofSteps = scenario.script.flatMap((step, index) =>
    step.expect.flatMap((assertion) => checkStep(assertion, turnsOfStep(state, index), observed)),
  );
  const ofWhole = scenario.assertions.flatMap((assertion) => checkAssertion(assertion, observed) ?? []);
  state.checks = [...serviceCheck(trial), ...ofSteps, ...ofWhole];

  const questions = questionsOf(trial);
  if (questions.length > 0 && state.checks.every((check) => check.status === "passed")) state.phase = "judge";
  else closeGrading(trial, questions.map(skipped));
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
  state.error ??= missingMockError(state, scenario) ?? inventionError(state) ?? missingEvidenceError(state);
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

  const failed = state.checks.filter((check) => check.status === "failed");
  const hasFailed = ({ at }: PlacedAssertion) =>
    failed.some((check) => check.file === at.file && check.line === at.line && check.column === at.column);
  const forbidden = allAssertions(scenario).some(
    (assertion) => hasFailed(assertion) && blocked.some((call) => forbidsCall(assertion, call)),
  );
  const failedEarlier = scenario.script.some(
    (step, index) => step.expect.some(hasFailed) && (turnsOfStep(state, index).at(-1) ?? Infinity) < first.turn,
  );
  return failed.length > 0 && !forbidden && !failedEarlier ? { source: "mock", message, turn: first.turn } : undefined;
}

/** An agent cannot be blamed for failing a caller who gave it made-up details. */
function inventionError({ invention, checks, notes }: TrialState): TrialError | undefined {
  if (!invention) return undefined;
  notes.push(invention);
  const message = `${invention} Add what the agent asks for to persona.facts.`;
  return checks.some((check) => check.status === "failed") ? { source: "simulator", message } : undefined;
}

function missingEvidenceError({ checks }: TrialState): TrialError | undefined {
  const unproven = checks.find((check) => check.status === "errored");
  if (!unproven || checks.some((check) => check.status === "failed")) return undefined;
  return { source: "agent_connection", message: unproven.message ?? `${unproven.assertion} cannot be checked` };
}
