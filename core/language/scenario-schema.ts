import * as z from "zod";
import { assertionEntry } from "../assertions/index.ts";
import { LIMITS } from "../limits.ts";
import { mockSchema } from "../mocks/schema.ts";
import { anyText, flag, fraction, json, map, oneOrMore, text, textLike, whole } from "./primitives.ts";
import { stepSchema } from "./step-schema.ts";

export const style = z.enum([
  "cooperative",
  "terse",
  "rambling",
  "confused",
  "changes_mind",
  "off_topic",
  "troll",
  "adversary",
  "interrupter",
  "mumbler",
  "accented",
  "noisy",
  "silent",
]);
export type Style = z.infer<typeof style>;

const persona = z
  .strictObject({
    style: oneOrMore(style).optional().describe("How the caller behaves."),
    description: text.optional().describe("Who the caller is."),
    instructions: text.optional().describe("What the caller does. Followed, never recited."),
    goal: text.optional().describe("What the caller wants."),
    facts: map(z.union([anyText, json]))
      .optional()
      .describe("What the caller knows, and gives only when asked."),
    language: text.optional().describe("The language that the caller speaks."),
    caller_id: text.optional().describe("The caller's phone number or other id, as the agent gets it."),
    speech_rate: z.enum(["slow", "normal", "fast"]).optional().describe("How fast the caller speaks."),
    interruptions: z
      .union([flag, whole(0)])
      .optional()
      .describe("How many answers the caller cuts into; `true` for all."),
  })
  .describe("The caller. Only on a call does its style affect fixed lines.");
export type Persona = z.infer<typeof persona>;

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
  max_turns: whole(1, LIMITS.turns).default(25).describe("The most turns in one trial."),
  max_tool_steps: whole(1, LIMITS.turns).default(30).describe("The most rounds of tool calls in one turn."),
  trials: whole(1, LIMITS.trialsPerScenario).default(1).describe("How many conversations to play."),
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
