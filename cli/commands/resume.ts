import { resumeRun } from "../../client/resume.ts";
import { connectionOf } from "../flags.ts";
import { playAndReport, type RunFlags } from "./run.ts";

export function resume(id: string | undefined, flags: RunFlags): Promise<number> {
  return playAndReport(
    flags,
    () => ({ ...connectionOf(flags), revision: flags.revision }),
    (options, listener) => resumeRun(options, id, listener),
  );
}
