import * as z from "zod";
import { fileContent } from "../config/files.ts";
import { diagnostic } from "../types/diagnostic.ts";
import { LIMITS } from "../util/limits.ts";

export const DEFAULT_PROJECT = "default";

const name = z.string().min(1).max(255);
const files = z
  .record(z.string(), fileContent)
  .refine(
    (given) => Object.keys(given).length <= LIMITS.filesPerUpload,
    `may hold at most ${LIMITS.filesPerUpload} files`,
  );

/** The body of `POST /v1/test-runs`. */
export const startRequest = z.strictObject({
  project: name.optional().describe("The project that the run is stored under. The default is `default`."),
  files: files
    .optional()
    .describe("The files to run, by path from the repository's root. Without them, the suite's latest upload is run."),
  config: z.string().optional().describe("The config's path in `files`. The default is `tableread.yaml`."),
  secrets: z.record(z.string(), z.string()).default({}).describe("The environment variables that the config reads."),
  paths: z.array(z.string()).optional().describe("Scenario files to play in place of the suite's own."),
  path_patterns: z
    .array(z.string())
    .optional()
    .describe(
      "The folders or globs that `paths` came from, from the repository's root. By them a removed scenario is noticed.",
    ),
  suite: name.optional().describe("The suite to play. The default is the config's first."),
  agent_id: name.optional().describe("The agent to test, in place of the one that each scenario names."),
  version: z.union([name, z.number()]).optional().describe("The version of the agent to test."),
  tags: z.array(z.string()).optional().describe("Plays only the scenarios that have one of these tags."),
  names: z
    .array(z.string())
    .optional()
    .describe("Plays only the scenarios with these names, or that match these globs."),
  trials: z
    .int()
    .min(1)
    .max(LIMITS.trialsPerScenario)
    .optional()
    .describe("How many trials every scenario plays, in place of its own count."),
  parallelism: z
    .union([z.int().min(1).max(LIMITS.parallelism), z.literal("auto")])
    .default("auto")
    .describe("How many conversations to play at once."),
  fail_fast: z.boolean().default(false).describe("Stops the run at the first scenario that blocks."),
  max_cost: z.number().positive().optional().describe("Stops the run once it has spent more USD than this."),
  max_tokens: z.int().positive().optional().describe("Stops the run once it has used more tokens than this."),
  fail_on_any: z.boolean().default(false).describe("Any failed trial blocks, and no extra trials are played."),
  reuse: z
    .boolean()
    .optional()
    .describe("Whether to record or replay model calls, in place of the config's `gate.reuse`."),
  baseline: name.optional().describe("A version of the agent, or `git:REF`, to play live on the scenarios that fail."),
  baseline_files: files.optional().describe("For `git:REF`: the config, prompts and tools at that commit."),
  dirty: z
    .boolean()
    .default(false)
    .describe("Says that the checkout has uncommitted changes, so the run writes no baseline."),
  write_baseline: z.boolean().default(true).describe("False keeps the run out of its branch's baseline."),
  outside_ci: z
    .boolean()
    .optional()
    .describe(
      "Says that the run is someone's own, which writes no baseline on a Worker, and none that contradicts its commit's.",
    ),
  top_up: z
    .boolean()
    .optional()
    .describe(
      "Whether to fill the branch's baseline with more trials. By default an unfiltered run of a base branch does.",
    ),
  adopt_default: z
    .boolean()
    .optional()
    .describe(
      "Copies the baselines that `project` lacks from those that earlier releases stored in the project `default`.",
    ),
  default_branch: name
    .optional()
    .describe("The repository's default branch. Its baseline is topped up, like those of `gate.base_branches`."),
  branch: name.optional().describe("The run's own branch. Without `files`, it also chooses the upload."),
  base: name.optional().describe("The branch to compare with, which makes it a pull request's run."),
  commit: name.optional().describe("The commit that is tested. Without `files`, it also chooses the upload."),
  committed_at: z
    .int()
    .positive()
    .optional()
    .describe("The commit's time, in Unix seconds. An older commit does not replace a newer one's baseline."),
  commit_parents: z
    .array(name)
    .max(100)
    .optional()
    .describe("The commit's parents, which are older whatever their times."),
  force_pushed: z
    .boolean()
    .optional()
    .describe("Says that the branch was just moved to this commit, so that it counts as the newest."),
  revision: name
    .optional()
    .describe("Names the agent's code in `agent_digest`. A client derives it from the git tree."),
  agents_started_at: z.iso
    .datetime()
    .optional()
    .describe("When the client began to start any local agents, in ISO 8601 and UTC. The result repeats it."),
  warnings: z.array(diagnostic).max(100).optional().describe("Warnings to report about files that were not uploaded."),
  seed: z.int().optional().describe("The seed of the run's random choices."),
  regrade_of: z
    .string()
    .regex(/^[0-9a-f]{20}$/, "is not a run's id")
    .optional()
    .describe("The id of a run whose transcripts are graded against these files. Nothing is played."),
  relay_client: z
    .string()
    .min(16)
    .max(255)
    .optional()
    .describe("A secret of 16 or more characters, which identifies the client that will open the relay."),
});
export type StartRequest = z.infer<typeof startRequest>;
export type StartBody = z.input<typeof startRequest>;

/** The body of `POST /v1/test-runs/{id}/retry`. */
export const retryRequest = startRequest
  .pick({ secrets: true, relay_client: true, max_cost: true, max_tokens: true })
  .extend({
    all: z.boolean().default(false).describe("Retries every scenario, and not only those that failed or errored."),
    files: startRequest.shape.files.describe(
      "The run's files again. They are needed only if one of them contains a secret.",
    ),
    baseline_files: files
      .optional()
      .describe("The files of a `git:REF` baseline again, if one of them contains a secret."),
  });

/** The body of `POST /v1/test-runs/{id}/resume`. */
export const resumeRequest = retryRequest.pick({
  secrets: true,
  relay_client: true,
  files: true,
  baseline_files: true,
});
export type ResumeBody = z.input<typeof resumeRequest>;
export type RetryRequest = z.infer<typeof retryRequest>;
export type RetryBody = z.input<typeof retryRequest>;
