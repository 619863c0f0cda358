// The types that come from zod schemas, and the names that they are published under.
import * as z from "zod";
import { commonKeys } from "../../core/agents/config.ts";
import { AGENT_TYPES } from "../../core/agents/index.ts";
import { configSchema } from "../../core/config/schema/config.ts";
import { unusedName } from "../../core/config/schema/json-schema.ts";
import { defaultsSchema, scenarioKeys, scenarioSchema, stepSchema } from "../../core/config/schema/scenario.ts";
import { assertionEntry, expectEntry } from "../../core/grade/assertions/index.ts";
import { modelConfig, modelSchemaOf } from "../../core/llm/config.ts";
import { mockSchema } from "../../core/tools/schema.ts";
import { diagnostic } from "../../core/types/diagnostic.ts";
import { failure, runResult, scenarioResult } from "../../core/types/run.ts";
import { agentEntry, callerEntry, entry, stateEntry, toolEntry } from "../../core/types/transcript.ts";
import { check, trialError, trialResult } from "../../core/types/trial.ts";
import { usage } from "../../core/types/usage.ts";
import { json, map } from "../../core/util/field-schemas.ts";
import { printTypes } from "./print.ts";

const pascalCase = (name: string) => name.replace(/(?:^|[-_])(\w)/g, (_, letter: string) => letter.toUpperCase());

/** The keys of an agent that are not in its type's schema, since each is merged into the others before it is parsed. */
const layerKeys = {
  versions: map(map(json)).optional().describe("Named versions of the agent, each of which overrides some settings."),
  voice: map(json).optional().describe("Settings that override the agent's own in scenarios with `channel: voice`."),
  defaults: defaultsSchema.optional(),
};
const agents = AGENT_TYPES.map(
  ({ type, schema }) => [`${pascalCase(type)}Agent`, schema.safeExtend(layerKeys)] as const,
);

const roles = configSchema.shape.models.unwrap().shape;
const models = Object.entries(roles).map(([role, { description = "" }]) => [
  role,
  modelSchemaOf(role).optional().describe(description),
]);

const INPUTS = {
  Scenario: scenarioSchema.omit({ $schema: true }).describe("A scenario, with the keys that it has in a file."),
  Defaults: defaultsSchema,
  Step: stepSchema.describe("One step of a script. Plain text is sent word for word."),
  Assertion: assertionEntry.describe("One item of a scenario's `assertions`."),
  Expectation: expectEntry.describe("One item of a step's `expect`."),
  Persona: scenarioKeys.persona.unwrap(),
  Fixtures: scenarioKeys.fixtures.unwrap(),
  Mock: mockSchema.describe("What answers a tool's calls."),
  SharedMocks: configSchema.shape.mocks.unwrap(),
  Agent: z.union(agents.map(([, schema]) => schema)).describe("An agent, with the keys that it has in the config."),
  AgentKeys: z.strictObject({ ...commonKeys, ...layerKeys }).describe("The keys that every type of agent takes."),
  ...Object.fromEntries(agents),
  Models: z.strictObject(Object.fromEntries(models)),
  Model: modelConfig,
  Prices: configSchema.shape.prices.unwrap(),
};

const OUTPUTS = {
  RunResult: runResult.describe("The result of a run, as `tableread run --json` writes it."),
  Failure: failure.describe("A failed check, listed once however many of a scenario's trials failed it."),
  ScenarioResult: scenarioResult.describe("The result of one scenario, with its trials."),
  TrialResult: trialResult.describe("One conversation, and what its checks made of it."),
  TrialError: trialError.describe("Why a trial has no verdict."),
  Check: check.describe("One assertion's result in one trial."),
  Entry: entry.describe("One entry of a transcript."),
  CallerEntry: callerEntry,
  AgentEntry: agentEntry,
  ToolEntry: toolEntry,
  StateEntry: stateEntry,
  Usage: usage,
  Diagnostic: diagnostic.describe("One thing that is wrong with the input, or likely to be."),
};

/** The names of the parts that several keys share, where the first of those keys would be a poor one. */
const PART_NAMES: Record<string, string> = {
  transcript_contains: "PhrasePattern",
  tool_called: "CallPattern",
  rubric: "Criterion",
  sequence: "NestedMock",
  setup: "ServiceRequest",
  buttons: "Selector",
  tokens: "Shift",
  here: "Counts",
  agent: "Spending",
};

export function declarationsOfSchemas(): [string, string][] {
  const taken = new Set([...Object.keys(INPUTS), ...Object.keys(OUTPUTS)]);
  const nameFor = (key: string) => {
    const name = unusedName(PART_NAMES[key] ?? `${pascalCase(key)}Keys`, [...taken]);
    taken.add(name);
    return name.replace("-", "");
  };
  return [...printTypes(INPUTS, "input", nameFor), ...printTypes(OUTPUTS, "output", nameFor)];
}
