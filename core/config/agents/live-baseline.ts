import { baselineAgentKey } from "../../play/plan.ts";
import type { Compilation } from "../config.ts";
import { ProjectFiles, type Repository } from "../files.ts";
import type { SuiteRequest } from "../selection.ts";
import { Located } from "../yaml/located.ts";
import { Problems } from "../yaml/problems.ts";
import { type DeclaredAgent, declareAgent, findAgent } from "./index.ts";

export const GIT_PREFIX = "git:";

/** Beside the prompt and tools, what makes a commit's agent the one that it was. */
const BEHAVIOUR = ["model", "options", "api", "signals"];
/** Today's serve for the same model, since a key or an address may have been retired since. */
const CONNECTION = ["base_url", "api_key", "headers", "query", "private"];

/** The agents that `--baseline` plays beside those under test, each under its own key. */
export function baselineAgents(
  agents: DeclaredAgent[],
  request: SuiteRequest,
  earlierFiles: Repository | undefined,
  compilation: Compilation,
): DeclaredAgent[] {
  const { baseline } = request;
  if (baseline === undefined) return [];
  if (baseline === request.version) {
    const message = `the baseline "${baseline}" is the version under test, and would excuse every failure`;
    compilation.problems.at(undefined, message, "name another version, or none");
    return [];
  }
  return agents.flatMap((agent) => {
    const name = baselineAgentKey(agent.name);
    if (!baseline.startsWith(GIT_PREFIX)) {
      const source = findAgent(agent.name, baseline, undefined, compilation);
      return source ? { ...declareAgent(agent.name, source, compilation), name } : [];
    }
    const earlier = isService(agent) ? agent : earlierAgent(agent, request, earlierFiles, compilation);
    if (!earlier) return [];
    // A service would be played as it is today on both sides, which would excuse every regression.
    if (isService(earlier)) {
      const hint = "give it a version with the URL of the deployed agent, and name that as the baseline";
      compilation.problems.at(
        agent.source,
        `the baseline ${baseline} can only replace a prompt, its tools and its model, and the agent "${agent.name}" is a service`,
        hint,
      );
      return [];
    }
    const source = settingsAsThen(agent.source, earlier.source);
    return { ...agent, name, source, prompt: earlier.prompt, tools: earlier.tools };
  });
}

function isService({ source }: DeclaredAgent): boolean {
  return !source.at("model").isSet;
}

function settingsAsThen(today: Located, then: Located): Located {
  const keys = today.at("model").value === then.at("model").value ? BEHAVIOUR : [...BEHAVIOUR, ...CONNECTION];
  const taken = then.entries().filter(([key]) => keys.includes(key));
  return Located.map([...today.without(...keys).entries(), ...taken], today.position);
}

/** The agent as the config of that commit declares it. Its faults are told at today's config, where they can be seen. */
function earlierAgent(
  agent: DeclaredAgent,
  request: SuiteRequest,
  repository: Repository | undefined,
  today: Compilation,
) {
  const problems = new Problems();
  const files = repository && new ProjectFiles(repository, problems);
  // A pull request that first adds the config still has a prompt to compare with.
  const config = repository?.read(request.config) === undefined ? today.config : files?.single(request.config);
  const then = files && config && { ...today, config, files, problems };
  const source = then && findAgent(agent.name, request.version, undefined, then);
  const earlier = source && declareAgent(agent.name, source, then);
  if (earlier && problems.count === 0) return earlier;
  const cause = problems.toError().message || "the request has no `baseline_files`";
  return void today.problems.at(agent.source, `the baseline ${request.baseline} cannot be read: ${cause}`);
}
