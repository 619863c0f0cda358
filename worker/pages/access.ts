import type { Context } from "hono";

/** The runs that one history page lists. */
export interface HistoryScope {
  project: string;
  config: string;
}

/** Where the reader of a page may go from it. */
export interface Pass {
  runUrl(runId: string): string;
  historyUrl?(suite?: string): string;
}

/** Who may read pages. Each method throws a `Refusal` for anyone else. */
export interface PageAccess {
  toRun(context: Context, runId: string): Promise<Pass>;
  toHistory(context: Context): Promise<Pass & HistoryScope>;
}

function address(path: string, query: Record<string, string | undefined>): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

export function runPath(runId: string, key?: string): string {
  return address(`/runs/${runId}`, { key });
}

export function historyPath(query: Partial<HistoryScope> & { suite?: string; key?: string }): string {
  return address("/history", query);
}
