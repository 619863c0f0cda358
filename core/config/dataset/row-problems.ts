import type { Diagnostic } from "../../types/diagnostic.ts";
import type { Problems } from "../problems.ts";
import type { LoadedRow } from "./index.ts";

/**
 * Gathers the problems that come up while a dataset's rows are built. One that is about a template, and that only some
 * rows have, is reported on those rows. Any other is the scenario's own, and is reported once.
 */
export class RowProblems {
  readonly #problems: Problems;
  readonly #found = new Map<string, { diagnostic: Diagnostic; rows: LoadedRow[] }>();
  #rowCount = 0;

  constructor(problems: Problems) {
    this.#problems = problems;
  }

  collect(row: LoadedRow, build: () => void): void {
    this.#rowCount++;
    const withoutRow = (text: string) => text.replaceAll(`[${row.label}]`, "");
    for (const found of this.#problems.collect(build)) {
      const diagnostic = { ...found, message: withoutRow(found.message), hint: found.hint && withoutRow(found.hint) };
      const key = JSON.stringify(diagnostic);
      const known = this.#found.get(key) ?? { diagnostic, rows: [] };
      known.rows.push(row);
      this.#found.set(key, known);
    }
  }

  report(): void {
    const ofRows: Diagnostic[] = [];
    for (const { diagnostic, rows } of this.#found.values()) {
      const { source, message, hint, file, line } = diagnostic;
      if (rows.length === this.#rowCount || !source?.includes("{{")) this.#problems.add(diagnostic);
      else
        for (const row of rows)
          ofRows.push({
            file: row.file,
            line: row.line,
            message: `${message}, once this row fills in ${file}:${line}`,
            hint,
          });
    }
    this.#problems.addFirstOf(ofRows);
  }
}
