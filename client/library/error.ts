import type { Diagnostic } from "../../core/types/diagnostic.ts";

/** Says why there is no result: the input is wrong, or the agent or the Worker could not be used. */
export class TablereadError extends Error {
  override name = "TablereadError";
  /** Each problem. For one in an object, `file` is its path, such as `scenarios[0].script[1]`, and `line` is 0. */
  readonly diagnostics: Diagnostic[];

  constructor(diagnostics: Diagnostic[]) {
    super(diagnostics.map(describe).join("\n"));
    this.diagnostics = diagnostics;
  }
}

function describe({ file, line, column, message, hint }: Diagnostic): string {
  const place = [file, line, column].filter(Boolean).join(":");
  return `${place && `${place}: `}${message}${hint ? `\n  hint: ${hint}` : ""}`;
}
