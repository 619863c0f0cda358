import { type Diagnostic, InvalidInput } from "../../types/diagnostic.ts";
import { nearest } from "../../util/text.ts";
import type { Located } from "./located.ts";

const MOST_PROBLEMS = 200;
const MOST_CHOICES = 16;

/** Collects what is wrong, so that all of it is reported at once. */
export class Problems {
  readonly #found = new Map<string, Diagnostic>();

  /** A fault in a shared default is met once per scenario, and told once. */
  add(diagnostic: Diagnostic): void {
    const key = [diagnostic.file, diagnostic.line, diagnostic.column, diagnostic.message].join("\n");
    if (!this.#found.has(key)) this.#found.set(key, diagnostic);
  }

  at(where: Located | undefined, message: string, hint?: string): void {
    this.add({ ...where?.span, message, ...(hint && { hint }) });
  }

  get count(): number {
    return this.#found.size;
  }

  toError(): InvalidInput {
    const all = [...this.#found.values()].sort(
      (a, b) => (a.file ?? "").localeCompare(b.file ?? "") || (a.line ?? 0) - (b.line ?? 0),
    );
    const more = all.length - MOST_PROBLEMS;
    return new InvalidInput(
      more > 0 ? [...all.slice(0, MOST_PROBLEMS), { message: `and ${more} more problems` }] : all,
    );
  }

  throwIfAny(): void {
    if (this.count > 0) throw this.toError();
  }
}

/** A hint for a name that is not one of `known`. */
export function suggest(name: string, known: string[]): string | undefined {
  const match = nearest(name, known);
  if (match) return `did you mean "${match}"?`;
  if (known.length === 0) return undefined;
  return `choose from: ${known.slice(0, MOST_CHOICES).join(", ")}${known.length > MOST_CHOICES ? ", …" : ""}`;
}
