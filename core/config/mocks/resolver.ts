import { fieldOf, recordsOf } from "../../tools/choose.ts";
import type { Candidate, Condition, LiveTarget, Mock, MockStore } from "../../tools/mock.ts";
import { AUTO, type MockKeys, sharedMockSchema, weightSchema } from "../../tools/schema.ts";
import { digest } from "../../util/digest.ts";
import { asList, canonicalJson, isObject, type Json, tryParseJson } from "../../util/json.ts";
import { type Compilation, resolvePart } from "../config.ts";
import { holdsReference } from "../secrets/variables.ts";
import type { Located } from "../yaml/located.ts";
import { suggest } from "../yaml/problems.ts";

/** Whose mock is being resolved. */
interface Owner {
  tool: string;
  shared?: string;
}

/** Turns mocks as they are written into what a trial plays. A shared mock or a file is read once, on first use. */
export class MockResolver {
  readonly store: MockStore = { files: {}, live: {} };
  readonly #compilation: Compilation;
  readonly #shared = new Map<string, Candidate | undefined>();
  readonly #digests = new Map<string, string | undefined>();

  constructor(compilation: Compilation) {
    this.#compilation = compilation;
  }

  resolve(keys: MockKeys, where: Located, owner: Owner): Mock {
    const mock = this.#form(keys, where, owner);
    return keys.delay_ms ? { ...mock, delayMs: keys.delay_ms + (mock.delayMs ?? 0) } : mock;
  }

  /** The tool's shared mocks that `use: name` may answer with. */
  namesFor(tool: string, name: string): string[] {
    const all = this.#compilation.config.at("mocks", tool).entries();
    const isMeant = ([key, mock]: [string, Located]) =>
      name === AUTO ? weightSchema.safeParse(mock.at("weight").value).data !== 0 : key === name;
    return all.filter(isMeant).map(([key]) => key);
  }

  shared(tool: string, name: string): Candidate | undefined {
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

  #form(keys: MockKeys, where: Located, owner: Owner): Mock {
    const inner = (mock: MockKeys, ...path: (string | number)[]) => this.resolve(mock, where.at(...path), owner);
    const { sequence, cases, lookup } = keys;
    if (sequence) return { sequence: sequence.map((item, index) => inner(item, "sequence", index)) };
    if (cases) return { cases: cases.map((item, index) => ({ ...inner(item, "cases", index), ...conditionOf(item) })) };
    if (lookup) {
      const by = asList(lookup.by);
      const file = this.#file(lookup.file, where.at("lookup", "file"));
      if (file) this.#checkTable(file, by, where.at("lookup"));
      const otherwise = lookup.otherwise && inner(lookup.otherwise, "lookup", "otherwise");
      return file ? { lookup: { file, by, otherwise } } : {};
    }
    if (keys.use !== undefined) return this.#use(keys.use, where.at("use"), owner);
    if (keys.live) return { live: this.#live(keys.live, owner) };
    if (keys.returns_file !== undefined) return { file: this.#file(keys.returns_file, where.at("returns_file")) };
    return keys.error === undefined ? { returns: keys.returns } : { error: keys.error };
  }

  #use(name: string, where: Located, { tool, shared }: Owner): Mock {
    const { config, problems } = this.#compilation;
    if (shared !== undefined) {
      problems.at(where, "a shared mock cannot use another", "repeat its answer, or share it with a YAML anchor");
      return {};
    }
    const names = this.namesFor(tool, name);
    if (names.length === 0 && !this.#isUnknownYet(name)) {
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

  /** The key says nothing of the URL or headers, so a scenario stays the same when a key or a port changes. */
  #live(target: LiveTarget, { tool, shared = "" }: Owner): string {
    const { live } = this.store;
    let key = `${tool}/${shared}`;
    for (let n = 2; live[key] && canonicalJson(live[key]) !== canonicalJson(target); n++)
      key = `${tool}/${shared}/${n}`;
    live[key] = target;
    return key;
  }

  #file(name: string, namedAt: Located): string | undefined {
    const path = this.#isUnknownYet(name) ? undefined : this.#compilation.files.resolve(name, namedAt);
    if (path === undefined) return undefined;
    if (!this.#digests.has(path)) {
      const data = this.#read(path, namedAt);
      const key = data === undefined ? undefined : digest(JSON.stringify(data));
      if (key) this.store.files[key] = data ?? null;
      this.#digests.set(path, key);
    }
    return this.#digests.get(path);
  }

  #read(path: string, namedAt: Located): Json | undefined {
    const { files } = this.#compilation;
    if (/\.ya?ml$/i.test(path)) return files.json(path, namedAt);
    const text = files.text(path, namedAt);
    if (text === undefined || !/\.json$/i.test(path)) return text;
    // The YAML reader is slow on a large table, but it can say on which line a broken one goes wrong.
    const data = tryParseJson(text);
    if (data === undefined) return files.json(path, namedAt);
    return /\d{16}/.test(text) ? JSON.parse(text, keepDigits) : data;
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

  #isUnknownYet(text: string): boolean {
    const { willRun, config } = this.#compilation;
    return !willRun && holdsReference(text) && config.position.file.text.includes(text);
  }
}

/** A whole number that is too long to hold becomes text, as it does in YAML, since a rounded id names nothing. */
function keepDigits(_key: string, value: Json, { source = "" }: { source?: string } = {}): Json {
  return /^-?\d+$/.test(source) && !Number.isSafeInteger(value) ? source : value;
}

function conditionOf({ when, after }: Condition): Condition {
  return { ...(when && { when }), ...(after !== undefined && { after }) };
}
