import { DEFAULT_FUNCTION_SECONDS } from "../../net/code-protocol.ts";
import { fieldOf, recordsOf } from "../../tools/evaluate.ts";
import type { LiveTarget, Mock, MockCondition, MockStore, SharedMock } from "../../tools/mock.ts";
import { AUTO, type MockKeys, sharedMockSchema, weightSchema } from "../../tools/schema.ts";
import { digest } from "../../util/digest.ts";
import { asList, canonicalJson, isObject, type Json, parseKeepingIds, tryParseJson } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { resolveFunction } from "../code-files.ts";
import { type Compilation, isUnresolved, resolvePart } from "../compilation.ts";
import { suggest } from "../problems.ts";
import type { Located } from "../yaml/located.ts";

/** The tool that a mock belongs to, and its name if it is a shared mock. */
interface MockOwner {
  tool: string;
  shared?: string;
}

/** Compiles mocks from their YAML form. Each shared mock and each file is read once, on first use. */
export class MockResolver {
  readonly store: MockStore = { files: {}, live: {} };
  readonly #compilation: Compilation;
  readonly #shared = new Map<string, SharedMock | undefined>();
  readonly #digests = new Map<string, string | undefined>();

  constructor(compilation: Compilation) {
    this.#compilation = compilation;
  }

  resolve(keys: MockKeys, where: Located, owner: MockOwner): Mock {
    if (keys.timeout_seconds !== undefined && keys.run === undefined)
      this.#compilation.problems.at(where.at("timeout_seconds"), '"timeout_seconds" has no effect without "run"');
    const mock = this.#resolveForm(keys, where, owner);
    return keys.delay_ms ? { ...mock, delayMs: keys.delay_ms + (mock.delayMs ?? 0) } : mock;
  }

  /** Lists the names of the tool's shared mocks that `use: name` can select. */
  namesFor(tool: string, name: string): string[] {
    const all = this.#compilation.config.at("mocks", tool).entries();
    const isMeant = ([key, mock]: [string, Located]) =>
      name === AUTO ? weightSchema.safeParse(mock.at("weight").value).data !== 0 : key === name;
    return all.filter(isMeant).map(([key]) => key);
  }

  /** Compiles one shared mock of the config. */
  shared(tool: string, name: string): SharedMock | undefined {
    const id = JSON.stringify([tool, name]);
    if (this.#shared.has(id)) return this.#shared.get(id);
    const where = this.#compilation.config.at("mocks", tool, name);
    const keys = resolvePart(sharedMockSchema, where, this.#compilation);
    const mock = keys && {
      ...this.resolve(keys, where, { tool, shared: name }),
      ...conditionOf(keys),
      shared: name,
      priority: keys.priority,
      weight: keys.weight,
    };
    this.#shared.set(id, mock);
    return mock;
  }

  #resolveForm(keys: MockKeys, where: Located, owner: MockOwner): Mock {
    const inner = (mock: MockKeys, ...path: (string | number)[]) => this.resolve(mock, where.at(...path), owner);
    const { sequence, cases, lookup } = keys;
    if (sequence) return { sequence: sequence.map((item, index) => inner(item, "sequence", index)) };
    if (cases) return { cases: cases.map((item, index) => ({ ...inner(item, "cases", index), ...conditionOf(item) })) };
    if (lookup) {
      const by = asList(lookup.by);
      const file = this.#storeFile(lookup.file, where.at("lookup", "file"));
      if (file) this.#checkTable(file, by, where.at("lookup"));
      const otherwise = lookup.otherwise && inner(lookup.otherwise, "lookup", "otherwise");
      return file ? { lookup: { file, by, otherwise } } : {};
    }
    if (keys.use !== undefined) return this.#resolveUse(keys.use, where.at("use"), owner);
    if (keys.live) return { live: this.#storeLive(keys.live, owner) };
    if (keys.run !== undefined) {
      const found = resolveFunction(keys.run, where.at("run"), this.#compilation);
      return { run: found && { function: found, timeoutSeconds: keys.timeout_seconds ?? DEFAULT_FUNCTION_SECONDS } };
    }
    if (keys.returns_file !== undefined) return { file: this.#storeFile(keys.returns_file, where.at("returns_file")) };
    return keys.error === undefined ? { returns: keys.returns } : { error: keys.error };
  }

  #resolveUse(name: string, where: Located, { tool, shared }: MockOwner): Mock {
    const { config, problems } = this.#compilation;
    if (shared !== undefined) {
      problems.at(where, "a shared mock cannot use another", "repeat its answer, or share it with a YAML anchor");
      return {};
    }
    const names = this.namesFor(tool, name);
    if (names.length === 0 && !isUnresolved(name, this.#compilation)) {
      const known = config.at("mocks", tool).entries();
      const hint = suggest(
        name,
        known.map(([key]) => key),
      );
      const what = name === AUTO ? "with a weight above 0" : `"${name}"`;
      problems.at(where, `the tool "${tool}" has no shared mock ${what}`, hint ?? 'add it under "mocks" in the config');
    }
    const found = names.flatMap((key) => this.shared(tool, key) ?? []);
    if (name === AUTO) return { auto: found.filter(({ weight }) => weight > 0) };
    if (!found[0]) return {};
    const { when: _when, after: _after, priority: _priority, weight: _weight, ...mock } = found[0];
    return mock;
  }

  /**
   * Stores a live target, and returns its key. The key leaves out the URL and headers, so that a scenario's fingerprint
   * does not change with a token or a port.
   */
  #storeLive(target: LiveTarget, { tool, shared = "" }: MockOwner): string {
    const { live } = this.store;
    let key = `${tool}/${shared}`;
    for (let n = 2; live[key] && canonicalJson(live[key]) !== canonicalJson(target); n++)
      key = `${tool}/${shared}/${n}`;
    live[key] = target;
    return key;
  }

  /** Stores a file's content, and returns its key. */
  #storeFile(name: string, namedAt: Located): string | undefined {
    const path = isUnresolved(name, this.#compilation) ? undefined : this.#compilation.files.resolve(name, namedAt);
    if (path === undefined) return undefined;
    if (!this.#digests.has(path)) {
      const data = this.#readFile(path, namedAt);
      const key = data === undefined ? undefined : digest(JSON.stringify(data));
      if (key) this.store.files[key] = data ?? null;
      this.#digests.set(path, key);
    }
    return this.#digests.get(path);
  }

  #readFile(path: string, namedAt: Located): Json | undefined {
    const { files, problems } = this.#compilation;
    if (/\.ya?ml$/i.test(path)) return files.json(path, namedAt);
    const text = files.text(path, namedAt);
    if (text === undefined || !/\.json$/i.test(path)) return text;
    // The YAML reader is slow on a large table, but it can say on which line a broken one goes wrong.
    const data = tryParseJson(text);
    if (data === undefined && text.length <= LIMITS.yamlFileBytes) return files.json(path, namedAt);
    if (data === undefined)
      return void problems.at(namedAt, `${path} is not valid JSON, or is nested more than ${LIMITS.jsonDepth} deep`);
    // A rounded id would match nothing.
    return /\d{16}/.test(text) ? parseKeepingIds(text) : data;
  }

  #checkTable(file: string, by: string[], where: Located): void {
    const { problems } = this.#compilation;
    const records = recordsOf(this.store.files[file] ?? null);
    if (!records.every(isObject)) {
      problems.at(where.at("file"), "a lookup table must be a list or a map of records");
      return;
    }
    const [first] = records;
    for (const name of by) {
      if (first && !records.some((record) => fieldOf(record, name) !== undefined))
        problems.at(
          where.at("by"),
          `no record of the table has the field "${name}"`,
          suggest(name, Object.keys(first)),
        );
    }
  }
}

function conditionOf({ when, after }: MockCondition): MockCondition {
  return { ...(when && { when }), ...(after !== undefined && { after }) };
}
