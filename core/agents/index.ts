import type { AgentType } from "./agent-type.ts";
import { httpAgent } from "./http.ts";
import { openaiAgent } from "./openai.ts";

export const AGENT_TYPES = [openaiAgent, httpAgent] as AgentType[];

export function findAgentType(type: unknown): AgentType | undefined {
  return AGENT_TYPES.find((candidate) => candidate.type === type);
}
