import type { Context } from "hono";
import type { HistoryQuery, Links } from "../../report/html/parts.tsx";

/** The runs that one history page lists. */
export interface HistoryScope {
  project: string;
  config: string;
}

/** The URLs of the pages that a reader may open from the current one. */
export interface PageUrls {
  runUrl(runId: string): string;
  historyUrl?: Links["history"];
  navigation?: Links["navigation"];
}

/** Decides who may read pages. Each method throws an `HttpError` for anyone else. */
export interface PageAccess {
  toRun(context: Context, runId: string): Promise<PageUrls>;
  toHistory(context: Context): Promise<PageUrls & HistoryScope>;
}

function withQuery(path: string, query: Record<string, string | undefined>): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

export function runPath(runId: string, key?: string): string {
  return withQuery(`/runs/${runId}`, { key });
}

export function historyPath(query: Partial<HistoryScope> & HistoryQuery & { key?: string }): string {
  return withQuery("/history", { ...query });
}
