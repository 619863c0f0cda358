import type { Ruling } from "../judge/criterion.ts";
import { askJudge } from "../judge/judge.ts";
import type { Check } from "../result/trial.ts";
import type { Question } from "../suite/plan.ts";
import { closeGrading, questionsOf } from "./grading.ts";
import type { Trial } from "./state.ts";
import { spend, traced } from "./trace.ts";

export async function judgePhase(trial: Trial): Promise<void> {
  const { state, scenario, plan, io } = trial;
  const model = plan.models.judge;
  if (!model) throw new Error("the plan has no judge");
  const questions = questionsOf(trial);
  const request = {
    criteria: questions.map((question) => question.criterion),
    history: scenario.history,
    transcript: state.transcript,
    now: scenario.now,
  };
  const asked = await traced(trial, { kind: "judge" }, () => askJudge(model, request, state.asking, io));
  spend(trial, "judge", asked.tokens);
  if ("fault" in asked) throw asked.fault;
  if ("again" in asked) state.asking = asked.again;
  else
    closeGrading(
      trial,
      questions.map((question, index) => checkOf(question, asked.value[index] as Ruling)),
    );
}

function checkOf({ at, assertion, criterion }: Question, { passed, reason, ...ruling }: Ruling): Check {
  const common = {
    ...at,
    assertion,
    ...ruling,
    turn: ruling.turn ?? criterion.turns?.at(-1),
    expected: criterion.text,
  };
  if (passed) return { ...common, status: "passed", message: reason };
  const short = criterion.minScore !== undefined && ruling.score !== undefined && ruling.score < criterion.minScore;
  const message = short
    ? `The judge scored ${ruling.score}, under ${criterion.minScore}: ${criterion.text}`
    : `The judge rejected: ${criterion.text}`;
  return { ...common, status: "failed", message, actual: reason };
}
