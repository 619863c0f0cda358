import { ClientError } from "../client/types.ts";
import { type Diagnostic, InvalidInput } from "../core/types/diagnostic.ts";

/** What a page says of an error. One that the user cannot fix is a bug, and goes to `report` with its stack. */
export function diagnosticsOf(error: unknown, report: (error: unknown) => void): Diagnostic[] {
  if (error instanceof InvalidInput) return error.diagnostics;
  if (error instanceof ClientError) return [{ message: error.message }];
  report(error);
  return [{ message: "Tableread failed unexpectedly. The terminal that runs `tableread ui` has the cause." }];
}
