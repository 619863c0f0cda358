import * as z from "zod";
import type { Proposal } from "../../authoring/confirmations.ts";
import { withinProject } from "../../authoring/workspace.ts";
import type { HistoryOptions } from "../../client/history.ts";
import type { RunListener, RunOptions } from "../../client/options.ts";

export interface Context {
  workspace: HistoryOptions;
  listener: RunListener;
  /** Gives the proposal's estimate and a token or, when the call brought a valid token, its outcome. */
  confirmed(propose: () => Proposal | Promise<Proposal>): Promise<object>;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  /** It writes nothing, and calls no agent or model. */
  readOnly?: true;
  call(args: z.infer<Input>, context: Context): object | Promise<object>;
}

export const tool = <Input extends z.ZodObject>(definition: Tool<Input>): Tool => definition;

export const agentKeys = {
  suite: z.string().optional().describe("By default the first suite."),
  agent: z.string().optional().describe("By default the one that each scenario names."),
  version: z.string().optional().describe("One of the agent's named versions."),
};

export const selectionKeys = {
  ...agentKeys,
  paths: z.array(z.string()).optional().describe("Scenario files, folders or globs, from the repository's root."),
  tags: z.array(z.string()).optional().describe("Only scenarios with one of these tags."),
  names: z.array(z.string()).optional().describe("Only these scenarios."),
};

export const spendingKeys = {
  max_cost: z.number().positive().optional().describe("Stop a run once it has spent more USD than this."),
  max_tokens: z.int().positive().optional().describe("Stop a run once it has used more tokens than this."),
  confirm: z.string().optional().describe("The token that came with the estimate, once the user has agreed to it."),
};

export const trialsKey = z.int().positive().optional().describe("Conversations per scenario.");
export const runKey = z.string().optional().describe("A run's id, or its start. By default the latest run.");

type Choices = z.infer<z.ZodObject<typeof selectionKeys & typeof spendingKeys>> & { trials?: number };

export function optionsOf(workspace: HistoryOptions, args: Choices): RunOptions {
  const { suite, agent, version, tags, names, trials, max_cost: maxCost, max_tokens: maxTokens } = args;
  const paths = args.paths?.map(withinProject);
  return { ...workspace, suite, agent, version, paths, tags, names, trials, maxCost, maxTokens };
}
