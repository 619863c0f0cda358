import { validateProject } from "../../client/validate.ts";
import type { Viewpoint } from "../../report/rerun.ts";
import { oneLine, plural, withoutLogCommands } from "../../report/text.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { type SelectionFlags, selectionOf } from "../flags.ts";
import { explain } from "../problems.ts";
import { paintFor, viewpointOf } from "../terminal.ts";

export async function validate(paths: string[], flags: SelectionFlags): Promise<number> {
  const selection = selectionOf(paths, flags);
  let viewpoint: Viewpoint | undefined;
  try {
    viewpoint = viewpointOf(selection);
    const { scenarios, files, suites } = await validateProject(selection);
    const names = withoutLogCommands(oneLine(suites.join(", ")));
    const checked = `${plural(scenarios, "scenario")} in ${plural(files, "file")}`;
    const scope = suites.length > 0 ? ` (${suites.length === 1 ? "suite" : "suites"} ${names})` : "";
    process.stdout.write(`${paintFor(process.stdout)("green", "Valid:")} ${checked}${scope}\n`);
    return EXIT_CODES.passed;
  } catch (error) {
    explain(error, viewpoint);
    return EXIT_CODES.errored;
  }
}
