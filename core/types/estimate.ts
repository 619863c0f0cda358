import type { Usage } from "./usage.ts";

export interface Estimate {
  scenarios: number;
  skipped: number;
  /** If every trial passes. */
  conversations: number;
  most_top_up_conversations: number;
  most_extra_conversations: number;
  /** A rough guess for `conversations`. An agent that is a service spends out of sight, and is left out. */
  usage: Usage;
  unpriced_models: string[];
}
