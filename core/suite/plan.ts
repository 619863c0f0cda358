import type { HistoryMessage, ToolDefinition } from "../agents/agent-type.ts";
import type { CommonConfig } from "../agents/common-config.ts";
import type { Assertion } from "../assertions/index.ts";
import type { JsonObject } from "../json.ts";
import type { Persona } from "../language/scenario-schema.ts";
import type { Scope } from "../language/templates.ts";
import type { Mock } from "../mocks/schema.ts";
import type { ModelConfig } from "../models/config.ts";
import type { Span } from "../result/diagnostic.ts";

/** An assertion whose value is a list also knows each item's line. */
export type PlacedAssertion = Assertion & { items?: Span[] };

export interface Step {
  at: Span;
  caller?: string;
  expect: PlacedAssertion[];
}

/** A scenario with its defaults, files and templates resolved: plain JSON, ready to be played anywhere. */
export interface Scenario {
  name: string;
  at: Span;
  description?: string;
  tags: string[];
  /** The reason, which may be empty. */
  skip?: string;
  agent: string;
  persona: Persona;
  channel: "text" | "voice";
  now: string;
  variables: JsonObject;
  spellings: Record<string, string>;
  history: HistoryMessage[];
  mocks: Record<string, Mock>;
  script: Step[];
  assertions: PlacedAssertion[];
  maxTurns: number;
  maxToolSteps: number;
  trials: number;
  minPassRate: number;
  critical: boolean;
}

export interface PlannedAgent {
  config: CommonConfig;
  prompt?: string;
  tools?: ToolDefinition[];
}

/** What the scenarios of a run share. It holds only the agents and models that they need. */
export interface Plan {
  agents: Record<string, PlannedAgent>;
  models: { judge?: ModelConfig; simulator?: ModelConfig };
}

export function allAssertions(scenario: Scenario): PlacedAssertion[] {
  return [...scenario.script.flatMap((step) => step.expect), ...scenario.assertions];
}

/** What `{{name}}` reads. */
export function scopeOf(scenario: Pick<Scenario, "now" | "channel" | "variables" | "spellings" | "persona">): Scope {
  const { now, channel, persona, variables, spellings } = scenario;
  return {
    values: { now, channel, ...(persona.caller_id && { caller_id: persona.caller_id }), ...variables },
    spellings,
  };
}
