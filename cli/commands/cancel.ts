import { lines } from "../../report/terminal/columns.ts";
import { type CommandDefinition, EXIT_CODES } from "../command.ts";
import { CONNECTION_FLAGS, type ConnectionFlags, connectionOptions, RUN_ARGUMENT } from "../flags.ts";

export const cancel: CommandDefinition<ConnectionFlags> = {
  name: "cancel",
  description: "stop a run that is in progress",
  argument: RUN_ARGUMENT,
  flags: CONNECTION_FLAGS,
  async handler(flags, [id]) {
    const { cancelRun } = await import("../../client/runs/history.ts");
    const { run, wasOver } = await cancelRun(connectionOptions(flags), id);
    process.stdout.write(
      lines(wasOver ? `The run ${run.run_id} was already over.` : `Cancelled the run ${run.run_id}.`),
    );
    return EXIT_CODES.passed;
  },
};
