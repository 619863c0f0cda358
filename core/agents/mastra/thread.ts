import * as z from "zod";
import type { Json } from "../../util/json.ts";
import { chooseAgent, explainRefusal } from "../frameworks/agent-name.ts";
import type { ToolCall } from "../frameworks/reply-collector.ts";
import type { FrameworkServer } from "../frameworks/server.ts";

/** What the next request needs to know of the conversation. It is stored as the agent's `memory`. */
export interface Thread {
  agent: string;
  /** The conversation so far, if the agent has no memory and so must be sent all of it. */
  messages?: Json[];
  /** The call on which the run has paused, for approval or for an answer. */
  pause?: { runId: string; toolCallId: string; isApproval: boolean };
  /** Whether the tokens of the step that paused have been counted. */
  isStepCounted?: boolean;
  waiting: ToolCall[];
}

const agentList = z.record(z.string(), z.object({ name: z.string() }));
const memoryStatus = z.object({ result: z.boolean() });

/** Finds the agent, and whether it remembers a conversation by itself. */
export async function openThread(server: FrameworkServer, wanted: string | undefined): Promise<Thread> {
  const agent = wanted ?? chooseAgent(undefined, await listAgents(server), server.who);
  const { result: hasMemory } = await server
    .json({ path: "/memory/status", query: { agentId: agent } }, memoryStatus)
    .catch((error) => explainRefusal(error, agent, () => listAgents(server), server.who));
  return { agent, waiting: [], ...(!hasMemory && { messages: [] }) };
}

export async function listAgents(server: FrameworkServer): Promise<string[]> {
  return Object.keys(await server.json({ path: "/agents" }, agentList));
}
