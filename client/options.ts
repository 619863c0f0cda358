import type { Progress } from "../core/types/run.ts";

export type Environment = Record<string, string | undefined>;

/** Where a project is. */
export interface Place {
  cwd: string;
  env: Environment;
  /** From `cwd`. By default the nearest tableread.yaml at or above the first path, or `cwd`. */
  config?: string;
  /** The repository's root where there is no `.git` to tell it by. */
  root?: string;
}

export interface Selection {
  /** Files, folders or globs, from `cwd`. They replace the suite's own patterns. */
  paths?: string[];
  suite?: string;
  agent?: string;
  version?: string;
  tags?: string[];
  names?: string[];
  trials?: number;
  /** A version of the agent, or `git:REF`, to play live on the scenarios that fail. */
  baseline?: string;
  /** Only what grading needs is resolved: no agent, simulator or mock. */
  gradeOnly?: boolean;
}

export interface Connection {
  /** A Worker's origin. Without one the embedded engine runs. */
  apiUrl?: string;
  /** Asked before every request, so that a short-lived token can be renewed. */
  apiToken?: () => Promise<string | undefined>;
  project?: string;
}

export interface RunOptions extends Place, Selection, Connection {
  parallelism?: number | "auto";
  failFast?: boolean;
  /** In USD. */
  maxCost?: number;
  maxTokens?: number;
  failOnAny?: boolean;
  /** False keeps the run out of its branch's baseline. */
  writeBaseline?: boolean;
  /** The repository's default branch, whose baseline is topped up. */
  defaultBranch?: string;
  /** The branch and commit are read from git when they are not given. */
  branch?: string;
  commit?: string;
  base?: string;
  /** Names the agent's code in its digest. By default the git tree, with uncommitted changes. */
  revision?: string;
  seed?: number;
  /** A start that is sent again with the same key attaches to the first one's run. */
  idempotencyKey?: string;
}

export interface RunListener {
  /** Aborting cancels the run, whose partial result is still returned. Before a run exists, its reason is thrown. */
  signal?: AbortSignal;
  /** The values that no log may show, before anything is started. */
  onSecrets?(values: string[]): void;
  /** Called once as the run starts, then as trials finish. */
  onProgress?(progress: Progress): void;
}
