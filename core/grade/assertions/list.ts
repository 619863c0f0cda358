import type { AssertionType } from "./assertion-type.ts";
import { bargeInUnderMs } from "./barge-in-under-ms.ts";
import { deadAirUnderMs } from "./dead-air-under-ms.ts";
import { durationUnderSeconds } from "./duration-under-seconds.ts";
import { endedBy } from "./ended-by.ts";
import { guardrail } from "./guardrail.ts";
import { handoffTo } from "./handoff-to.ts";
import { latencyUnderMs } from "./latency-under-ms.ts";
import { outcomeIs } from "./outcome-is.ts";
import { output } from "./output.ts";
import { reply } from "./reply.ts";
import { rubric } from "./rubric.ts";
import { score } from "./score.ts";
import { sources } from "./sources.ts";
import { tokensUnder } from "./tokens-under.ts";
import { toolCalled } from "./tool-called.ts";
import { toolCalls } from "./tool-calls.ts";
import { toolNotCalled } from "./tool-not-called.ts";
import { transcriptContains } from "./transcript-contains.ts";
import { transcriptExcludes } from "./transcript-excludes.ts";
import { turnsUnder } from "./turns-under.ts";
import { variableEquals } from "./variable-equals.ts";
import { variableMatches } from "./variable-matches.ts";

export const assertionTypes: AssertionType[] = [
  transcriptContains,
  transcriptExcludes,
  reply,
  toolCalled,
  toolNotCalled,
  toolCalls,
  outcomeIs,
  endedBy,
  variableEquals,
  variableMatches,
  handoffTo,
  output,
  guardrail,
  score,
  sources,
  turnsUnder,
  durationUnderSeconds,
  latencyUnderMs,
  tokensUnder,
  deadAirUnderMs,
  bargeInUnderMs,
  rubric,
];
