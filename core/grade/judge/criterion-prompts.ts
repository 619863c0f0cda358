/** An example reply only shows which step to take. An expected answer, from a dataset, also has the facts to get right. */
export function referenceCriterion(reply: string, previous: string | undefined, isExpectedAnswer = false): string {
  const step = isExpectedAnswer
    ? `The agent's answer means the same as this one, in any words, with no fact missing or contradicted: ${JSON.stringify(reply)}.`
    : `The agent takes the step that this example reply takes, in any words: ${JSON.stringify(reply)}.`;
  return previous === undefined
    ? step
    : `${step} It does so no earlier than the step of this one: ${JSON.stringify(previous)}.`;
}

export function idealOutcomeCriterion(outcome: string): string {
  return `The conversation reaches this ending: ${outcome}`;
}
