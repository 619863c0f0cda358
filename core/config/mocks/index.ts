import { EVERY_TOOL, type Mock, type MockStore } from "../../tools/mock.ts";
import { AUTO, mockSchema } from "../../tools/schema.ts";
import type { DeclaredAgent } from "../agents/index.ts";
import { type Compilation, resolvePart } from "../config.ts";
import { Variables } from "../secrets/variables.ts";
import type { Located } from "../yaml/located.ts";
import { suggest } from "../yaml/problems.ts";
import { MockResolver } from "./resolver.ts";
import { checkConfigMocks, toolsAwaitedBy } from "./rules.ts";

/** The mocks of one suite: each scenario's own, under the suite's overrides. */
export class SuiteMocks {
  readonly #overrides: Located;
  readonly #compilation: Compilation;
  readonly #played: MockResolver;
  /** For mocks that will not be played: it finds their faults, but reads no variable and adds nothing to the plan. */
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

  of(scenario: Located, agent: DeclaredAgent | undefined, isPlayed: boolean): Record<string, Mock> {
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

  /** Checks what the config says of mocks, once the scenarios have shown which agents are played. */
  check(agents: (DeclaredAgent | undefined)[]): void {
    const { config, problems, willRun } = this.#compilation;
    checkConfigMocks(this.#overrides, agents, this.#compilation);
    const use = this.#sharedNameForAll();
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
    const use = this.#sharedNameForAll();
    const covered = use === undefined ? [EVERY_TOOL, ...written.map(([tool]) => tool)] : this.#toolsSharing(use);
    const overrides = [
      ...(forAll.isSet ? covered : []).map((tool) => [tool, forAll] as const),
      ...this.#overrides.without(EVERY_TOOL).entries(),
    ];
    return new Map(overrides.filter(([tool]) => tool === EVERY_TOOL || !declared || declared.includes(tool)));
  }

  /** The name in `"*": { use: name }`, which covers only the tools that have a shared mock of that name. */
  #sharedNameForAll(): string | undefined {
    const forAll = this.#overrides.at(EVERY_TOOL);
    return forAll.at("use").isSet ? resolvePart(mockSchema, forAll, this.#compilation)?.use : undefined;
  }

  #toolsSharing(name: string): string[] {
    const shared = this.#compilation.config.at("mocks").entries();
    return shared.map(([tool]) => tool).filter((tool) => this.#played.namesFor(tool, name).length > 0);
  }
}
