import { type Drafted, saveScenarios } from "../../authoring/scenario-files.ts";
import type { Place, Selection } from "../../client/options.ts";
import { lines } from "../../report/columns.ts";
import { plural } from "../../report/text.ts";

/** Notes go to standard error, so that printed scenarios can be redirected to a file. */
export function deliver(place: Place & Selection, drafted: Drafted, save: boolean, out?: string): void {
  const { suite, yaml, names } = drafted;
  const saved = save ? saveScenarios({ ...place, suite }, yaml, out) : undefined;
  process.stdout.write(saved ? lines(`Saved ${plural(names.length, "scenario")} to ${saved.file}`) : yaml);
  const notes = [...drafted.notes, ...(saved?.notes ?? [])];
  if (notes.length > 0) process.stderr.write(lines(...notes.map((note) => `Note: ${note}`)));
}
