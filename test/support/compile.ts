import { compileSuite } from "../../core/config/compile.ts";
import type { FileContent } from "../../core/config/files.ts";
import { uploadedRepository } from "../../core/config/files.ts";
import type { SuiteRequest } from "../../core/config/selection.ts";
import { type Diagnostic, InvalidInput } from "../../core/types/diagnostic.ts";

type Files = Record<string, FileContent>;
type Options = Partial<SuiteRequest> & { env?: Record<string, string> };

export const STARTED_AT = "2027-01-05T08:00:00.000Z";
/** Two lines, so that what a test appends starts on line 3. */
export const CONFIG = "agents:\n  desk: { type: http, url: http://127.0.0.1:4310/chat }\n";

/** A valid scenario of three lines, and then `more`. */
export const scenario = (name: string, more = "") =>
  `scenario: ${name}\nscript: [Hello]\nassertions: [{ outcome_is: done }]\n${more}`;

/** Compiles `files`, laid over a valid config and a valid scenarios/a.yaml. */
export function compile(files: Files, { env = {}, ...request }: Options = {}) {
  const repository = uploadedRepository({ "tableread.yaml": CONFIG, "scenarios/a.yaml": scenario("a"), ...files });
  return compileSuite(
    { config: "tableread.yaml", ...request },
    { repository, environment: env, defaultEndpoint: {}, startedAt: STARTED_AT },
  );
}

export function showProblem({ file, line, column, message, hint }: Diagnostic): string {
  const place = [file, line, column].filter(Boolean).join(":");
  return [place, message, hint && `(${hint})`].filter(Boolean).join(" ");
}

/** What `load` refuses, each as `file:line:column message (hint)`. */
export function refusals(load: () => unknown): string[] {
  try {
    load();
    return [];
  } catch (error) {
    if (!(error instanceof InvalidInput)) throw error;
    return error.diagnostics.map(showProblem);
  }
}

export const problemsOf = (files: Files, options?: Options) => refusals(() => compile(files, options));
