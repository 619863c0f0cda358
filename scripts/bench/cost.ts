import * as z from "zod";
import { startWorkerd } from "../../test/support/workerd.ts";
import { type Row, titleOf } from "./rows.ts";
import { markdownTable } from "./tables.ts";

const TRIALS = 1000;
/** As slow as a hosted model, so that trials are saved as they would be with one. */
export const SLOW_CALL_MS = 2000;
const OBJECT_GIGABYTES = 0.128;

const totals = z.object({
  workerRequests: z.number(),
  objectRequests: z.number(),
  alarms: z.number(),
  rowsRead: z.number(),
  rowsWritten: z.number(),
  activeMs: z.number(),
  bytesSavedByRunners: z.number(),
});
type Totals = z.infer<typeof totals>;

interface Meter {
  name: string;
  amount: number;
  usdPerMillion: number;
  freePerDay: number;
}

/** Counts what `play` uses of a Worker. */
export async function metered(play: (worker: { url: string; token: string }) => Promise<unknown>): Promise<Totals> {
  const worker = await startWorkerd({ entry: "test/support/metered-worker.ts" });
  try {
    await play(worker);
    const response = await fetch(`${worker.url}/meter`);
    return z.object({ totals }).parse(await response.json()).totals;
  } finally {
    await worker.close();
  }
}

/** The rates are those of Cloudflare's pricing pages for Workers and Durable Objects. */
function metersOf(used: Totals): Meter[] {
  const gigabyteSeconds = (used.activeMs / 1000) * OBJECT_GIGABYTES;
  return [
    { name: "Worker requests", amount: used.workerRequests, usdPerMillion: 0.3, freePerDay: 100_000 },
    {
      name: "Object requests and alarms",
      amount: used.objectRequests + used.alarms,
      usdPerMillion: 0.15,
      freePerDay: 100_000,
    },
    { name: "Rows read", amount: used.rowsRead, usdPerMillion: 0.001, freePerDay: 5_000_000 },
    { name: "Rows written", amount: used.rowsWritten, usdPerMillion: 1, freePerDay: 100_000 },
    { name: "Duration, GB-s", amount: gigabyteSeconds, usdPerMillion: 12.5, freePerDay: 13_000 },
  ];
}

const usd = ({ amount, usdPerMillion }: Meter) => (amount * usdPerMillion) / 1e6;
const share = ({ amount, freePerDay }: Meter) => amount / freePerDay;
const whole = (amount: number) => Math.round(amount).toLocaleString("en-US");
const dollars = (amount: number) => `$${amount.toFixed(5)}`;
const percent = (fraction: number) => `${(fraction * 100).toFixed(1)}%`;

function meterLine(meter: Meter): string[] {
  return [meter.name, whole(meter.amount), `$${meter.usdPerMillion}`, dollars(usd(meter)), percent(share(meter))];
}

function totalLine(meters: Meter[]): string[] {
  const cost = meters.reduce((sum, meter) => sum + usd(meter), 0);
  return ["**Total**", "", "", dollars(cost), percent(Math.max(...meters.map(share)))];
}

export function costTable(row: Row, used: Totals): string {
  const meters = metersOf(used).map((meter) => ({ ...meter, amount: (meter.amount * TRIALS) / row.scenarios }));
  const table = markdownTable(
    ["Meter", "Amount", "Price of a million", "Cost", "Share of the Free plan's day"],
    [...meters.map(meterLine), totalLine(meters)],
  );
  const source = `Cloudflare's cost for ${whole(TRIALS)} trials, scaled from a count of ${titleOf(row)}.`;
  return `${source} The total's share is that of the meter which runs out first.\n\n${table}`;
}
