import { digest } from "../util/digest.ts";
import { canonicalJson } from "../util/json.ts";
import type { CompiledSuite } from "./compile.ts";
import { AGENT_LAYERS } from "./config.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { Variables } from "./secrets/variables.ts";
import { Located } from "./yaml/located.ts";
import { Problems } from "./yaml/problems.ts";

export interface Digests {
  agent_digest: string;
  suite_digest: string;
}

interface Origin {
  config: string;
  /** The git tree, or whatever else names the agent's code. */
  revision: string | undefined;
}

type Environment = Record<string, string | undefined>;

const shortDigest = (value: unknown) => digest(canonicalJson(value)).slice(0, 32);

/** What was tested, and with what. A client and a Worker get the same from the same files. */
export function digestsOf(compiled: CompiledSuite, { config, revision }: Origin): Digests {
  const { plan, version, startedAt, agentSources, variables } = compiled;
  const played = compiled.scenarios.filter((scenario) => scenario.skip === undefined);
  const agents = playedAgents(compiled).map((name) => {
    const source = agentSources.get(name);
    if (!source) return name;
    return {
      name,
      settings: source.without("versions", "defaults").value,
      variables: choicesIn(settingsOf(source), variables).set,
      prompt: source.at("prompt_file").isSet ? plan.agents[name]?.prompt : undefined,
      tools: source.at("tools_file").isSet ? plan.agents[name]?.tools : undefined,
    };
  });
  const scenarios = played.map((scenario) =>
    [fingerprintOf(scenario, plan, { config, version, startedAt }), scenario.minPassRate, scenario.critical].join(),
  );
  return { agent_digest: shortDigest({ agents, revision }), suite_digest: shortDigest(scenarios.sort()) };
}

/** Only a client reads `start`, so the variables in it reach the agent's digest by way of the revision. */
export function withStartVariables(
  revision: string | undefined,
  compiled: CompiledSuite,
  environment: Environment,
): string | undefined {
  const chosen = Object.assign({}, ...sourcesOf(compiled).map((source) => choicesIn(startOf(source), environment).set));
  return Object.keys(chosen).length > 0 ? shortDigest({ revision, chosen }) : revision;
}

/** The variables that belong in the agent's digest, and have neither a value nor a default. */
export function unsetChoices(compiled: CompiledSuite, environment: Environment): string[] {
  const parts = sourcesOf(compiled).flatMap((source) => [settingsOf(source), startOf(source)]);
  return [...new Set(parts.flatMap((part) => choicesIn(part, environment).unset))];
}

function playedAgents({ scenarios }: CompiledSuite): string[] {
  return [...new Set(scenarios.flatMap(({ skip, agent }) => (skip === undefined ? agent : [])))].sort();
}

const sourcesOf = (compiled: CompiledSuite) =>
  playedAgents(compiled).flatMap((name) => compiled.agentSources.get(name) ?? []);

const startOf = (source: Located) => source.at("start").without("ready", "timeout_seconds");

/** With the variable that a model reads when it names no `base_url`. */
function settingsOf(source: Located): Located {
  const settings = source.without(...AGENT_LAYERS, "start");
  if (!source.at("model").isSet || source.at("base_url").isSet) return settings;
  return settings.with("base_url", new Located(`\${OPENAI_BASE_URL:-}`, source.position));
}

/** A variable that may choose the model is part of the agent, even if its value is masked. A credential is not. */
function choicesIn(part: Located, environment: Environment) {
  const [variables, problems] = [new Variables(environment), new Problems()];
  variables.expand(part, problems);
  const isChoice = (name: string) => !variables.credentials.has(name);
  const missing = problems.count > 0 ? problems.toError().diagnostics : [];
  return {
    set: Object.fromEntries(Object.entries(variables.used).filter(([name]) => isChoice(name))),
    unset: missing.flatMap(({ missing_variable }) => missing_variable ?? []).filter(isChoice),
  };
}
