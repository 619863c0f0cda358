import { type VerifyResult, verifyAgent } from "../../client/verify.ts";
import { lines } from "../../report/columns.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { type ConnectionFlags, connectionOf, type SelectionFlags, selectionOf } from "../flags.ts";

export async function verify(flags: ConnectionFlags & SelectionFlags & { revision?: string }): Promise<number> {
  const result = await verifyAgent({ ...selectionOf([], flags), ...connectionOf(flags), revision: flags.revision });
  const subject = `Agent ${result.agent_digest}, ${result.revision ? `revision ${result.revision}` : "with no git tree or --revision to cover its code"}.`;
  process.stdout.write(lines(conclusionOf(result), ...result.reasons, subject));
  return result.verified ? EXIT_CODES.passed : EXIT_CODES.failed;
}

function conclusionOf({ verified, earlier, run_id, suite }: VerifyResult): string {
  if (earlier) return `Verified: this agent cleared the suite "${suite}" before, in the run ${run_id}.`;
  if (verified) return `Verified: the run ${run_id} cleared the floor in every scenario of the suite "${suite}".`;
  return run_id
    ? `Not verified: the run ${run_id} did not clear the suite "${suite}".`
    : `Not verified for the suite "${suite}".`;
}
