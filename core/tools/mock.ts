import type { Json, JsonObject } from "../util/json.ts";

/** As a tool's name, it stands for every tool. */
export const EVERY_TOOL = "*";

export interface Condition {
  when?: JsonObject;
  after?: string;
}

export type Candidate = Mock & Condition & { priority: number; weight: number };

/** A mock with its names and files resolved. It has exactly one of the keys before `delayMs`. */
export interface Mock {
  returns?: Json;
  error?: string;
  /** A key of `MockStore.files`. */
  file?: string;
  sequence?: Mock[];
  cases?: (Mock & Condition)[];
  lookup?: { file: string; by: string[]; otherwise?: Mock };
  auto?: Candidate[];
  /** A key of `MockStore.live`. */
  live?: string;
  delayMs?: number;
  /** The name of the shared mock that this is. */
  shared?: string;
}

/** It has either `url` or `mcp`. */
export interface LiveTarget {
  url?: string;
  mcp?: string;
  private?: boolean;
  headers?: Record<string, string>;
  timeout_seconds: number;
}

/** What mocks keep in the plan: files because they are large, live targets because they hold secrets. */
export interface MockStore {
  /** By the digest of their content. */
  files: Record<string, Json>;
  live: Record<string, LiveTarget>;
}

export function mayGoLive({ live, sequence = [], cases = [], auto = [], lookup }: Mock): boolean {
  const inner = [...sequence, ...cases, ...auto, ...(lookup?.otherwise ? [lookup.otherwise] : [])];
  return live !== undefined || inner.some(mayGoLive);
}
