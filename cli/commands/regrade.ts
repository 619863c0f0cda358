import { regradeRun } from "../../client/regrade.ts";
import { connectionOf } from "../flags.ts";
import { budgetOf, playAndReport, type RunFlags } from "./run.ts";

export function regrade(id: string | undefined, flags: RunFlags): Promise<number> {
  return playAndReport(
    flags,
    () => ({ ...connectionOf(flags), ...budgetOf(flags) }),
    (options, listener) => regradeRun(options, id, listener),
  );
}
