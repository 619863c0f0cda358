import { ClientError } from "../../client/types.ts";
import { lines } from "../../report/terminal/columns.ts";
import { plural } from "../../report/text.ts";
import { type CommandDefinition, EXIT_CODES, flag } from "../command.ts";
import { CONNECTION_FLAGS, type ConnectionFlags, connectionOptions, RUN_ARGUMENT } from "../flags.ts";

export const deleteCommand: CommandDefinition<ConnectionFlags & { suite?: string }> = {
  name: "delete",
  description: "delete a run and its transcripts",
  argument: RUN_ARGUMENT,
  flags: [flag("--suite <name>", "delete every run of this suite instead"), ...CONNECTION_FLAGS],
  async handler(flags, [id]) {
    const { deleteRun, deleteSuiteRuns } = await import("../../client/runs/history.ts");
    if (flags.suite === undefined) {
      process.stdout.write(lines(`Deleted the run ${await deleteRun(connectionOptions(flags), id)}.`));
      return EXIT_CODES.passed;
    }
    if (id !== undefined) throw new ClientError("Give a run's id or --suite, not both.");
    const { deleted, left } = await deleteSuiteRuns(connectionOptions(flags), flags.suite);
    process.stdout.write(lines(`Deleted ${plural(deleted.length, "run")} of the suite "${flags.suite}".`));
    if (left.length > 0)
      throw new ClientError(
        `These runs are still in progress, so they were not deleted: ${left.join(", ")}. Cancel them first.`,
      );
    return EXIT_CODES.passed;
  },
};
