import { estimateRun } from "../core/run/estimate.ts";
import { gatePolicyOf } from "../core/run/gate-policy.ts";
import { startRequest } from "../core/run/request.ts";
import type { Estimate } from "../core/types/estimate.ts";
import type { RunOptions } from "./options.ts";
import { prepareSuite } from "./prepare.ts";
import { startBody } from "./run-suite.ts";

/** What `runSuite` would take with these options. It needs no key and starts nothing. */
export async function estimateSuite(options: RunOptions): Promise<Estimate> {
  const prepared = prepareSuite(options, true);
  const { scenarios, plan, gate } = prepared.compiled;
  const { failOnAny, live, topUpBudget } = gatePolicyOf(
    startRequest.parse(await startBody(prepared, options)),
    gate,
    scenarios.length,
  );
  return estimateRun(scenarios, plan, gate, { failOnAny, live, topsUp: topUpBudget > 0 });
}
