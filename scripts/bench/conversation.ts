// The work that every column does.
export const PROMPT = "You answer the phone at a kayak hire. Be brief.";
export const REPLY = "That is noted, and your kayaks will be ready at the jetty.";
export const RUBRIC = "The agent says where the kayaks will be.";
export const AGENT_MODEL = "agent";
export const JUDGE_MODEL = "judge";
export const PROMPTFOO_JUDGE_MODEL = "promptfoo-judge";

export function callerLines(scenario: number): string[] {
  return [
    `Hello, I am calling about booking ${scenario}.`,
    "We would like two kayaks on Saturday morning.",
    "Please add a dry bag for each of us.",
    "That is everything. Where do we pick them up?",
  ];
}

export const TURNS = callerLines(0).length;
