import * as z from "zod";

export const span = z.object({
  file: z.string().describe("The file, relative to the repository's root and with forward slashes."),
  line: z.number().describe("The line, counted from 1."),
  column: z.number().describe("The column, counted from 1."),
  source: z.string().describe("The text of that line."),
});
export type Span = z.infer<typeof span>;

/** One thing wrong with the input. A fault in a flag or a request has no position. */
export const diagnostic = span.partial().extend({
  message: z.string(),
  hint: z.string().optional(),
  missing_variable: z.string().optional().describe("Set when the cause is this unset environment variable."),
});
export type Diagnostic = z.infer<typeof diagnostic>;

/** Thrown when files, flags or a request cannot be run. Nothing has been played. */
export class InvalidInput extends Error {
  override name = "InvalidInput";
  readonly diagnostics: Diagnostic[];

  constructor(diagnostics: Diagnostic[]) {
    super(diagnostics.map((item) => item.message).join("\n"));
    this.diagnostics = diagnostics;
  }
}

/** The body of every error response of the API. */
export const apiProblem = z.object({ error: z.string(), diagnostics: z.array(diagnostic).optional() });
