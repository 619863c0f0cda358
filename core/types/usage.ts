import * as z from "zod";

export const tokens = z.object({
  input_tokens: z.number().describe("The tokens that were sent to the model."),
  output_tokens: z.number().describe("The tokens that the model produced."),
});
export type Tokens = z.infer<typeof tokens>;

const spending = tokens.extend({
  cost_usd: z.number().optional().describe("The cost in US dollars, if the model has a price."),
});
export type Spending = z.infer<typeof spending>;

/** A party is absent when it reported no tokens. */
export const usage = z.object({
  agent: spending.optional(),
  simulator: spending.optional(),
  judge: spending.optional(),
});
export type Usage = z.infer<typeof usage>;
export type Party = keyof Usage;

const PARTIES = usage.keyof().options;

export function addUsage(total: Usage, more: Usage): Usage {
  const sum = { ...total };
  for (const party of PARTIES) {
    const [before, added] = [total[party], more[party]];
    if (added) sum[party] = before ? addSpending(before, added) : added;
  }
  return sum;
}

function addSpending(a: Spending, b: Spending): Spending {
  const priced = a.cost_usd !== undefined || b.cost_usd !== undefined;
  return {
    input_tokens: a.input_tokens + b.input_tokens,
    output_tokens: a.output_tokens + b.output_tokens,
    ...(priced && { cost_usd: (a.cost_usd ?? 0) + (b.cost_usd ?? 0) }),
  };
}

export function totalSpending(of: Usage): Spending {
  return Object.values(of).reduce(addSpending, { input_tokens: 0, output_tokens: 0 });
}

export function tokenCount(of: Tokens): number {
  return of.input_tokens + of.output_tokens;
}

/** In USD per million tokens. */
export interface Price {
  input: number;
  output: number;
}

export function costOf(of: Tokens, price: Price): number {
  return (of.input_tokens * price.input + of.output_tokens * price.output) / 1_000_000;
}
