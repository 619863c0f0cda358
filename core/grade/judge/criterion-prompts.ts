export function referenceCriterion(reply: string, previous: string | undefined): string {
  const step = `The agent takes the step that this example reply takes, in any words: ${JSON.stringify(reply)}.`;
  return previous === undefined
    ? step
    : `${step} It does so no earlier than the step of this one: ${JSON.stringify(previous)}.`;
}

export function idealOutcomeCriterion(outcome: string): string {
  return `The conversation reaches this ending: ${outcome}`;
}
