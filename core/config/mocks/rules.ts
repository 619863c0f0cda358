import { EVERY_TOOL } from "../../tools/mock.ts";
import { type DeclaredAgent, declareAgent, findAgent } from "../agents/index.ts";
import type { Compilation } from "../config.ts";
import { ProjectFiles } from "../files.ts";
import { holdsReference, Variables } from "../secrets/variables.ts";
import type { Located } from "../yaml/located.ts";
import { Problems, suggest } from "../yaml/problems.ts";

type NamedTool = [name: string, where: Located];

/** The tools that a mock waits for with `after`, at any depth. */
export function toolsAwaitedBy(mock: Located): NamedTool[] {
  const after = mock.at("after");
  const otherwise = mock.at("lookup", "otherwise");
  const inner = [...mock.at("sequence").items(), ...mock.at("cases").items(), ...(otherwise.isMap ? [otherwise] : [])];
  const own: NamedTool[] = typeof after.value === "string" ? [[after.value, after]] : [];
  return [...own, ...inner.flatMap(toolsAwaitedBy)];
}

/** Shared mocks and a suite's overrides serve every agent, so a tool is unknown only if none can have it. */
export function checkConfigMocks(overrides: Located, loaded: (DeclaredAgent | undefined)[], compilation: Compilation) {
  const shared = compilation.config.at("mocks").entries();
  const mocks = [...overrides.entries(), ...shared.flatMap(([, named]) => named.entries())];
  const unknown = [
    ...shared,
    ...overrides.entries().filter(([name]) => name !== EVERY_TOOL),
    ...mocks.flatMap(([, mock]) => toolsAwaitedBy(mock)),
  ].filter(([name]) => !holdsReference(name) && !loaded.some((agent) => agent?.tools?.some((t) => t.name === name)));
  const declared = unknown.length > 0 ? everyDeclaredTool(compilation) : undefined;
  for (const [name, where] of unknown) {
    if (declared && !declared.includes(name))
      compilation.problems.at(where, `no agent has a tool "${name}"`, suggest(name, declared));
  }
}

/** Undefined if some agent does not say. What is wrong with an agent that is not played is no fault of this run. */
function everyDeclaredTool(compilation: Compilation): string[] | undefined {
  const { config, files } = compilation;
  const problems = new Problems();
  const aside = {
    ...compilation,
    problems,
    files: new ProjectFiles(files.repository, problems),
    variables: new Variables({}),
    willRun: false,
  };
  const names = new Set<string>();
  for (const [name, agent] of config.at("agents").entries()) {
    for (const [version] of [[undefined], ...agent.at("versions").entries()]) {
      const source = findAgent(name, version, undefined, aside);
      const tools = source && declareAgent(name, source, aside).tools;
      if (!tools) return undefined;
      for (const tool of tools) names.add(tool.name);
    }
  }
  return [...names];
}
