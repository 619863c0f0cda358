import * as z from "zod";
import { assertionEntry } from "../../grade/assertions/index.ts";
import { mockSchema } from "../../tools/schema.ts";
import { persona } from "../../types/persona.ts";
import { anyText, flag, fraction, integer, json, map, oneOrMore, text, textLike } from "../../util/field-schemas.ts";
import { LIMITS } from "../../util/limits.ts";
import { stepSchema } from "./step.ts";

const momentForms = z.union([
  z.iso.datetime({ offset: true }),
  z.iso.datetime({ offset: true, precision: -1 }),
  z.iso.date(),
]);
/** YAML and SQL write a space where ISO 8601 has its "T". */
export const isoMoment = (typed: string) => typed.replace(" ", "T");
const moment = textLike(
  z.string().refine((typed) => momentForms.safeParse(isoMoment(typed)).success, {
    error: "must be a date, or a date and time with its offset, such as 2027-03-02T09:00:00+01:00",
  }),
);

const earlierMessage = z
  .strictObject({
    caller: anyText.optional().describe("What the caller said."),
    agent: anyText.optional().describe("What the agent said."),
    role: z.enum(["user", "assistant", "caller", "agent"]).optional().describe("Who said `content`, as in a chat log."),
    content: anyText.optional().describe("What `role` said."),
  })
  .refine(
    ({ caller, agent, role, content }) =>
      role === undefined
        ? content === undefined && (caller ?? agent) !== undefined
        : content !== undefined && (caller ?? agent) === undefined,
    "needs `caller` or `agent`, or else `role` with `content`",
  );
export type EarlierMessage = z.infer<typeof earlierMessage>;

const fixtures = z
  .strictObject({
    now: moment.optional().describe("The agent's clock and `{{now}}`. By default the run's start."),
    history: z.array(earlierMessage).optional().describe("Earlier messages that the conversation starts from."),
    variables: map(json).optional().describe("The agent's input variables, also read by `{{name}}`."),
    tools: map(mockSchema).optional().describe("How each tool answers."),
  })
  .describe("The world that the conversation happens in.");

export const scenarioKeys = {
  description: text.optional().describe("What the scenario is for."),
  agent: text.optional().describe("Which of the config's agents to test. By default the first."),
  tags: oneOrMore(text).or(z.array(text)).optional().describe("For choosing scenarios by `--tag` or in a suite."),
  skip: z
    .union([flag, text])
    .refine(
      (skip) => typeof skip !== "string" || !/^(no|n|off|false|0|none)$/i.test(skip.trim()),
      "is read as a reason to skip: write `skip: false`, or remove it",
    )
    .optional()
    .describe("`true` or a reason. The scenario can still be run by name."),
  persona: persona.optional(),
  fixtures: fixtures.optional(),
  script: z.array(stepSchema).optional().describe("What the caller does, step by step."),
  assertions: z
    .union([z.array(assertionEntry), z.literal("none")])
    .optional()
    .describe("What must hold of the whole conversation. `none` asks only that every message is answered."),
  ideal_outcome: text.optional().describe("What a good ending looks like. The judge grades it as one criterion."),
  first_turn: z.enum(["caller", "agent"]).optional().describe("Who speaks first. By default the caller."),
  channel: z
    .enum(["text", "voice"])
    .optional()
    .describe("How the caller reaches the agent. By default `text`, or `voice` for a phone agent."),
  matrix: map(z.array(json).min(1))
    .optional()
    .describe("Lists of `caller_id`, `channel`, `style` or any variable. Each combination is a scenario."),
  max_turns: integer(1, LIMITS.turns).default(25).describe("The most turns in one trial."),
  max_tool_steps: integer(1, LIMITS.turns).default(30).describe("The most rounds of tool calls in one turn."),
  trials: integer(1, LIMITS.trialsPerScenario).default(1).describe("How many conversations to play."),
  min_pass_rate: fraction.default(0.7).describe("The share of trials that must pass."),
  critical: flag.default(false).describe("Any failed trial blocks."),
};

export const defaultsSchema = z.strictObject(scenarioKeys).describe("Any scenario key, for every scenario.");

export const scenarioSchema = z.strictObject({
  $schema: z.string().optional().describe("For editors."),
  scenario: text.describe("A unique name."),
  ...scenarioKeys,
});
export type ScenarioKeys = z.infer<typeof scenarioSchema>;
