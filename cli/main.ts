import { CommanderError } from "commander";
import { playingCommands } from "./definitions/playing.ts";
import "./definitions/history.ts";
import "./definitions/drafting.ts";
import "./definitions/starting.ts";
import "./definitions/improving.ts";
import { EXIT_CODES } from "./exit-codes.ts";
import { program } from "./program.ts";

// A reader such as `head` may leave early, which must not cost the run its reports or its exit code.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) {
    process.exitCode = EXIT_CODES.errored;
    (await import("./problems.ts")).explain(error);
  } else if (error.exitCode !== 0) {
    process.exitCode = EXIT_CODES.errored;
    const { replaceReports } = await import("./report-files.ts");
    await replaceReports(Object.assign({}, ...playingCommands.map((command) => command.opts())), [
      { message: error.message.replace(/^error: /, "") },
    ]);
  }
}
