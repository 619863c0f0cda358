// Keeps the judge from being asked again about a transcript that it has passed on the base branch.
import type { Judge } from "../../grade/grade.ts";
import type { Judgement } from "../../grade/judge/criterion.ts";
import type { JudgeRequest } from "../../grade/judge/judge.ts";
import { JUDGE_PROMPT } from "../../grade/judge/prompt.ts";
import { shownTranscript } from "../../grade/judge/quotes.ts";
import { withoutConversationId } from "../../reuse/request-log.ts";
import { shortDigest } from "../../util/digest.ts";
import { type Json, own } from "../../util/json.ts";
import type { Trial } from "../state.ts";

const REUSED = "The judge was not asked again, because it passed the same transcript on the base branch.";

/** A judge that answers from the trial's `rulings` where it can, and adds to them where it cannot. */
export function withRulings(trial: Trial, judge: Judge): Judge {
  const { rulings, state } = trial;
  if (!rulings) return judge;
  return async (request) => {
    const key = keyOf(request, trial);
    const known = own(rulings, key);
    if (known) {
      state.notes.push({ kind: "reused_ruling", message: REUSED });
      return { judgements: known as Judgement[] };
    }
    const answer = await judge(request);
    if ("judgements" in answer) trial.rulings = { ...rulings, [key]: answer.judgements as Json };
    return answer;
  };
}

/** The judge's model, options and examples need no place here: a record is kept under the scenario's fingerprint. */
function keyOf({ criteria, history, transcript }: JudgeRequest, { state }: Trial): string {
  const asked = JSON.stringify([JUDGE_PROMPT, criteria, history, shownTranscript(transcript)]);
  return shortDigest(withoutConversationId(asked, state.conversationId));
}
