import { estimateSuite } from "../../client/estimate.ts";
import { renderEstimate } from "../../report/estimate.ts";
import type { Viewpoint } from "../../report/rerun.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { explain } from "../problems.ts";
import { replaceReports } from "../report-files.ts";
import { viewpointOf } from "../terminal.ts";
import { optionsOf, type RunFlags } from "./run.ts";

export async function dryRun(paths: string[], flags: RunFlags): Promise<number> {
  let viewpoint: Viewpoint | undefined;
  try {
    const options = optionsOf(paths, flags);
    viewpoint = viewpointOf(options);
    process.stdout.write(renderEstimate(await estimateSuite(options)));
    // An earlier run's green report must not pass for this one's.
    await replaceReports(flags, [{ message: "This was a dry run, so there is no result." }]);
    return EXIT_CODES.passed;
  } catch (error) {
    await replaceReports(flags, explain(error, viewpoint));
    return EXIT_CODES.errored;
  }
}
