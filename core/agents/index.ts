import { a2aAgent } from "./a2a.ts";
import { agUiAgent } from "./ag-ui.ts";
import type { AgentType } from "./agent-type.ts";
import { conversationRelayAgent } from "./conversation-relay.ts";
import { httpAgent } from "./http.ts";
import { mediaStreamAgent } from "./media-stream.ts";
import { openaiAgent } from "./openai.ts";

export const AGENT_TYPES = [
  openaiAgent,
  httpAgent,
  agUiAgent,
  a2aAgent,
  conversationRelayAgent,
  mediaStreamAgent,
] as AgentType[];

export function findAgentType(type: unknown): AgentType | undefined {
  return AGENT_TYPES.find((candidate) => candidate.type === type);
}
