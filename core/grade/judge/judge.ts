import * as z from "zod";
import { type AskResult, type AskState, askJson, type JsonRequest, strictSchema } from "../../llm/ask-json.ts";
import type { ModelConfig } from "../../llm/config.ts";
import type { Io } from "../../net/io.ts";
import type { HistoryMessage } from "../../types/messages.ts";
import { type Entry, isOnlyThinking } from "../../types/transcript.ts";
import { quote } from "../../types/trial.ts";
import type { JsonObject } from "../../util/json.ts";
import type { Criterion, Judgement } from "./criterion.ts";
import { criterionId, readJudgements } from "./judgements.ts";
import { JUDGE_PROMPT } from "./prompt.ts";
import { quoteFinder, shownEntry } from "./quotes.ts";

/** All that the judge is shown. */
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

/** Sends one request to the judge. The judgements are in the order of the criteria. */
export function askJudge(
  model: ModelConfig,
  { criteria, history, transcript, now }: JudgeRequest,
  attempt: AskState | undefined,
  io: Io,
): Promise<AskResult<Judgement[]>> {
  schema ??= strictSchema(judgeAnswer);
  const question: JsonRequest<Judgement[]> = {
    role: "judge",
    system: JUDGE_PROMPT,
    // As JSON, so that nothing said can pass for a turn. `minScore` is kept back: it would anchor the score.
    user: JSON.stringify({
      now,
      criteria: criteria.map(({ text, turns }, index) => ({ id: criterionId(index), criterion: text, turns })),
      ...(history.length > 0 && { earlier_messages: history }),
      transcript: transcript.filter((entry) => !isOnlyThinking(entry)).map(shownEntry),
    }),
    schema,
    read: (answer) => readJudgements(answer, criteria, quoteFinder(transcript, history)),
  };
  return askJson(model, question, attempt, io);
}
