// A fake basket. `state` is the trial's own, so trials that run at once never see each other's lines.
import type { MockContext } from "tableread";

export interface Basket {
  lines?: { product: string; quantity: number; pence: number }[];
}

const PENCE: Record<string, number> = { "tomato plants": 249, "bags of compost": 675, "bamboo canes": 35 };

export function addToBasket(args: { product: string; quantity: number }, { state, fail }: MockContext<Basket>) {
  const pence = PENCE[args.product] ?? fail(`We do not sell ${args.product}.`);
  state.lines = [...(state.lines ?? []), { ...args, pence }];
  return { added: true };
}

export function getBasket(_args: unknown, { state }: MockContext<Basket>) {
  return state.lines ?? [];
}
