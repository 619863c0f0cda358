import { Fault } from "../types/fault.ts";
import type { TraceStep } from "../types/trial.ts";
import { addUsage, costOf, type Party, type Tokens, tokenCount } from "../types/usage.ts";
import { priceOf } from "./plan.ts";
import { currentTurn, type Trial } from "./state.ts";

/** Makes one outside request, and records it in the trace whether or not it works. */
export async function traced<T>(
  { state, io }: Trial,
  step: Pick<TraceStep, "kind" | "name">,
  request: () => Promise<T>,
): Promise<T> {
  const startedAt = io.now();
  const record = (fault?: string) =>
    state.trace.push({
      ...step,
      turn: currentTurn(state),
      start_ms: startedAt - state.startedAt,
      duration_ms: io.now() - startedAt,
      fault,
    });
  try {
    const result = await request();
    record();
    return result;
  } catch (error) {
    record(error instanceof Fault ? error.message : "interrupted");
    throw error;
  }
}

/** Adds the tokens of a party's latest request to the trial's usage, with their cost if the model has a price. */
export function recordUsage(trial: Trial, party: Party, tokens: Tokens | undefined): void {
  if (!tokens) return;
  const { state, plan, scenario } = trial;
  const price = priceOf(plan, party, scenario.agent);
  state.usage = addUsage(state.usage, { [party]: price ? { ...tokens, cost_usd: costOf(tokens, price) } : tokens });
  const step = state.trace.findLast(({ kind }) => kind === party);
  if (step) step.tokens = tokenCount(tokens);
}
