import type { Usage } from "./usage.ts";

export interface Estimate {
  scenarios: number;
  skipped: number;
  /** If every trial passes. */
  conversations: number;
  most_top_up_conversations: number;
  most_extra_conversations: number;
  /** A rough guess for `conversations` and the top-ups. */
  usage: Usage;
  unpriced_models: string[];
  /** The agents that are services. They spend out of sight, and are left out of `usage`. */
  unseen_agents: string[];
}
