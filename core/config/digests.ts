import { findAgentType } from "../agents/index.ts";
import { digest } from "../util/digest.ts";
import { asList, canonicalJson } from "../util/json.ts";
import { AGENT_LAYERS } from "./check-config.ts";
import type { CompiledSuite } from "./compile.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { Problems } from "./problems.ts";
import { Variables } from "./secrets/variables.ts";
import { Located } from "./yaml/located.ts";

export interface Digests {
  agent_digest: string;
  suite_digest: string;
}

interface DigestContext {
  config: string;
  /** The git tree's id, or whatever else identifies the agent's code. */
  revision: string | undefined;
}

type Environment = Record<string, string | undefined>;

const shortDigest = (value: unknown) => digest(canonicalJson(value)).slice(0, 32);

/**
 * Hashes the tested agents and the suite, so that `verify` can find the runs of exactly these. A client and a Worker
 * get the same digests from the same files. A caller that has the scenarios' `fingerprints` may pass them.
 */
export function digestsOf(
  compiled: CompiledSuite,
  { config, revision }: DigestContext,
  fingerprints?: string[],
): Digests {
  const { plan, version, startedAt, agentSources, variables } = compiled;
  const agents = playedAgents(compiled).map((name) => {
    const source = agentSources.get(name);
    if (!source) return name;
    return {
      name,
      settings: source.without("versions", "defaults").value,
      variables: settingVariablesIn(settingsOf(source), variables).set,
      prompt: source.at("prompt_file").isSet ? plan.agents[name]?.prompt : undefined,
      tools: source.at("tools_file").isSet ? plan.agents[name]?.tools : undefined,
    };
  });
  const scenarios = compiled.scenarios.flatMap((scenario, id) => {
    if (scenario.skip !== undefined) return [];
    const fingerprint = fingerprints?.[id] ?? fingerprintOf(scenario, plan, { config, version, startedAt });
    return [fingerprint, scenario.minPassRate, scenario.critical, ...asList(scenario.row?.minPassRate)].join();
  });
  return { agent_digest: shortDigest({ agents, revision }), suite_digest: shortDigest(scenarios.sort()) };
}

/**
 * Mixes the variables of the agents' `start` settings into the revision. Only the client reads `start`, so this is how
 * they reach the agent's digest.
 */
export function withStartVariables(
  revision: string | undefined,
  compiled: CompiledSuite,
  environment: Environment,
): string | undefined {
  const values = Object.assign(
    {},
    ...sourcesOf(compiled).map((source) => settingVariablesIn(startOf(source), environment).set),
  );
  // The key `chosen` is part of the hash.
  return Object.keys(values).length > 0 ? shortDigest({ revision, chosen: values }) : revision;
}

/** Lists the variables that belong in the agent's digest but have neither a value nor a default. */
export function unsetDigestVariables(compiled: CompiledSuite, environment: Environment): string[] {
  const parts = sourcesOf(compiled).flatMap((source) => [settingsOf(source), startOf(source)]);
  return [...new Set(parts.flatMap((part) => settingVariablesIn(part, environment).unset))];
}

function playedAgents({ scenarios }: CompiledSuite): string[] {
  return [...new Set(scenarios.flatMap(({ skip, agent }) => (skip === undefined ? agent : [])))].sort();
}

const sourcesOf = (compiled: CompiledSuite) =>
  playedAgents(compiled).flatMap((name) => compiled.agentSources.get(name) ?? []);

const startOf = (source: Located) => source.at("start").without("ready", "timeout_seconds");

/** Returns an agent's own settings, plus OPENAI_BASE_URL if its model reads that for lack of a `base_url`. */
function settingsOf(source: Located): Located {
  const settings = source.without(...AGENT_LAYERS, "start");
  if (!findAgentType(source.at("type").value)?.isPrompt || source.at("base_url").isSet) return settings;
  return settings.with("base_url", new Located(`\${OPENAI_BASE_URL:-}`, source.position));
}

/** Finds the variables in `part` that are not credentials. They may select a model, so they count even if redacted. */
function settingVariablesIn(part: Located, environment: Environment) {
  const [variables, problems] = [new Variables(environment), new Problems()];
  variables.expand(part, problems);
  const isSetting = (name: string) => !variables.credentials.has(name);
  const missing = problems.count > 0 ? problems.toError().diagnostics : [];
  return {
    set: Object.fromEntries(Object.entries(variables.used).filter(([name]) => isSetting(name))),
    unset: missing.flatMap(({ missing_variable }) => missing_variable ?? []).filter(isSetting),
  };
}
