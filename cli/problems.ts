import { ClientError } from "../client/client-error.ts";
import { type Diagnostic, InvalidInput } from "../core/types/diagnostic.ts";
import type { Viewpoint } from "../report/rerun.ts";
import { renderDiagnostics } from "../report/terminal/index.ts";
import { paintFor } from "./terminal.ts";

/** Says why a command could not do its work, and returns what it said. Only a bug gets a stack trace. */
export function explain(error: unknown, viewpoint: Viewpoint = {}): Diagnostic[] {
  const diagnostics = diagnosticsOf(error);
  process.stderr.write(renderDiagnostics(diagnostics, { ...viewpoint, paint: paintFor(process.stderr) }));
  return diagnostics;
}

function diagnosticsOf(error: unknown): Diagnostic[] {
  if (error instanceof InvalidInput) return error.diagnostics;
  if (error instanceof ClientError) return [{ message: error.message }];
  return [{ message: `Tableread failed unexpectedly.\n${error instanceof Error ? error.stack : error}` }];
}
