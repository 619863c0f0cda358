import type { VerifyResult } from "../../client/runs/verify.ts";
import { lines } from "../../report/terminal/columns.ts";
import { type CommandDefinition, EXIT_CODES, flag } from "../command.ts";
import {
  CONNECTION_FLAGS,
  type ConnectionFlags,
  connectionOptions,
  type SelectionFlags,
  SUITE_FLAG,
  selectionOptions,
} from "../flags.ts";

export const verify: CommandDefinition<ConnectionFlags & SelectionFlags & { revision?: string }> = {
  name: "verify",
  description: "exit 0 only if exactly this agent has passed the suite, as a check before a deploy",
  flags: [
    SUITE_FLAG,
    flag("--agent <name>", "the --agent that the run was started with, if any"),
    flag("--agent-version <name>", "the --agent-version that the run was started with, if any"),
    flag("--revision <id>", "the --revision that the run was started with (default: the git tree)"),
    ...CONNECTION_FLAGS,
  ],
  async handler(flags) {
    const { verifyAgent } = await import("../../client/runs/verify.ts");
    const options = { ...selectionOptions([], flags), ...connectionOptions(flags), revision: flags.revision };
    const result = await verifyAgent(options);
    const revision = result.revision
      ? `revision ${result.revision}`
      : "with no git tree or --revision to cover its code";
    process.stdout.write(lines(headline(result), ...result.reasons, `Agent ${result.agent_digest}, ${revision}.`));
    return result.verified ? EXIT_CODES.passed : EXIT_CODES.failed;
  },
};

function headline({ verified, earlier, run_id, suite, has_dataset_rate }: VerifyResult): string {
  if (earlier) return `Verified: this agent passed the suite "${suite}" before, in the run ${run_id}.`;
  if (verified)
    return `Verified: in the run ${run_id}, every scenario of the suite "${suite}" reached its min_pass_rate${has_dataset_rate ? ", or its dataset reached its min_dataset_pass_rate" : ""}.`;
  return run_id
    ? `Not verified: the run ${run_id} did not pass the suite "${suite}".`
    : `Not verified for the suite "${suite}".`;
}
