import * as z from "zod";
import { mockSchema, sharedMocksSchema } from "../../tools/schema.ts";
import { integer, map, oneOrMore, text, valueLike } from "../../util/field-schemas.ts";
import { LIMITS } from "../../util/limits.ts";

/** The parts that read the environment are parsed one by one, when a run needs them. */
const later = z.unknown();

export const suiteSchema = z.strictObject({
  scenarios: oneOrMore(text).optional().describe("Files, folders or globs, from the config's folder."),
  tags: oneOrMore(text).optional().describe("Only scenarios with one of these tags."),
  exclude_tags: oneOrMore(text).optional().describe("No scenario with one of these tags."),
  agent: text.optional().describe("The agent for scenarios that name none."),
  version: text.optional().describe("The version of the agent to test."),
  tools: map(mockSchema).optional().describe('Mocks that replace those of the scenarios. "*" covers every tool.'),
  trials: integer(1, LIMITS.trialsPerScenario).optional().describe("How many trials every scenario plays."),
  defaults: later.optional(),
});
export type SuiteKeys = z.infer<typeof suiteSchema>;

const dollars = valueLike(z.number().min(0));
const price = z.strictObject({
  input: dollars.describe("USD per million tokens sent."),
  output: dollars.describe("USD per million tokens received."),
});

export const gateSchema = z.strictObject({
  max_trials: integer(1, 1000).default(20).describe("The most trials that a failing scenario is played for."),
  baseline_trials: integer(1, 1000)
    .default(30)
    .describe("How many of a branch's latest trials make a scenario's baseline."),
  top_up_trials: integer(0, 10_000)
    .default(200)
    .describe("The most trials that a run of a base branch adds to short baselines."),
  base_branches: z
    .array(text)
    .default(["main", "master"])
    .describe("The branches whose baselines are topped up, beside the default branch."),
});
export type GateSettings = z.infer<typeof gateSchema>;

export const DEFAULT_KEEP_DAYS = 90;

export const historySchema = z.strictObject({
  keep_days: integer(0, 36_500)
    .default(DEFAULT_KEEP_DAYS)
    .describe("How many days a run is kept. The last 10 of each suite are kept however old they are."),
});
export type HistorySettings = z.infer<typeof historySchema>;

export const configSchema = z.strictObject({
  $schema: z.string().optional().describe("For editors."),
  agents: map(later)
    .refine((agents) => Object.keys(agents).length > 0, "needs at least one agent")
    .describe("The agents under test. The first is the default."),
  models: z
    .strictObject({
      simulator: later.optional().describe("The model that plays the caller."),
      judge: later.optional().describe("The model that grades rubrics, references and ideal outcomes."),
      speech: later.optional().describe("The model that gives the caller a voice, in calls with audio."),
      transcription: later.optional().describe("The model that writes down what the agent says, in calls with audio."),
    })
    .optional()
    .describe("The models that help with testing."),
  gate: gateSchema.optional().describe("How a regression is told from noise."),
  history: historySchema.optional().describe("How long runs are stored."),
  prices: map(price).optional().describe("USD per million tokens, by model id. None are built in."),
  defaults: later.optional(),
  mocks: map(sharedMocksSchema).optional().describe("For each tool, named answers that scenarios can `use`."),
  suites: map(later).optional().describe("Named sets of scenarios. The first is the default."),
});
export type ConfigKeys = z.infer<typeof configSchema>;
