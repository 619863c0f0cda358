// What the client's functions take, and the error that they throw.
import type { CallEstimate } from "../core/types/estimate.ts";
import type { Progress, RunSummary, ScenarioResult } from "../core/types/run.ts";

export type Environment = Record<string, string | undefined>;

/** Where a project is. */
export interface ProjectLocation {
  cwd: string;
  env: Environment;
  /** Relative to `cwd`. By default the nearest tableread.yaml at or above the first path, or `cwd`. */
  config?: string;
  /** The repository's root, used only if there is no `.git` to find it by. */
  root?: string;
  /** For fetching from `origin`, if the clone's own credentials are not enough. */
  gitCredentials?: GitCredentials;
}

/** A GitHub token, and the URL of the only server that may be sent it. */
export interface GitCredentials {
  server: string;
  token: string;
}

/** Which scenarios to play, and against which agent. */
export interface Selection {
  /** Files, folders or globs, relative to `cwd`. They replace the suite's own patterns. */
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
  /** Only what talking to the agent needs is resolved: no simulator or judge. */
  agentOnly?: boolean;
}

/** Where runs are played and stored. */
export interface Connection {
  /** A Worker's origin. Without one the embedded engine runs. */
  apiUrl?: string;
  /** Called before every request, so that a short-lived token can be renewed. */
  apiToken?: () => Promise<string | undefined>;
  project?: string;
  /** Set if `project` is the repository's own because none was named. Earlier releases used `default` then. */
  projectIsImplied?: boolean;
}

export interface RunOptions extends ProjectLocation, Selection, Connection {
  parallelism?: number | "auto";
  failFast?: boolean;
  /** In USD. */
  maxCost?: number;
  maxTokens?: number;
  failOnAny?: boolean;
  /** In place of the config's `gate.reuse`. */
  reuse?: boolean;
  /**
   * False keeps the run out of its branch's baseline. True says that it tests the branch's own agent, which is otherwise
   * assumed only in CI.
   */
  writeBaseline?: boolean;
  /** Whether to fill the branch's baseline with more trials. By default a base branch's run does, in CI. */
  topUp?: boolean;
  /** The branch was just force-pushed to this commit. */
  forcePushed?: boolean;
  /** The repository's default branch, whose runs play extra trials to fill its baseline. */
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

/** How a caller follows a run, and stops it. */
export interface RunListener {
  /** Aborting cancels the run, whose partial result is still returned. Before a run exists, its reason is thrown. */
  signal?: AbortSignal;
  /** Called with the values that no log may show, before anything is started. */
  onSecrets?(values: string[]): void;
  /** Called before a new run that may place real calls is started. */
  onRealCalls?(estimate: CallEstimate): void;
  /** Called once as the run starts, then as trials finish. */
  onProgress?(progress: Progress): void;
  /** For `grade`, in place of `onProgress`: called after each conversation. `total` is not always known. */
  onGraded?(progress: { graded: number; failed: number; total?: number }): void;
  /**
   * Called when one of the first few scenarios to fail has its first failed trial, just before the progress that counts
   * it. It is not called once no trial is left to wait for.
   */
  onFailure?(failure: EarlyFailure): void;
}

/** A scenario with a failed trial, in a run that goes on. The gate has not decided about it yet. */
export interface EarlyFailure {
  run: RunSummary;
  scenario: ScenarioResult;
  /** Its position among the run's scenarios. */
  index: number;
}

/** An error that the user can fix. Its message explains it in full, so it is shown without a stack trace. */
export class ClientError extends Error {
  override name = "ClientError";
}
