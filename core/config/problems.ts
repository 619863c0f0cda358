import { type Diagnostic, InvalidInput } from "../types/diagnostic.ts";
import { nearest } from "../util/text.ts";
import type { Located } from "./yaml/located.ts";

const MAX_PROBLEMS = 200;
const MAX_WARNINGS = 50;
const MAX_ALIKE = 10;
const MAX_LISTED_NAMES = 16;

const byLine = (a: Diagnostic, b: Diagnostic) =>
  (a.file ?? "").localeCompare(b.file ?? "") || (a.line ?? 0) - (b.line ?? 0);

/** Cuts a list to `max`. The last one kept says how many are left out. */
function firstOf(diagnostics: Diagnostic[], max: number): Diagnostic[] {
  const more = diagnostics.length - max;
  return diagnostics
    .slice(0, max)
    .map((diagnostic, index) =>
      more > 0 && index === max - 1
        ? { ...diagnostic, message: `${diagnostic.message} (and ${more} more not shown)` }
        : diagnostic,
    );
}

/** Collects the mistakes in a config and its scenarios, so that all of them are reported at once. */
export class Problems {
  #found = new Map<string, Diagnostic>();

  /** Adds a problem unless it is a duplicate. A mistake in a shared default is found once for every scenario. */
  add(diagnostic: Diagnostic): void {
    const key = [diagnostic.file, diagnostic.line, diagnostic.column, diagnostic.message].join("\n");
    if (!this.#found.has(key)) this.#found.set(key, diagnostic);
  }

  /** Adds a problem at the line of `where`. */
  at(where: Located | undefined, message: string, hint?: string): void {
    this.add({ ...where?.span, message, ...(hint && { hint }) });
  }

  /** Adds the first few of one file's problems, and says how many are left out. A dataset can have one in every row. */
  addFirstOf(diagnostics: Diagnostic[]): void {
    for (const diagnostic of firstOf(diagnostics, MAX_ALIKE)) this.add(diagnostic);
  }

  /** Returns the problems that `work` reports, in place of adding them. */
  collect(work: () => void): Diagnostic[] {
    const earlier = this.#found;
    this.#found = new Map();
    try {
      work();
      return [...this.#found.values()];
    } finally {
      this.#found = earlier;
    }
  }

  get count(): number {
    return this.#found.size;
  }

  /** Lists them by file and line. */
  sorted(): Diagnostic[] {
    return [...this.#found.values()].sort(byLine);
  }

  /** Lists them as warnings, or the first of them if there are many. */
  toWarnings(): Diagnostic[] {
    const all = this.sorted().sort((a, b) => byLine(a, b) || (a.column ?? 0) - (b.column ?? 0));
    return firstOf(all, MAX_WARNINGS);
  }

  toError(): InvalidInput {
    const all = this.sorted();
    const more = all.length - MAX_PROBLEMS;
    return new InvalidInput(more > 0 ? [...all.slice(0, MAX_PROBLEMS), { message: `and ${more} more problems` }] : all);
  }

  throwIfAny(): void {
    if (this.count > 0) throw this.toError();
  }
}

/** Returns a hint for a name that is not in `known`: the closest one, or else a list of them. */
export function suggest(name: string, known: string[]): string | undefined {
  const match = nearest(name, known);
  if (match) return `did you mean "${match}"?`;
  if (known.length === 0) return undefined;
  return `choose from: ${known.slice(0, MAX_LISTED_NAMES).join(", ")}${known.length > MAX_LISTED_NAMES ? ", …" : ""}`;
}
