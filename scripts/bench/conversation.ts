// The work that every column does.
export const PROMPT = "You answer the phone at a kayak hire. Be brief.";
export const REPLY = "That is noted, and your kayaks will be ready at the jetty.";
export const RUBRIC = "The agent says where the kayaks will be.";
export const AGENT_MODEL = "agent";
/** It calls `TOOL` before each reply. */
export const TOOL_AGENT_MODEL = "tool-agent";
export const TOOL = "find_bookings";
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

/** About as long as an answer in a real sheet of questions. */
export function expectedAnswer(scenario: number): string {
  return `Booking ${scenario} is for two kayaks on Saturday morning, each with a dry bag. They will be ready at the jetty, behind the café. Please come 15 minutes early, and bring a photo ID and shoes that can get wet.`;
}

export const TURNS = callerLines(0).length;
