import { findAgentType } from "../agents/index.ts";
import type { Target } from "../agents/scenario-requests.ts";
import { type StateCheck, state } from "../grade/assertions/state.ts";
import type { PlacedAssertion } from "../grade/checks.ts";
import type { ModelConfig } from "../llm/config.ts";
import {
  type AttachedFile,
  configuredName,
  examplePoolsOf,
  modelNeeds,
  type Plan,
  type Scenario,
} from "../play/plan.ts";
import { shortDigest } from "../util/digest.ts";
import { canonicalJson, own } from "../util/json.ts";
import { SECRET_NAME } from "./secrets/credentials.ts";

/** What a fingerprint depends on, apart from the scenario and the plan. */
export interface FingerprintContext {
  /** The config file's path. */
  config: string;
  version: string | undefined;
  /** The run's start. It appears wherever a scenario does not fix `now`, and is removed before hashing. */
  startedAt: string;
}

/** Which port of this machine a service has, and which key opens it, do not change how a trial goes. */
const requestOf = <T extends Target>({ url, headers = {}, ...request }: T) => {
  const parsed = URL.parse(url);
  const isLocal = parsed !== null && /^(localhost|127\.0\.0\.1|\[::1\])$/.test(parsed.hostname);
  return {
    ...request,
    url: isLocal ? url.replace(`${parsed.hostname}:${parsed.port}`, parsed.hostname) : url,
    headers: Object.entries(headers).map(([name, value]) =>
      SECRET_NAME.test(name) && !value.includes("{{") ? name : [name, value],
    ),
  };
};

function assertionOf({ name, value, alternatives }: PlacedAssertion): unknown {
  if (alternatives) return [name, alternatives.map((all) => all.map(assertionOf))];
  return [name, name === state.name ? requestOf(value as StateCheck) : value];
}

/** Git may check text out with either line end, which must not make it another scenario. */
const attachmentOf = ({ lf_digest, ...file }: AttachedFile) => ({ ...file, digest: lf_digest ?? file.digest });
/** A model's URL and key do not change how it behaves, so they are left out. */
const modelOf = (model: ModelConfig | undefined) => model && [model.model, model.options];

/**
 * Hashes everything about a scenario that can change how its trials go. Trials are compared only when their
 * fingerprints are equal. The agent's prompt and code are left out, since they are what is being compared.
 * Stored baselines are looked up by this hash, so a new key must be absent from scenarios that do not use it.
 */
export function fingerprintOf(
  scenario: Scenario,
  plan: Plan,
  { config, version, startedAt }: FingerprintContext,
): string {
  const { at, row, description, tags, skip, trials, minPassRate, critical, script, assertions, criteria, ...rest } =
    scenario;
  const needs = modelNeeds(scenario);
  const { speech, transcription } = plan.models;
  const agent = own(plan.agents, scenario.agent)?.config;
  const hasAudio = findAgentType(agent?.type, agent?.audio)?.callMedia === "audio";
  const pools = examplePoolsOf(scenario, plan).map(([, pool]) => pool.digest);
  const identity = {
    config,
    version,
    // Every key here is part of the hash, so none can be renamed.
    world: {
      ...rest,
      agent: configuredName(rest.agent),
      setup: rest.setup?.map(requestOf),
      teardown: rest.teardown?.map(requestOf),
      // A row is known by its cells, so it keeps its baseline if another row makes its name change.
      ...(row && { name: [row.dataset, row.copy ?? 1] }),
    },
    script: script.map(({ at: _, expect, ...step }) => ({
      ...step,
      attachments: step.attachments?.map(attachmentOf),
      expect: expect.map(assertionOf),
    })),
    assertions: assertions.map(assertionOf),
    criteria: criteria.map((question) => question.criterion),
    simulator: needs.simulator && modelOf(plan.models.simulator),
    judge: needs.judge && modelOf(plan.models.judge),
    ...(pools.length > 0 && { examples: [plan.models.judge?.examples, pools] }),
    ...(hasAudio && { audio: [modelOf(speech), speech?.voice, modelOf(transcription)] }),
  };
  return shortDigest(canonicalJson(identity).replaceAll(startedAt, ""));
}
