import * as z from "zod";
import { mockSchema, sharedMocksSchema } from "../../tools/schema.ts";
import { flag, integer, map, oneOrMore, text, textLike, valueLike } from "../../util/field-schemas.ts";
import { LIMITS } from "../../util/limits.ts";
import { matchesRegex, regexError } from "../../util/regex.ts";

/** Marks a part that may read environment variables. It is parsed separately, and only when a run needs it. */
const parsedLater = z.unknown();

export const suiteSchema = z.strictObject({
  scenarios: oneOrMore(text)
    .optional()
    .describe(
      "The suite's scenario files, as files, folders or globs relative to the config's folder. A pattern that starts with `!` leaves files out. The default is `scenarios/**/*.{yaml,yml}`.",
    ),
  tags: oneOrMore(text).optional().describe("The suite plays only the scenarios that have at least one of these tags."),
  exclude_tags: oneOrMore(text).optional().describe("The suite leaves out every scenario that has one of these tags."),
  agent: text.optional().describe("The agent that is tested by scenarios that do not name one."),
  version: text.optional().describe("The name of the agent's version to test, from its `versions`."),
  tools: map(mockSchema)
    .optional()
    .describe(
      'Mocks, by tool name, that replace the scenarios\' own mocks in this suite. The name `"*"` stands for every tool.',
    ),
  trials: integer(1, LIMITS.trialsPerScenario)
    .optional()
    .describe("How many trials every scenario plays. It overrides each scenario's own `trials`."),
  defaults: parsedLater.optional(),
});
export type SuiteKeys = z.infer<typeof suiteSchema>;

const dollars = valueLike(z.number().min(0));
const price = z.strictObject({
  input: dollars.describe("The price of a million input tokens, in USD."),
  output: dollars.describe("The price of a million output tokens, in USD."),
});

/** A pattern that matches in this would hide a real edit of a prompt. */
const ORDINARY_TEXT = "You are the shop's assistant.\nRefunds take 30 days, and cost $5 (see the policy).";

const ignoredPattern = textLike(
  z.string().superRefine((pattern, context) => {
    const message =
      regexError(pattern) ??
      (matchesRegex(pattern, ORDINARY_TEXT) &&
        "matches ordinary words or numbers, so it would hide real changes: match only the timestamp or the id");
    if (message) context.addIssue({ code: "custom", message });
  }),
);

export const gateSchema = z.strictObject({
  max_trials: integer(1, 1000)
    .default(20)
    .describe("The most trials that a failing scenario is played for while the gate decides whether it has regressed."),
  baseline_trials: integer(1, 1000)
    .default(30)
    .describe("How many of a scenario's latest trials on a branch make up its baseline."),
  top_up_trials: integer(0, 10_000)
    .default(200)
    .describe(
      "The most extra trials that one run of a base branch plays to fill baselines that have fewer than `baseline_trials`.",
    ),
  top_up_seconds: integer(1, 86_400)
    .default(120)
    .describe("How long one run may go on starting those trials, once it has its verdict."),
  base_branches: z
    .array(text)
    .default(["main", "master"])
    .describe(
      "The branches whose runs play extra trials to fill their baselines, in addition to the repository's default branch.",
    ),
  reuse: flag
    .default(false)
    .describe(
      "Records the base branch's model calls, so that a pull request plays live only the scenarios that it affects.",
    ),
  reuse_ignore: z
    .array(ignoredPattern)
    .default([])
    .describe(
      "Regular expressions for what may differ between two model requests that count as the same, such as a timestamp.",
    ),
});
export type GateSettings = z.infer<typeof gateSchema>;

export const DEFAULT_KEEP_DAYS = 90;

export const historySchema = z.strictObject({
  keep_days: integer(0, 36_500)
    .default(DEFAULT_KEEP_DAYS)
    .describe("How many days a run is kept. The last 10 runs of each suite are kept however old they are."),
});
export type HistorySettings = z.infer<typeof historySchema>;

export const configSchema = z.strictObject({
  $schema: z.string().optional().describe("The address of this file's JSON Schema, for editors. Tableread ignores it."),
  agents: map(parsedLater)
    .refine((agents) => Object.keys(agents).length > 0, "needs at least one agent")
    .describe("The agents under test, by name. The first one is the default."),
  models: z
    .strictObject({
      simulator: parsedLater.optional().describe("The model that plays the caller."),
      judge: parsedLater.optional().describe("The model that grades rubrics, references and ideal outcomes."),
      speech: parsedLater
        .optional()
        .describe("The text-to-speech model that gives the caller a voice in calls with audio."),
      transcription: parsedLater
        .optional()
        .describe("The speech-to-text model that transcribes the agent in calls with audio."),
    })
    .optional()
    .describe("The models that Tableread itself uses to play and grade conversations."),
  judges: map(parsedLater)
    .optional()
    .describe("Other judges, by name, for `calibrate --judge NAME` to measure. Each takes the keys of `models.judge`."),
  gate: gateSchema
    .optional()
    .describe("Settings of the gate, which decides whether a failure is a regression or flakiness."),
  history: historySchema.optional().describe("Settings for how long runs are stored."),
  prices: map(price)
    .optional()
    .describe("The price of each model, by model id, from which a run's cost is worked out. No prices are built in."),
  defaults: parsedLater.optional(),
  mocks: map(sharedMocksSchema)
    .optional()
    .describe("Shared mocks, by tool name and then by mock name. A scenario selects one with `use`."),
  suites: map(parsedLater)
    .optional()
    .describe("Named sets of scenarios that are run together. The first one is the default."),
});
export type ConfigKeys = z.infer<typeof configSchema>;
