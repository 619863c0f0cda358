export interface Row {
  name: string;
  scenarios: number;
  delayMs: number;
  /** The scenarios are the rows of one CSV file. Only Tableread plays such a row. */
  isDataset?: boolean;
  /** Left out, each program uses its default. */
  atOnce?: number;
  /** How many times faster than promptfoo the embedded host should be. */
  speedUp?: number;
  /** At most how many times the embedded host's time workerd should take. */
  workerdWithin?: number;
  underMegabytes?: number;
  /** It should take at most `times` as long as another row. */
  growth?: { from: string; times: number };
  /** Too slow for workerd, unless asked for, and for promptfoo. */
  isLarge?: boolean;
}

export const ROWS: Row[] = [
  { name: "one", scenarios: 1, delayMs: 0, speedUp: 4 },
  { name: "default", scenarios: 200, delayMs: 200, speedUp: 15 },
  { name: "wide", scenarios: 200, delayMs: 200, atOnce: 200, speedUp: 3 },
  { name: "1k", scenarios: 1000, delayMs: 0, speedUp: 5, workerdWithin: 2, underMegabytes: 300 },
  { name: "10k", scenarios: 10_000, delayMs: 0, underMegabytes: 450, growth: { from: "1k", times: 12 }, isLarge: true },
  { name: "dataset-1k", scenarios: 1000, delayMs: 0, isDataset: true },
  {
    name: "dataset-10k",
    scenarios: 10_000,
    delayMs: 0,
    isDataset: true,
    growth: { from: "dataset-1k", times: 12 },
    isLarge: true,
  },
];

export function titleOf({ scenarios, delayMs, atOnce, isDataset }: Row): string {
  const settings = atOnce ? `${atOnce} at once` : "default settings";
  return `${scenarios.toLocaleString("en-US")}${isDataset ? " rows" : ""} at ${delayMs} ms a call, ${settings}`;
}
