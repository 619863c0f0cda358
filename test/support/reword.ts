const OPENINGS = ["Sure.", "Of course!", "Right,", "Okay.", "Happy to help.", "Let me see.", "Certainly."];
const CLOSINGS = ["Anything else?", "Hope that helps.", "Let me know.", "What else can I do?", "Thanks for asking."];
let answers = 0;

/** Says the same thing in other words each time, as a model does. */
export function reword(fact: string): string {
  answers++;
  return `${OPENINGS[answers % OPENINGS.length]} ${fact} ${CLOSINGS[answers % CLOSINGS.length]}`;
}
