// What the library's functions take and return. These comments are published with the types.
import type { Diagnostic } from "../../core/types/diagnostic.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import type { Agent, Assertion, Defaults, Fixtures, Models, Prices, Scenario, SharedMocks } from "./keys.ts";

export interface CommonOptions {
  /** The folder that relative paths start from. The default is `process.cwd()`. */
  cwd?: string;
  /** Variables to add to a copy of `process.env`. One that is `undefined` is removed from the copy. */
  env?: Record<string, string | undefined>;
  /** Aborting stops the work and all that it started. The promise then rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** What to play, and how. Without any option, `run` plays the first suite of the nearest `tableread.yaml`. */
export interface RunOptions extends CommonOptions {
  /** Scenarios to play in place of the suite's files. */
  scenarios?: readonly Scenario[];
  /** The name of one of the config's agents, or an agent's settings. With settings, no config file is read. */
  agent?: string | Agent;
  /** With an `agent` object: the simulator, the judge and the audio models. */
  models?: Models;
  /** With an `agent` object: shared mocks, by tool name and then by mock name. */
  mocks?: SharedMocks;
  /** With an `agent` object: default values for every scenario. */
  defaults?: Defaults;
  /** With an `agent` object: the price of each model, by model id. */
  prices?: Prices;
  /** The config file. The default is the nearest `tableread.yaml`. */
  config?: string;
  /** Scenario files, folders or globs, to play in place of the suite's own. */
  paths?: readonly string[];
  /** The suite to play. The default is the config's first. */
  suite?: string;
  /** The version of the agent to test, from its `versions`. */
  agentVersion?: string;
  /** Plays only the scenarios that have one of these tags. */
  tags?: readonly string[];
  /** Plays only the scenarios with these names, even if they are skipped. A glob such as `refund_*` narrows the suite. */
  names?: readonly string[];
  /** How many trials every scenario plays, in place of its own count. */
  trials?: number;
  /** How many conversations to play at once. The default is `"auto"`. */
  parallelism?: number | "auto";
  /** Stops at the first scenario that blocks. */
  failFast?: boolean;
  /** Lets any failed trial block, and plays no extra trials. */
  failOnAny?: boolean;
  /** Records model calls or, with `base`, replays them. By default the config's `gate.reuse`. */
  reuse?: boolean;
  /** Stops the run, as errored, once it has spent more US dollars than this. */
  maxCost?: number;
  /** Stops the run, as errored, once it has used more tokens than this. */
  maxTokens?: number;
  /** Seeds the random choices, to repeat them. */
  seed?: number;
  /** A version of the agent, or `git:REF`, on which the failing scenarios are also played. */
  baseline?: string;
  /** The branch whose baseline the run is compared with, as for a pull request. */
  base?: string;
  /** The branch to record the run under. The default is the one that is checked out. */
  branch?: string;
  /** Lets the run write its branch's baseline, which it otherwise never does. */
  writeBaseline?: boolean;
  /** The URL of a Worker to play on. The default is `TABLEREAD_API_URL`, and `""` is the embedded engine. */
  apiUrl?: string;
  /** The Worker's token. The default is `TABLEREAD_API_TOKEN`. */
  apiToken?: string;
  /** The project that the run is stored under. */
  project?: string;
}

/** One message of a conversation, as OpenAI's Chat Completions API has it. */
export interface ChatMessage {
  /** `user`, `assistant` or `tool`. A `system` or `developer` message is left out. */
  role: string;
  /** Text, or a list of parts such as `{ type: "text", text }`. */
  content?: string | readonly object[] | null;
  /** The name of the speaker or the tool. It is not read. */
  name?: string;
  /** What an assistant said in refusing. It is graded as its answer. */
  refusal?: string | null;
  /** The tools that an assistant called. `arguments` is JSON text, or the object itself. */
  tool_calls?:
    | readonly { id?: string; type?: string; function?: { name: string; arguments: string | object } }[]
    | null;
  /** For a `tool` message: the id of the call that it answers. */
  tool_call_id?: string;
}

/** What to check in a conversation. */
export interface GradeOptions extends CommonOptions {
  /** The checks, as a scenario writes them. */
  assertions: readonly Assertion[];
  /** The time, the earlier messages and the variables that the agent had, as a scenario writes them. */
  fixtures?: Pick<Fixtures, "now" | "history" | "variables">;
  /** The `judge`, which a rubric needs. */
  models?: Models;
  /** The judge's price, by model id. */
  prices?: Prices;
  /** Says that the messages hold every tool call, so that none in them means that none was made. */
  reports?: readonly "tool_calls"[];
}

/** What `grade` made of a conversation. Its fields are those of a trial, and `usage` is the judge's alone. */
export interface GradeResult
  extends Pick<TrialResult, "status" | "score" | "checks" | "error" | "transcript" | "usage" | "notes"> {
  /** Likely mistakes in the assertions. */
  warnings: Diagnostic[];
}
