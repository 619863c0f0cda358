import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { formats } from "../report/formats.ts";
import { printable, withoutLogCommands } from "../report/text.ts";

export const RUN_ID = "a run's id, or its start (default: the latest run)";

export const program = new Command("tableread")
  .description(manifest.description)
  .version(manifest.version)
  .enablePositionalOptions()
  .showHelpAfterError("Add --help to see what it takes.")
  .configureOutput({ outputError: (text, write) => write(withoutLogCommands(printable(text))) })
  .exitOverride();

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function selectingCommand(name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .argument("[paths...]", "scenario files, folders or globs (default: the suite's)")
    .option("--config <file>", "the config file (default: the nearest tableread.yaml)")
    .option("--suite <name>", "the suite (default: the first)")
    .option("--agent <name>", "use this agent, whichever a scenario names")
    .option("--agent-version <name>", "use one of the agent's named versions")
    .option("--tag <tag>", "only scenarios with this tag; repeatable", repeated)
    .option("--name <name>", "only this scenario, even if it is skipped; repeatable", repeated);
}

/** A command that works on stored runs. `connectionOf` reads its flags. */
export function historyCommand(name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .option("--config <file>", "the config file (default: the nearest tableread.yaml)")
    .option("--project <name>", "the project that runs are stored under")
    .option("--api-url <url>", "use this Worker (default: TABLEREAD_API_URL, or else the embedded engine)");
}

export function withReportFlags(command: Command): Command {
  for (const { name, title } of formats) command.option(`--${name} <file>`, `write the result as ${title}`);
  return command;
}
