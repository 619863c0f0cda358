import { type Scenario, scopeOf } from "../../play/plan.ts";
import type { Mock } from "../../tools/mock.ts";
import type { JsonObject } from "../../util/json.ts";
import { LIMITS, megabytes } from "../../util/limits.ts";
import { lookUp } from "../../util/templates.ts";
import type { DeclaredAgent } from "../agents/declare.ts";
import { type Compilation, compilationError } from "../compilation.ts";
import type { LoadedRow } from "../dataset/index.ts";
import { filledBytes, type Size, sizeOf } from "../expanded-size.ts";
import type { Located } from "../yaml/located.ts";

/** Enough to name a key such as `fixtures.tools.search`. */
const NAMED_DEPTH = 3;
const COUNT_ONCE = "put a large result in a `returns_file`, which counts only once, or split the suite";

const mean = (sizes: number[]) => sizes.reduce((sum, size) => sum + size, 0) / Math.max(sizes.length, 1);
const largest = (sizes: number[]) => sizes.reduce((most, size) => Math.max(most, size), 0);

/**
 * Keeps a suite within the limits on its expanded size. Every scenario is built and hashed with its own copy
 * of all that it shares with others. Passing a limit ends the compilation at once, since going on is what costs.
 */
export class SizeBudget {
  readonly #compilation: Compilation;
  readonly #templates = new Map<DeclaredAgent, Size>();
  #bytes = 0;

  constructor(compilation: Compilation) {
    this.#compilation = compilation;
  }

  /** Counts all the scenarios that a document stands for, before any is built. `source` includes its defaults. */
  addSource(source: Located): void {
    const matrix = source.at("matrix").entries();
    const copies = matrix.reduce((product, [, values]) => product * values.items().length, 1);
    // Such a matrix is refused by its number of combinations, and is never expanded.
    if (copies > LIMITS.scenariosPerRun) return;
    if (variantBytes(source, largest) > LIMITS.expandedBytes) this.#refuseScenario(source);
    this.#bytes += copies * variantBytes(source, mean);
    if (this.#bytes > LIMITS.expandedSuiteBytes)
      this.#refuseLargestPart(source, copies > 1 ? `each of this matrix's ${copies} combinations` : undefined);
  }

  /** Counts the rows of a dataset for one combination of a matrix, before any is built. */
  addRows(source: Located, rows: LoadedRow[]): void {
    const shared = sizeOf(source.value);
    const variables = source.at("fixtures", "variables").value ?? {};
    for (const { cells } of rows) {
      const filled = filledBytes(shared, (name) => bytesOf(cells.value, name) || bytesOf(variables, name));
      if (filled > LIMITS.expandedBytes) this.#refuseScenario(source);
      this.#bytes += filled + sizeOf(cells.value).bytes;
    }
    if (this.#bytes > LIMITS.expandedSuiteBytes)
      this.#refuseLargestPart(source, `each of this dataset's ${rows.length} rows`);
  }

  /** Counts what the config's shared mocks and overrides add to the mocks that are written in a scenario. */
  addMocks(mocks: Record<string, Mock>, source: Located): void {
    const written = source.at("fixtures", "tools");
    this.#bytes += Math.max(0, sizeOf(mocks).bytes - sizeOf(written.value ?? {}).bytes);
    if (this.#bytes > LIMITS.expandedSuiteBytes) this.#refuseSuite(written, "the shared mocks that it uses");
  }

  /** Checks what a scenario's variables make of the agent's prompt and requests. Those are filled a trial at a time. */
  checkTemplates(scenario: Scenario, agent: DeclaredAgent): void {
    const requests = ["request", "setup", "teardown"].map((key) => agent.source.at(key).value);
    const size = this.#templates.get(agent) ?? sizeOf([agent.prompt, requests]);
    this.#templates.set(agent, size);
    if (size.placeholders.size === 0) return;
    const values = { ...scopeOf(scenario).values, variables: scenario.variables };
    if (filledBytes(size, (name) => bytesOf(values, name)) <= LIMITS.expandedBytes) return;
    const limit = megabytes(LIMITS.expandedBytes);
    const message = `the prompt and requests of "${agent.name}" are larger than the limit of ${limit} once each {{name}} is filled in for "${scenario.name}"`;
    this.#refuse(agent.source, message, "repeat a large variable less often, or shorten it");
  }

  #refuseScenario(source: Located): never {
    const limit = megabytes(LIMITS.expandedBytes);
    const message = `this scenario is larger than the limit of ${limit} once each {{name}} in it is filled in`;
    this.#refuse(source.at("scenario"), message, "repeat a large variable less often, or shorten it");
  }

  #refuseLargestPart(source: Located, owners: string | undefined): never {
    const path = largestPart(source.without("matrix"));
    this.#refuseSuite(source.at(...path), path.length > 0 ? `"${path.join(".")}"` : "the defaults", owners);
  }

  #refuseSuite(where: Located, part: string, owners = "each scenario"): never {
    const limit = megabytes(LIMITS.expandedSuiteBytes);
    const message = `the scenarios together are larger than the limit of ${limit}: ${owners} has its own copy of ${part}`;
    this.#refuse(where, message, COUNT_ONCE);
  }

  #refuse(where: Located, message: string, hint: string): never {
    this.#compilation.problems.at(where, message, hint);
    throw compilationError(this.#compilation);
  }
}

function bytesOf(values: unknown, name: string): number {
  const value = lookUp({ values: values as JsonObject }, name);
  return value === undefined ? 0 : sizeOf(value).bytes;
}

/** The size of one of a source's scenarios. `pick` reduces the sizes of a matrix's values for one name to one size. */
function variantBytes(source: Located, pick: (sizes: number[]) => number): number {
  const matrix = source.at("matrix");
  const variables = source.at("fixtures", "variables").value ?? {};
  const inMatrix = (name: string) =>
    matrix
      .entries()
      .filter(([key]) => `${name}.`.startsWith(`${key}.`))
      .map(([key, values]) => pick(values.items().map(({ value }) => bytesOf({ [key]: value }, name))))[0];
  const shared = sizeOf((matrix.isSet ? source.without("matrix") : source).value);
  const filled = filledBytes(shared, (name) => inMatrix(name) ?? bytesOf(variables, name));
  return matrix.entries().reduce((sum, [name]) => sum + (inMatrix(name) ?? 0), filled);
}

/** The path of the key that makes up most of a map, if one does. */
function largestPart(data: Located, depth = NAMED_DEPTH): string[] {
  const half = sizeOf(data.value).bytes / 2;
  const part = depth > 0 ? data.entries().find(([, item]) => sizeOf(item.value).bytes > half) : undefined;
  return part ? [part[0], ...largestPart(part[1], depth - 1)] : [];
}
