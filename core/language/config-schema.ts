import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { map, oneOrMore, text, whole } from "./primitives.ts";

/** The parts that read the environment are parsed one by one, when a run needs them. */
const later = z.unknown();

export const suiteSchema = z.strictObject({
  scenarios: oneOrMore(text).optional().describe("Files, folders or globs, from the config's folder."),
  tags: oneOrMore(text).optional().describe("Only scenarios with one of these tags."),
  exclude_tags: oneOrMore(text).optional().describe("No scenario with one of these tags."),
  agent: text.optional().describe("The agent for scenarios that name none."),
  version: text.optional().describe("The version of the agent to test."),
  trials: whole(1, LIMITS.trialsPerScenario).optional().describe("How many trials every scenario plays."),
  defaults: later.optional(),
});
export type SuiteKeys = z.infer<typeof suiteSchema>;

export const configSchema = z.strictObject({
  $schema: z.string().optional().describe("For editors."),
  agents: map(later)
    .refine((agents) => Object.keys(agents).length > 0, "needs at least one agent")
    .describe("The agents under test. The first is the default."),
  models: z.strictObject({ simulator: later.optional(), judge: later.optional() }).optional(),
  defaults: later.optional(),
  suites: map(later).optional().describe("Named sets of scenarios. The first is the default."),
});
export type ConfigKeys = z.infer<typeof configSchema>;
