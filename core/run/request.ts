import * as z from "zod";
import { fileContent } from "../config/files.ts";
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
  project: name.optional().describe("By default `default`."),
  files: files
    .optional()
    .describe("By path from the repository's root. Without them, the suite's latest upload from `branch` is run."),
  config: z.string().optional().describe("The config's path in `files`. By default tableread.yaml."),
  secrets: z.record(z.string(), z.string()).default({}).describe("The environment variables that the config reads."),
  paths: z.array(z.string()).optional().describe("Scenario files to play in place of the suite's own."),
  suite: name.optional(),
  agent_id: name.optional().describe("Overrides every scenario's agent."),
  version: z.union([name, z.number()]).optional(),
  tags: z.array(z.string()).optional(),
  names: z.array(z.string()).optional(),
  trials: z.int().min(1).max(LIMITS.trialsPerScenario).optional(),
  parallelism: z.union([z.int().min(1).max(LIMITS.parallelism), z.literal("auto")]).default("auto"),
  fail_fast: z.boolean().default(false),
  max_cost: z.number().positive().optional().describe("Stops the run once it has spent more USD than this."),
  max_tokens: z.int().positive().optional().describe("Stops the run once it has used more tokens than this."),
  fail_on_any: z.boolean().default(false).describe("Any failed trial blocks, and no extra trials are played."),
  baseline: name.optional().describe("A version of the agent, or `git:REF`, to play live on the scenarios that fail."),
  baseline_files: files.optional().describe("For `git:REF`: the config, prompts and tools at that commit."),
  dirty: z.boolean().default(false).describe("The checkout has uncommitted changes, so the run writes no baseline."),
  write_baseline: z.boolean().default(true).describe("False keeps the run out of its branch's baseline."),
  default_branch: name.optional().describe("The repository's default branch, whose baseline is topped up."),
  branch: name.optional(),
  base: name.optional().describe("The branch to compare with, which makes it a pull request's run."),
  commit: name.optional().describe("Without `files`, it chooses the upload."),
  revision: name
    .optional()
    .describe("Names the agent's code in `agent_digest`. A client derives it from the git tree."),
  seed: z.int().optional(),
  regrade_of: z
    .string()
    .regex(/^[0-9a-f]{20}$/, "is not a run's id")
    .optional()
    .describe("A run whose transcripts are graded by these files, in place of playing anything."),
  relay_client: z
    .string()
    .min(16)
    .max(255)
    .optional()
    .describe("A secret of the client that will relay requests for local URLs."),
});
export type StartRequest = z.infer<typeof startRequest>;
export type StartBody = z.input<typeof startRequest>;

/** The body of `POST /v1/test-runs/{id}/retry`. */
export const retryRequest = startRequest
  .pick({ secrets: true, relay_client: true, max_cost: true, max_tokens: true })
  .extend({
    all: z.boolean().default(false).describe("Every scenario, and not only those that failed or errored."),
    files: startRequest.shape.files.describe("The run's files again. Needed only if a secret is written in one."),
    baseline_files: files.optional().describe("Likewise, for a `git:REF` baseline."),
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
