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

/** Below a run's page, and below its address in the API. */
export function recordingPath(conversationId: string): string {
  return `recordings/${encodeURIComponent(conversationId)}`;
}

/** The recordings that an offline report carries in place of links. */
export interface EmbeddedAudio {
  /** In base64, by conversation id. */
  wavs: Map<string, string>;
  /** Why not all that would fit could be fetched. */
  problem?: string;
}
