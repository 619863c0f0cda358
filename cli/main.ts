import { CommanderError } from "commander";
import { EXIT_CODES } from "./command.ts";
import { createProgram, parsedReportFlags } from "./program.ts";

// A reader such as `head` may close the pipe early. The run must still write its reports and set its exit code.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

const program = createProgram();
try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) {
    process.exitCode = EXIT_CODES.errored;
    (await import("./terminal.ts")).printError(error);
  } else if (error.exitCode !== 0) {
    // Commander has printed the usage error. An earlier run's passing report must not be left in place.
    process.exitCode = EXIT_CODES.errored;
    const { writeErrorReports } = await import("./report-files.ts");
    await writeErrorReports(parsedReportFlags(program), [{ message: error.message.replace(/^error: /, "") }]);
  }
}
