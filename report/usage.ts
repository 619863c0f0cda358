import type { RunSummary } from "../core/types/run.ts";
import { tokenCount, totalSpending, type Usage, usage } from "../core/types/usage.ts";

export const count = (tokens: number) => String(tokens).replace(/\B(?=(\d{3})+$)/g, ",");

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

const SHIFTS = [
  { measure: "tokens", show: (tokens: number) => count(Math.round(tokens)), unit: "tokens a conversation" },
  { measure: "cost_usd", show: (usd: number) => String(Number(usd.toPrecision(3))), unit: "USD a conversation" },
  { measure: "latency_ms", show: (ms: number) => count(Math.round(ms)), unit: "ms a turn" },
] as const;

/** How the agent's own tokens, cost and latency moved from the baseline's. It holds no outside text. */
export function usageShift({ baseline }: RunSummary): string | undefined {
  const shifts = SHIFTS.flatMap(({ measure, show, unit }) => {
    const shift = baseline?.[measure];
    if (!shift) return [];
    const [before, here] = [show(shift.baseline), show(shift.here)];
    if (before === here) return [`${here} ${unit} (no change)`];
    const change = Math.round((shift.here / shift.baseline - 1) * 100);
    return [`${before} → ${here} ${unit}${Number.isFinite(change) ? ` (${change > 0 ? "+" : ""}${change}%)` : ""}`];
  });
  return shifts.length > 0 ? `The agent against its baseline: ${shifts.join(" · ")}` : undefined;
}

/** Without a dollar sign, which GitHub may read as the start of a formula. */
function money(usd: number): string {
  return usd > 0 && usd < 0.0001 ? "under 0.0001 USD" : `${usd.toFixed(usd < 1 ? 4 : 2)} USD`;
}
