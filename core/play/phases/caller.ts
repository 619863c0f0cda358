import { type CallerEntry, entriesOf } from "../../types/transcript.ts";
import { type Ending, type Note, turnsOfStep } from "../../types/trial.ts";
import { seededRandom } from "../../util/random.ts";
import { garble } from "../../voice/garble.ts";
import { textBeforeInterruption } from "../../voice/interruption.ts";
import { interruptionBefore, SILENT_SECONDS, staysSilent } from "../caller/habits.ts";
import { isFarewell } from "../caller/mistakes.ts";
import { askCaller, type CallerLine, type CallerRequest } from "../caller/simulator.ts";
import type { Step } from "../plan.ts";
import { agentTypeOf, currentTurn, endConversation, type Trial, type TrialState } from "../state.ts";
import { recordUsage, traced } from "../trace.ts";
import { awaitLateHandoff } from "./end-call.ts";
import { gatherEndState } from "./end-state.ts";

const GOODBYE_TURNS = 2;

/** Has the caller take the script's next turn, or ends the conversation. */
export async function callerPhase(trial: Trial): Promise<void> {
  if (!trial.isUngraded) await gatherEndState(trial);
  await takeTurn(trial);
  const { state, scenario, seed } = trial;
  if (state.phase !== "agent") return;
  const next = currentTurn(state) < scenario.maxTurns ? scenario.script[state.step] : undefined;
  state.interruption =
    next && interruptionBefore(next, scenario, state.transcript, seededRandom(seed, "cut", currentTurn(state)));
}

async function takeTurn(trial: Trial): Promise<void> {
  const { state, scenario } = trial;
  const step = scenario.script[state.step];
  if (!step) return leave(trial, state.callerDone ? "caller" : "script");
  if (step.greeting) return beginTurn(state, state.step++);
  if (step.improvise !== undefined && isStuckInGoodbyes(state)) {
    state.notes.push({ kind: "repeated_goodbyes", message: "Both sides kept saying goodbye, so the caller stopped." });
    return leaveStep(state, true);
  }
  if (currentTurn(state) >= scenario.maxTurns) {
    const message = `The conversation was stopped at max_turns (${scenario.maxTurns}).`;
    return leave(trial, "max_turns", { kind: "max_turns", message });
  }
  if (!dueInterruption(state) && !step.interrupt && staysSilent(scenario, state.transcript)) {
    // It belongs to no step, so that each `expect` keeps the answer to its own line.
    return beginTurn(state, undefined, { text: "", silence_seconds: SILENT_SECONDS });
  }
  if (step.intent === undefined && step.improvise === undefined)
    return say(trial, step, { message: step.caller ?? "", done: false });
  const line = await simulate(trial, step);
  if (line?.message === "") leaveStep(state, true);
  else if (line) say(trial, step, line);
}

/** Ends the conversation from the caller's side, unless the agent ends it while the caller is still on the line. */
async function leave(trial: Trial, ending: Ending, note?: Note): Promise<void> {
  await awaitLateHandoff(trial);
  if (trial.state.endedBy === undefined) endConversation(trial.state, ending, note);
}

async function simulate(trial: Trial, step: Step): Promise<CallerLine | undefined> {
  const { state, scenario, reuse } = trial;
  const { persona, now, history, script } = scenario;
  const request = {
    persona,
    now,
    history,
    transcript: state.transcript,
    aloud: scenario.channel === "voice",
    intent: step.intent,
    scriptGoesOn: step !== script.at(-1),
  };
  const send = () => askSimulator(trial, request);
  return reuse ? reuse.askCaller(request, send) : send();
}

/** One request to the simulator. It gives nothing if the answer was unusable and the simulator is to be asked again. */
async function askSimulator(trial: Trial, request: CallerRequest): Promise<CallerLine | undefined> {
  const { state, plan, io } = trial;
  const model = plan.models.simulator;
  if (!model) throw new Error("the plan has no simulator");
  const asked = await traced(trial, { kind: "simulator" }, () => askCaller(model, request, state.askState, io));
  recordUsage(trial, "simulator", asked.tokens);
  if ("fault" in asked) throw asked.fault;
  state.askState = "again" in asked ? asked.again : undefined;
  return "value" in asked ? asked.value : undefined;
}

/** Begins a turn with the caller's message. It is sent and answered even if the caller is then done. */
function say(trial: Trial, step: Step, { message, done, invented }: CallerLine): void {
  const { state } = trial;
  const isFirst = turnsOfStep(state, state.step).length === 0;
  const interruption = dueInterruption(state);
  if (isFirst && step.interrupt && !interruption) {
    const turn = currentTurn(state);
    const isBarred = entriesOf(state.transcript, "agent").some((entry) => entry.turn === turn && entry.uninterruptible);
    const message = isBarred
      ? `The answer on turn ${turn} was not interruptible, so the caller waited for its end.`
      : `The answer on turn ${turn} was over before the caller could cut in.`;
    state.notes.push({ kind: "missed_interruption", message, turn });
  }
  beginTurn(state, state.step, {
    ...asReceived(trial, message),
    ...(step.silence !== undefined && { silence_seconds: step.silence }),
    ...(step.dtmf !== undefined && { dtmf: step.dtmf }),
    ...(interruption && { interrupts_after_ms: interruption.afterMs }),
    simulated: step.intent !== undefined || step.improvise !== undefined || undefined,
    ...(isFirst && { input: step.input, attachments: step.attachments?.map((attachment) => attachment.name) }),
  });
  if (invented) noteInventedDetail(state, invented);
  if (done || turnsOfStep(state, state.step).length >= (step.improvise ?? 1)) leaveStep(state, done);
}

/** Only the first is noted: from that turn on, a failure may be the simulator's doing. */
function noteInventedDetail(state: TrialState, detail: string): void {
  if (state.notes.some(({ kind }) => kind === "invented_detail")) return;
  const turn = currentTurn(state);
  const message = `On turn ${turn} the simulated caller said "${detail}", which is not among its facts.`;
  state.notes.push({ kind: "invented_detail", message, turn });
}

/** The planned interruption, if the last answer was long enough for it to happen. */
function dueInterruption(state: TrialState): TrialState["interruption"] {
  return state.interruption && textBeforeInterruption(state.transcript, currentTurn(state)) && state.interruption;
}

/** The words as the agent gets them: on a call without audio, a voice style garbles them. */
function asReceived(trial: Trial, meant: string): Pick<CallerEntry, "text" | "meant"> {
  const { scenario, state, seed } = trial;
  if (scenario.channel !== "voice" || agentTypeOf(trial).callMedia === "audio") return { text: meant };
  const text = garble(meant, scenario.persona, seededRandom(seed, "garble", currentTurn(state)));
  return text === meant ? { text } : { text, meant };
}

function leaveStep(state: TrialState, callerDone: boolean): void {
  state.step++;
  state.callerDone = callerDone;
}

/** Begins a turn. Without a message, it is the agent's greeting on turn 0. */
function beginTurn(state: TrialState, step: number | undefined, message?: Omit<CallerEntry, "role" | "turn">): void {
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
