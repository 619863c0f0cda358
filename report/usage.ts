import { tokenCount, totalSpending, type Usage, usage } from "../core/result/usage.ts";

const count = (tokens: number) => String(tokens).replace(/\B(?=(\d{3})+$)/g, ",");

/** Such as "1,500 tokens (agent 1,200, judge 300)" and "0.0042 USD". They hold no outside text. */
export function usageFacts(spent: Usage): string[] {
  const parties = usage.keyof().options.flatMap((name) => {
    const spending = spent[name];
    return spending && tokenCount(spending) > 0
      ? [{ name, tokens: tokenCount(spending), cost: spending.cost_usd }]
      : [];
  });
  if (parties.length === 0) return [];
  const total = totalSpending(spent);
  const shares = parties.map(({ name, tokens }) => (parties.length > 1 ? `${name} ${count(tokens)}` : name));
  const tokens = `${count(tokenCount(total))} tokens (${shares.join(", ")})`;
  if (total.cost_usd === undefined) return [tokens];
  const unpriced = parties.filter(({ cost }) => cost === undefined).map(({ name }) => name);
  return [tokens, money(total.cost_usd) + (unpriced.length > 0 ? ` (no price for ${unpriced.join(" or ")})` : "")];
}

/** Without a dollar sign, which GitHub may read as the start of a formula. */
function money(usd: number): string {
  return usd > 0 && usd < 0.0001 ? "under 0.0001 USD" : `${usd.toFixed(usd < 1 ? 4 : 2)} USD`;
}
