import { type Drafted, saveScenarios } from "../../authoring/scenario-files.ts";
import type { Place, Selection } from "../../client/options.ts";
import { lines } from "../../report/columns.ts";
import { plural } from "../../report/text.ts";

/** Notes go to standard error, so that printed scenarios can be redirected to a file. */
export function deliver(place: Place & Selection, { yaml, names, notes }: Drafted, save: boolean, out?: string): void {
  process.stdout.write(
    save ? lines(`Saved ${plural(names.length, "scenario")} to ${saveScenarios(place, yaml, out)}`) : yaml,
  );
  if (notes.length > 0) process.stderr.write(lines(...notes.map((note) => `Note: ${note}`)));
}
