import * as z from "zod";
import { connectionKeys } from "../llm/config.ts";
import { capability } from "../types/trial.ts";
import { anyText, flag, httpUrl, integer, json, map, oneOrMore, positive, text } from "../util/field-schemas.ts";
import { hook } from "./session.ts";

const signal = z.strictObject({
  outcome: text.optional().describe("The conversation's outcome. `$.x` reads the call's arguments."),
  variables: map(json).optional().describe("Variables that the call collects. `$.x` reads its arguments."),
  handoff: z.union([flag, text]).optional().describe("Whom the caller is handed to, or `true`."),
  end: flag.optional().describe("The call ends the conversation at once."),
});
export type Signal = z.infer<typeof signal>;

const start = z
  .strictObject({
    command: text.optional().describe("A shell command that starts the agent. Without one, Tableread only waits."),
    ready: z
      .string()
      .refine(
        (url) => /^(http|ws)s?:\/\//i.test(url) && URL.canParse(url),
        "must be a URL that starts with http://, https://, ws:// or wss://",
      )
      .describe("Asked until it answers. A WebSocket URL gets a plain GET."),
    cwd: text.optional().describe("Where the command runs, from the config's folder."),
    env: map(anyText).optional().describe("Added to the command's environment."),
    timeout_seconds: positive.default(60).describe("How long to wait for `ready`."),
  })
  .describe("Starts the agent from the checkout before the run, and stops it afterwards.");
export type Start = z.infer<typeof start>;

/** The keys of every agent type. */
export const commonKeys = {
  ...connectionKeys,
  variables: z.array(text).optional().describe("The input variables that the agent takes."),
  signals: map(signal).optional().describe("What a successful call of each tool means."),
  start: start.optional(),
  tools_base_url: httpUrl
    .optional()
    .describe("Where an agent on another machine reaches the embedded host's mocks. It forwards to `tools_port`."),
  tools_port: integer(1, 65_535)
    .optional()
    .describe("The loopback port on which the embedded host serves the mocks. By default any free one."),
  setup: hook.optional().describe("A request before each trial, to seed data, log in or open a thread."),
  teardown: hook.optional().describe("A request after each trial, however it ended."),
  only_tags: oneOrMore(text).optional().describe("The agent refuses scenarios that have none of these tags."),
};

export const toolKeys = {
  tools: z.array(json).optional().describe("The agent's tools, as OpenAI or MCP definitions."),
  tools_file: text.optional().describe("A JSON or YAML file with the agent's tools."),
};

export const reportsKey = {
  reports: z
    .array(capability)
    .optional()
    .describe("What the agent reports whenever it happens, so that silence means none."),
};

export const promptKeys = {
  prompt: text.optional().describe("The system prompt. `{{name}}` reads a scenario's variables."),
  prompt_file: text.optional().describe("A file with the system prompt."),
};

type Parsed<Shape extends z.ZodRawShape> = z.infer<z.ZodObject<Shape>>;
export type CommonConfig = { type: string } & Parsed<
  typeof commonKeys & typeof toolKeys & typeof reportsKey & typeof promptKeys
>;
