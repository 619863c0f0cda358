import type { AssertionType } from "./assertion-type.ts";
import { durationUnderSeconds } from "./duration-under-seconds.ts";
import { handoffTo } from "./handoff-to.ts";
import { outcomeIs } from "./outcome-is.ts";
import { rubric } from "./rubric.ts";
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
  toolCalled,
  toolNotCalled,
  toolCalls,
  outcomeIs,
  variableEquals,
  variableMatches,
  handoffTo,
  turnsUnder,
  durationUnderSeconds,
  rubric,
];
