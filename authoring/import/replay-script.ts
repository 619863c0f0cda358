import { canonicalName } from "../../core/grade/assertions/index.ts";
import type { Scenario, Step } from "../../core/play/plan.ts";
import { entriesOf } from "../../core/types/transcript.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import { verbatim } from "../../core/util/templates.ts";
import { hidesSecret } from "../hidden-secrets.ts";
import type { FailedAssertion } from "./failed-checks.ts";

/** Checks on a conversation's course, which a simulated caller's recorded lines would fix for good. */
const ABOUT_THE_COURSE = ["ended_by", "turns_under"];

export function entryOf({ assertion }: FailedAssertion) {
  return { [canonicalName(assertion)]: verbatim(assertion.value) };
}

/** Each step as it was said, with its failed `expect`. Steps that a failed trial never reached stay as they were written. */
export function scriptOf(trial: TrialResult, original: Scenario, said: object[], failed: FailedAssertion[]) {
  const stepOfLine = entriesOf(trial.transcript, "caller").map(
    ({ turn }) => trial.turns.find((record) => record.turn === turn)?.step,
  );
  const lastPlayed = Math.max(-1, ...trial.turns.map(({ step }) => step ?? -1));
  const keepsSimulator = failed.some(({ assertion }) => ABOUT_THE_COURSE.includes(assertion.name));
  const goesOn = trial.status === "failed" && !["script", "caller"].includes(trial.ended_by);
  const asWritten = ({ caller, intent, improvise, input, silence, dtmf, interrupt }: Step) =>
    verbatim({
      caller,
      intent,
      improvise: improvise && Math.min(improvise, original.maxTurns),
      input,
      silence,
      dtmf,
      interrupt: interrupt && { after_ms: interrupt.afterMs },
    });
  // A silent caller's extra turn belongs to no step, and goes before the step that follows it.
  const extra = stepOfLine.indexOf(undefined);
  const stepAfterExtra = extra < 0 ? undefined : (stepOfLine[extra + 1] ?? lastPlayed + 1);
  const placed = new Set<FailedAssertion>();
  const stepsFor = (step: Step, index: number): object[] => {
    const expected = failed.filter((failure) => failure.step === index);
    const lines = said.filter((_, line) => stepOfLine[line] === index);
    const isUnplayed = index > lastPlayed && (goesOn || failed.some((failure) => (failure.step ?? -1) >= index));
    if (step.greeting && expected.length === 0) return [];
    const isRedacted = step.intent === undefined && !step.improvise && lines.length === 1 && hidesSecret(lines);
    const steps =
      step.greeting ||
      isUnplayed ||
      isRedacted ||
      (step.improvise && (keepsSimulator || (expected.length > 0 && lines.length !== 1)))
        ? [asWritten(step)]
        : lines;
    if (steps.length !== 1 || expected.length === 0) return steps;
    for (const failure of expected) placed.add(failure);
    return [{ ...steps[0], expect: expected.map(entryOf) }];
  };
  const script = original.script.flatMap((step, index) => [
    ...(index === stepAfterExtra ? said.slice(extra, extra + 1) : []),
    ...stepsFor(step, index),
  ]);
  // Lines of steps that the scenario has lost since the run.
  script.push(...said.filter((_, line) => !original.script[stepOfLine[line] ?? stepAfterExtra ?? -1]));
  const isSimulated = script.some((step) =>
    Object.entries(step).some(([key, value]) => value && ["intent", "improvise"].includes(key)),
  );
  return { script, unplaced: failed.filter((failure) => !placed.has(failure)), isSimulated };
}
