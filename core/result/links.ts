import * as z from "zod";

export const historyLink = z.object({ url: z.string(), expires_at: z.string() });
export type HistoryLink = z.infer<typeof historyLink>;

/** An address below a run's page. It keeps the query, and so is opened by the same key. */
export function belowRun(runUrl: string, path: string): string {
  return runUrl.replace(/\?|$/, (query) => `/${path}${query}`);
}

/** A trial's page, by its place in a result's `scenarios` and `trials`. Addresses count from 1. */
export function trialUrl(runUrl: string, scenario: number, trial: number): string {
  return belowRun(runUrl, `scenarios/${scenario + 1}/trials/${trial + 1}`);
}
