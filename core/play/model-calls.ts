import type { TraceStep, TurnRecord } from "../types/trial.ts";
import { addUsage, costOf, type Tokens, tokenCount } from "../types/usage.ts";
import { own } from "../util/json.ts";
import { priceOf } from "./plan.ts";
import { currentTurn, type Trial } from "./state.ts";

/** A call that the agent was seen to make to its model. */
export interface SeenModelCall extends Pick<TraceStep, "start_ms" | "duration_ms" | "fault" | "sent" | "depth"> {
  /** The names that it may be priced under. The first is the one that is shown. */
  models: string[];
  tokens?: Tokens;
  /** Set if it used tokens and did not say how many. */
  isUncounted?: boolean;
}

/** Adds the agent's model calls to the timeline, and their tokens and cost to the turn and the trial. */
export function recordModelCalls(trial: Trial, calls: SeenModelCall[]): void {
  const { state } = trial;
  const record = state.turns.at(-1) as TurnRecord;
  for (const { models, tokens, isUncounted, ...step } of calls) {
    const count = tokens && tokenCount(tokens);
    state.trace.push({ kind: "model", turn: currentTurn(state), name: models[0], tokens: count, ...step });
    if (isUncounted) record.uncounted_calls = (record.uncounted_calls ?? 0) + 1;
    if (!tokens) continue;
    record.tokens = (record.tokens ?? 0) + tokenCount(tokens);
    addSpending(trial, models, tokens);
  }
}

function addSpending({ state, plan, scenario }: Trial, models: string[], tokens: Tokens): void {
  const price = models.map((model) => own(plan.prices, model)).find(Boolean) ?? priceOf(plan, "agent", scenario.agent);
  if (!price) state.unpricedModels = [...new Set([...(state.unpricedModels ?? []), models[0] ?? "(unnamed)"])];
  state.usage = addUsage(state.usage, { agent: price ? { ...tokens, cost_usd: costOf(tokens, price) } : tokens });
  // The cost of only some of the calls would read as the whole cost.
  if (state.unpricedModels && state.usage.agent) {
    const { cost_usd: _, ...counts } = state.usage.agent;
    state.usage.agent = counts;
  }
}
