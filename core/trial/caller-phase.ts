import { type CallerEntry, entriesOf } from "../result/transcript.ts";
import { isFarewell } from "../simulator/lapses.ts";
import { askCaller, type CallerLine } from "../simulator/simulator.ts";
import type { Step } from "../suite/plan.ts";
import { currentTurn, endConversation, type Trial, type TrialState, turnsOfStep } from "./state.ts";
import { spend, traced } from "./trace.ts";

const GOODBYE_TURNS = 2;

/** Has the caller take the script's next turn, or ends the conversation. */
export async function callerPhase(trial: Trial): Promise<void> {
  const { state, scenario } = trial;
  const step = scenario.script[state.step];
  if (!step) return endConversation(state, state.callerDone ? "caller" : "script");
  if (step.greeting) return beginTurn(state, state.step++);
  if (step.improvise !== undefined && isStuckInGoodbyes(state)) {
    state.notes.push("Both sides kept saying goodbye, so the caller stopped.");
    return leaveStep(state, true);
  }
  if (currentTurn(state) >= scenario.maxTurns) {
    return endConversation(state, "max_turns", `The conversation was stopped at max_turns (${scenario.maxTurns}).`);
  }
  if (step.intent === undefined && step.improvise === undefined)
    return say(state, step, { message: step.caller ?? "", done: false });
  const line = await simulate(trial, step);
  if (line?.message === "") leaveStep(state, true);
  else if (line) say(state, step, line);
}

async function simulate(trial: Trial, step: Step): Promise<CallerLine | undefined> {
  const { state, scenario, plan, io } = trial;
  const model = plan.models.simulator;
  if (!model) throw new Error("the plan has no simulator");
  const { persona, now, history, script } = scenario;
  const request = {
    persona,
    now,
    history,
    transcript: state.transcript,
    intent: step.intent,
    scriptGoesOn: step !== script.at(-1),
  };
  const asked = await traced(trial, { kind: "simulator" }, () => askCaller(model, request, state.asking, io));
  spend(trial, "simulator", asked.tokens);
  if ("fault" in asked) throw asked.fault;
  state.asking = "again" in asked ? asked.again : undefined;
  return "value" in asked ? asked.value : undefined;
}

/** A caller that is done still has this last message delivered and answered. */
function say(state: TrialState, step: Step, { message, done, invented }: CallerLine): void {
  const isFirst = turnsOfStep(state, state.step).length === 0;
  beginTurn(state, state.step, {
    text: message,
    simulated: step.intent !== undefined || step.improvise !== undefined || undefined,
    ...(isFirst && { input: step.input, attachments: step.attachments?.map((attachment) => attachment.name) }),
  });
  if (invented) {
    state.invention ??= `On turn ${currentTurn(state)} the simulated caller said "${invented}", which is not among its facts.`;
  }
  if (done || turnsOfStep(state, state.step).length >= (step.improvise ?? 1)) leaveStep(state, done);
}

function leaveStep(state: TrialState, callerDone: boolean): void {
  state.step++;
  state.callerDone = callerDone;
}

/** Without a message, the agent opens the conversation. */
function beginTurn(state: TrialState, step: number, message?: Omit<CallerEntry, "role" | "turn">): void {
  const turn = message ? currentTurn(state) + 1 : 0;
  state.turns.push({ turn, step, last_ms: 0 });
  if (message) state.transcript.push({ role: "caller", turn, ...message });
  state.toolSteps = 0;
  state.phase = "agent";
}

function isStuckInGoodbyes(state: TrialState): boolean {
  const turns = turnsOfStep(state, state.step).slice(-GOODBYE_TURNS);
  const recent = state.transcript.filter((entry) => turns.includes(entry.turn));
  const said = [...entriesOf(recent, "caller"), ...entriesOf(recent, "agent")];
  return (
    turns.length === GOODBYE_TURNS &&
    entriesOf(recent, "tool").length === 0 &&
    said.every((entry) => isFarewell(entry.text))
  );
}
