import type { CodeFunction } from "../net/code-protocol.ts";
import type { Json, JsonObject } from "../util/json.ts";

/** The tool name that stands for every tool. */
export const EVERY_TOOL = "*";

/** Limits a mock to some calls: `when` matches the arguments, and `after` names a tool that must have succeeded. */
export interface MockCondition {
  when?: JsonObject;
  after?: string;
}

/** A shared mock, as `use: auto` chooses among them. */
export type SharedMock = Mock & MockCondition & { priority: number; weight: number };

/** A compiled mock, with its shared names and files resolved. It has exactly one of the keys above `delayMs`. */
export interface Mock {
  returns?: Json;
  error?: string;
  /** A key of `MockStore.files`. */
  file?: string;
  sequence?: Mock[];
  cases?: (Mock & MockCondition)[];
  lookup?: { file: string; by: string[]; otherwise?: Mock };
  auto?: SharedMock[];
  /** A key of `MockStore.live`. */
  live?: string;
  run?: CodeMock;
  delayMs?: number;
  /** Its name in the config, if it is a shared mock. */
  shared?: string;
}

/** One of the user's functions, which the client runs. */
export interface CodeMock {
  function: CodeFunction;
  timeoutSeconds: number;
}

/** The real service that a live mock forwards calls to. It has either `url` or `mcp`. */
export interface LiveTarget {
  url?: string;
  mcp?: string;
  private?: boolean;
  headers?: Record<string, string>;
  timeout_seconds: number;
}

/** Mock data that is kept in the plan, not in each scenario: files are large, and live targets hold secrets. */
export interface MockStore {
  /** The content of each file, by its digest. */
  files: Record<string, Json>;
  live: Record<string, LiveTarget>;
}

/** The mocks that are nested directly in this one. */
export function innerMocks({ sequence = [], cases = [], auto = [], lookup }: Mock): Mock[] {
  return [...sequence, ...cases, ...auto, ...(lookup?.otherwise ? [lookup.otherwise] : [])];
}

/** The functions that the mock, and those nested in it, run. */
export function functionsOfMock(mock: Mock): CodeFunction[] {
  return [...(mock.run ? [mock.run.function] : []), ...innerMocks(mock).flatMap(functionsOfMock)];
}

/** Whether the mock, or one nested in it, answers by a request of its own: to a real service, or to the client. */
export function makesRequests(mock: Mock): boolean {
  return mock.live !== undefined || mock.run !== undefined || innerMocks(mock).some(makesRequests);
}
