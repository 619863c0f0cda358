import * as z from "zod";
import type { ProposedWork } from "../../authoring/mcp/confirmation-tokens.ts";
import { checkRelativePath } from "../../authoring/shared/workspace.ts";
import type { HistoryOptions } from "../../client/runs/history.ts";
import type { RunListener, RunOptions } from "../../client/types.ts";

export interface ToolContext {
  workspace: HistoryOptions;
  listener: RunListener;
  /** Returns an estimate and a token for the work. If the call has a valid token, it does the work instead. */
  confirmed(propose: () => ProposedWork | Promise<ProposedWork>): Promise<object>;
}

/** One tool of the MCP server. */
export interface McpTool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  /** It writes nothing, and calls no agent or model. */
  readOnly?: true;
  call(args: z.infer<Input>, context: ToolContext): object | Promise<object>;
}

export const defineTool = <Input extends z.ZodObject>(definition: McpTool<Input>): McpTool => definition;

export const agentKeys = {
  suite: z.string().optional().describe("By default the first suite."),
  agent: z.string().optional().describe("By default the one that each scenario names."),
  version: z.string().optional().describe("One of the agent's named versions."),
};

export const selectionKeys = {
  ...agentKeys,
  paths: z.array(z.string()).optional().describe("Scenario files, folders or globs, from the repository's root."),
  tags: z.array(z.string()).optional().describe("Only scenarios with one of these tags."),
  names: z.array(z.string()).optional().describe("Only the scenarios with these names, or that match these globs."),
};

export const spendingKeys = {
  max_cost: z.number().positive().optional().describe("Stop a run once it has spent more USD than this."),
  max_tokens: z.int().positive().optional().describe("Stop a run once it has used more tokens than this."),
  confirm: z.string().optional().describe("The token that came with the estimate, once the user has agreed to it."),
};

export const trialsKey = z.int().positive().optional().describe("Conversations per scenario.");
export const runKey = z.string().optional().describe("A run's id, or its first characters. By default the latest run.");

type RunArguments = z.infer<z.ZodObject<typeof selectionKeys & typeof spendingKeys>> & { trials?: number };

/** Turns a tool's arguments into the client's options. */
export function runOptionsOf(workspace: HistoryOptions, args: RunArguments): RunOptions {
  const { suite, agent, version, tags, names, trials, max_cost: maxCost, max_tokens: maxTokens } = args;
  const paths = args.paths?.map(checkRelativePath);
  return { ...workspace, suite, agent, version, paths, tags, names, trials, maxCost, maxTokens };
}
