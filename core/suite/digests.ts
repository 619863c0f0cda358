import { digest } from "../digest.ts";
import { canonicalJson } from "../json.ts";
import type { Located } from "../language/located.ts";
import { Variables } from "../language/variables.ts";
import type { CompiledSuite } from "./compile.ts";
import { AGENT_LAYERS } from "./config.ts";
import { fingerprintOf } from "./fingerprint.ts";

export interface Digests {
  agent_digest: string;
  suite_digest: string;
}

interface Origin {
  config: string;
  /** The git tree, or whatever else names the agent's code. */
  revision: string | undefined;
}

const shortDigest = (value: unknown) => digest(canonicalJson(value)).slice(0, 32);

/** What was tested, and with what. A client and a Worker get the same from the same files. */
export function digestsOf(compiled: CompiledSuite, { config, revision }: Origin): Digests {
  const { plan, version, startedAt, agentSources, variables } = compiled;
  const played = compiled.scenarios.filter((scenario) => scenario.skip === undefined);
  const agents = [...new Set(played.map((scenario) => scenario.agent))].sort().map((name) => {
    const source = agentSources.get(name);
    if (!source) return name;
    return {
      name,
      settings: source.without("versions", "defaults").value,
      variables: openVariables(source, variables),
      prompt: source.at("prompt_file").isSet ? plan.agents[name]?.prompt : undefined,
      tools: source.at("tools_file").isSet ? plan.agents[name]?.tools : undefined,
    };
  });
  const scenarios = played.map((scenario) =>
    [fingerprintOf(scenario, plan, { config, version, startedAt }), scenario.minPassRate, scenario.critical].join(),
  );
  return { agent_digest: shortDigest({ agents, revision }), suite_digest: shortDigest(scenarios.sort()) };
}

/** A variable that chooses the model is part of the agent. A secret is not, nor is what only the client reads. */
function openVariables(source: Located, environment: Record<string, string>): Record<string, string> {
  const variables = new Variables(environment);
  variables.expand(source.without(...AGENT_LAYERS, "start"), undefined);
  return Object.fromEntries(Object.entries(variables.used).filter(([, value]) => !variables.secrets.has(value.trim())));
}
