import { anyOf } from "./any-of.ts";
import type { AssertionType } from "./assertion-type.ts";
import { codeCheck } from "./code-check.ts";
import { endedBy, handoffTo, outcomeIs } from "./ending.ts";
import {
  bargeInUnderMs,
  deadAirUnderMs,
  durationUnderSeconds,
  latencyUnderMs,
  tokensUnder,
  turnsUnder,
} from "./limits.ts";
import { guardrail, output, score, sources } from "./reported-data.ts";
import { rubric } from "./rubric.ts";
import { state } from "./state.ts";
import { reply, transcriptContains, transcriptExcludes } from "./text.ts";
import { toolCalled, toolNotCalled } from "./tool-called.ts";
import { toolCalls } from "./tool-calls.ts";
import { variableEquals, variableMatches } from "./variables.ts";

/** Every assertion, in the order of the reference page. */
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
  state,
  turnsUnder,
  durationUnderSeconds,
  latencyUnderMs,
  tokensUnder,
  deadAirUnderMs,
  bargeInUnderMs,
  rubric,
  codeCheck,
  anyOf,
];
