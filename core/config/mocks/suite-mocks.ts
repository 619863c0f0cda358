import { EVERY_TOOL, type Mock, type MockStore } from "../../tools/mock.ts";
import { AUTO, mockSchema } from "../../tools/schema.ts";
import { type DeclaredAgent, declareAgent, findAgent } from "../agents/declare.ts";
import { type Compilation, resolvePart } from "../compilation.ts";
import { ProjectFiles } from "../files.ts";
import { Problems, suggest } from "../problems.ts";
import { holdsReference, Variables } from "../secrets/variables.ts";
import type { Located } from "../yaml/located.ts";
import { MockResolver } from "./resolver.ts";

/** One mock in a YAML file. */
export interface WrittenMock {
  tool: string;
  source: Located;
}

/** Compiles the mocks of a suite's scenarios, and applies the suite's `tools` overrides to them. */
export class SuiteMocks {
  readonly #overrides: Located;
  readonly #compilation: Compilation;
  readonly #played: MockResolver;
  /** Validates mocks that will not be played, without reading a variable or adding to the plan. */
  readonly #unplayed: MockResolver;

  constructor(suite: Located, compilation: Compilation) {
    this.#overrides = suite.at("tools");
    this.#compilation = compilation;
    this.#played = new MockResolver(compilation);
    this.#unplayed = new MockResolver({ ...compilation, variables: new Variables({}), willRun: false });
  }

  get store(): MockStore {
    return this.#played.store;
  }

  /** Returns a scenario's mocks by tool name. Those of a scenario that is not played are only validated. */
  forScenario(scenario: Located, agent: DeclaredAgent | undefined, isPlayed: boolean): Record<string, Mock> {
    const written = scenario.at("fixtures", "tools").entries();
    const declared = agent?.tools?.map((tool) => tool.name);
    const overrides = isPlayed ? this.#overridesFor(written, declared) : new Map<string, Located>();
    const mocks = new Map<string, Mock>();
    for (const [tool, where] of written) {
      const resolver = isPlayed && !overrides.has(tool) ? this.#played : this.#unplayed;
      const keys = mockSchema.safeParse(where.value).data;
      const mock = keys && resolver.resolve(keys, where, { tool });
      if (mock && isPlayed) mocks.set(tool, mock);
      for (const [name, at] of toolsAwaitedBy(where)) {
        if (declared && !declared.includes(name))
          this.#compilation.problems.at(
            at,
            `the agent "${agent?.name}" has no tool "${name}"`,
            suggest(name, declared),
          );
      }
    }
    for (const [tool, where] of overrides) {
      const keys = resolvePart(mockSchema, where, this.#compilation);
      if (keys) mocks.set(tool, this.#played.resolve(keys, where, { tool }));
    }
    return Object.fromEntries(mocks);
  }

  /** Lists the mocks that can answer in a scenario as they are written, with the nested and the shared ones. */
  sourcesFor(scenario: Located, agent: DeclaredAgent): WrittenMock[] {
    const written = scenario.at("fixtures", "tools").entries();
    const declared = agent.tools?.map((tool) => tool.name);
    return [...new Map([...written, ...this.#overridesFor(written, declared)])].flatMap(([tool, where]) => {
      const own = withInnerMocks(where);
      const shared = own
        .flatMap((mock) => mock.at("use").text ?? [])
        .flatMap((use) => this.#played.namesFor(tool, use))
        .flatMap((name) => withInnerMocks(this.#compilation.config.at("mocks", tool, name)));
      return [...own, ...shared].map((source) => ({ tool, source }));
    });
  }

  /** Validates the config's shared mocks and overrides. Call it after loading, when the played agents are known. */
  checkConfig(agents: (DeclaredAgent | undefined)[]): void {
    const { config, problems, willRun } = this.#compilation;
    checkToolNames(this.#overrides, agents, this.#compilation);
    const use = this.#wildcardUse();
    if (use !== undefined && this.#toolsSharing(use).length === 0) {
      const what = use === AUTO ? "with a weight above 0" : `"${use}"`;
      problems.at(this.#overrides.at(EVERY_TOOL, "use"), `no tool has a shared mock ${what}`);
    }
    for (const [tool, named] of willRun ? [] : config.at("mocks").entries()) {
      for (const [name] of named.entries()) this.#unplayed.shared(tool, name);
    }
  }

  #overridesFor(written: [string, Located][], declared: string[] | undefined): Map<string, Located> {
    const forAll = this.#overrides.at(EVERY_TOOL);
    const use = this.#wildcardUse();
    const covered = use === undefined ? [EVERY_TOOL, ...written.map(([tool]) => tool)] : this.#toolsSharing(use);
    const overrides = [
      ...(forAll.isSet ? covered : []).map((tool) => [tool, forAll] as const),
      ...this.#overrides.without(EVERY_TOOL).entries(),
    ];
    return new Map(overrides.filter(([tool]) => tool === EVERY_TOOL || !declared || declared.includes(tool)));
  }

  /**
   * Returns the name in `"*": { use: name }`. Such an override covers only the tools with a shared mock of that name.
   */
  #wildcardUse(): string | undefined {
    const forAll = this.#overrides.at(EVERY_TOOL);
    return forAll.at("use").isSet ? resolvePart(mockSchema, forAll, this.#compilation)?.use : undefined;
  }

  #toolsSharing(name: string): string[] {
    const shared = this.#compilation.config.at("mocks").entries();
    return shared.map(([tool]) => tool).filter((tool) => this.#played.namesFor(tool, name).length > 0);
  }
}

type NamedTool = [name: string, where: Located];

/** Lists the tools that a mock's `after` conditions name, at any depth. */
function toolsAwaitedBy(mock: Located): NamedTool[] {
  return withInnerMocks(mock)
    .map((each) => each.at("after"))
    .flatMap((after): NamedTool[] => (typeof after.value === "string" ? [[after.value, after]] : []));
}

/** Lists a mock and the mocks inside it, at any depth. */
function withInnerMocks(mock: Located): Located[] {
  const otherwise = mock.at("lookup", "otherwise");
  const inner = [...mock.at("sequence").items(), ...mock.at("cases").items(), ...(otherwise.isMap ? [otherwise] : [])];
  return [mock, ...inner.flatMap(withInnerMocks)];
}

/** Reports unknown tools in shared mocks and overrides. These serve all agents, so any agent may declare the tool. */
function checkToolNames(overrides: Located, loaded: (DeclaredAgent | undefined)[], compilation: Compilation) {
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

/**
 * Lists the tools of every agent and version, or returns undefined if one does not declare its tools. Mistakes in
 * agents that this run does not play are not reported.
 */
function everyDeclaredTool(compilation: Compilation): string[] | undefined {
  const { config, files } = compilation;
  const problems = new Problems();
  const isolated = {
    ...compilation,
    problems,
    files: new ProjectFiles(files.repository, problems),
    variables: new Variables({}),
    willRun: false,
  };
  const names = new Set<string>();
  for (const [name, agent] of config.at("agents").entries()) {
    for (const [version] of [[undefined], ...agent.at("versions").entries()]) {
      const source = findAgent(name, version, undefined, isolated);
      const tools = source && declareAgent(name, source, isolated).tools;
      if (!tools) return undefined;
      for (const tool of tools) names.add(tool.name);
    }
  }
  return [...names];
}
