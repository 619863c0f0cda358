import * as z from "zod";
import type { HistoryMessage } from "../agents/agent-type.ts";
import type { Io } from "../io.ts";
import type { JsonObject } from "../json.ts";
import { type Asked, type AskState, askJson, type Question, strictSchema } from "../models/ask-json.ts";
import type { ModelConfig } from "../models/config.ts";
import { JUDGE_PROMPT } from "../prompts/judge.ts";
import type { Entry } from "../result/transcript.ts";
import { quote } from "../result/trial.ts";
import type { Criterion, Ruling } from "./criterion.ts";
import { quoteFinder, shownEntry } from "./quotes.ts";
import { criterionId, readRulings } from "./rulings.ts";

export interface JudgeRequest {
  criteria: Criterion[];
  history: HistoryMessage[];
  transcript: Entry[];
  now: string;
}

/** The verdict is last, so that the model has weighed the evidence by the time it gives one. */
const judgeAnswer = z.object({
  criteria: z.array(
    z.object({
      id: z.string(),
      evidence: z.array(quote),
      reason: z.string(),
      score: z.number(),
      verdict: z.enum(["pass", "fail", "unsure"]),
    }),
  ),
});
let schema: JsonObject | undefined;

/** One request to the judge. The rulings are in the order of the criteria. */
export function askJudge(
  model: ModelConfig,
  { criteria, history, transcript, now }: JudgeRequest,
  attempt: AskState | undefined,
  io: Io,
): Promise<Asked<Ruling[]>> {
  schema ??= strictSchema(judgeAnswer);
  const question: Question<Ruling[]> = {
    role: "judge",
    system: JUDGE_PROMPT,
    // As JSON, so that nothing said can pass for a turn. `minScore` is kept back: it would anchor the score.
    user: JSON.stringify({
      now,
      criteria: criteria.map(({ text, turns }, index) => ({ id: criterionId(index), criterion: text, turns })),
      ...(history.length > 0 && { earlier_messages: history }),
      transcript: transcript.map(shownEntry),
    }),
    schema,
    read: (answer) => readRulings(answer, criteria, quoteFinder(transcript, history)),
  };
  return askJson(model, question, attempt, io);
}
