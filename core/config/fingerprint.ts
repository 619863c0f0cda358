import { findAgentType } from "../agents/index.ts";
import type { PlacedAssertion } from "../grade/checks.ts";
import type { ModelConfig } from "../llm/config.ts";
import { configuredName, modelNeeds, type Plan, type Scenario } from "../play/plan.ts";
import { digest } from "../util/digest.ts";
import { canonicalJson, own } from "../util/json.ts";

export interface Subject {
  config: string;
  version: string | undefined;
  /** The run's start, which stands in a scenario wherever `now` was not fixed. */
  startedAt: string;
}

const assertionOf = ({ name, value }: PlacedAssertion) => [name, value];
/** Where a model is served, and with which key, does not change what it is. */
const modelOf = (model: ModelConfig | undefined) => model && [model.model, model.options];

/**
 * Equal for two scenarios whose trials are evidence about one another. The agent's own prompt and code are left out,
 * since they are what is being compared. Stored baselines hang on this: a key added later must be absent when unused.
 */
export function fingerprintOf(scenario: Scenario, plan: Plan, subject: Subject): string {
  const fingerprint = known.get(scenario) ?? compute(scenario, plan, subject);
  known.set(scenario, fingerprint);
  return fingerprint;
}

/** A compiled scenario belongs to one plan and one subject, and is asked about more than once. */
const known = new WeakMap<Scenario, string>();

function compute(scenario: Scenario, plan: Plan, { config, version, startedAt }: Subject): string {
  const { at, description, tags, skip, trials, minPassRate, critical, script, assertions, criteria, ...world } =
    scenario;
  const needs = modelNeeds(scenario);
  const { speech, transcription } = plan.models;
  const hasAudio = findAgentType(own(plan.agents, scenario.agent)?.config.type)?.call === "audio";
  const identity = {
    config,
    version,
    world: { ...world, agent: configuredName(world.agent) },
    script: script.map(({ at: _, expect, ...step }) => ({ ...step, expect: expect.map(assertionOf) })),
    assertions: assertions.map(assertionOf),
    criteria: criteria.map((question) => question.criterion),
    simulator: needs.simulator && modelOf(plan.models.simulator),
    judge: needs.judge && modelOf(plan.models.judge),
    ...(hasAudio && { audio: [modelOf(speech), speech?.voice, modelOf(transcription)] }),
  };
  return digest(canonicalJson(identity).replaceAll(startedAt, "")).slice(0, 32);
}
