import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { formats } from "../report/formats.ts";
import { printable, withoutLogCommands } from "../report/text.ts";
import type { CommandDefinition } from "./command.ts";
import { commands } from "./commands/index.ts";

/** Builds the CLI from the list of commands. Parsing with it throws a `CommanderError` instead of exiting. */
export function createProgram(): Command {
  const program = new Command("tableread")
    .description(manifest.description)
    .version(manifest.version, undefined, "print Tableread's version")
    .enablePositionalOptions()
    .showHelpAfterError("Add --help to see the arguments and flags.")
    .configureOutput({ outputError: (text, write) => write(withoutLogCommands(printable(text))) })
    .exitOverride();
  for (const definition of commands) addCommand(program, definition);
  return program;
}

function addCommand(program: Command, definition: CommandDefinition): void {
  const { name, description, argument, flags, writesReports } = definition;
  const command = program.command(name).description(description);
  if (argument) command.argument(argument.syntax, argument.help);
  for (const { syntax, help, repeatable } of flags) {
    if (repeatable) command.option(syntax, help, (value, earlier: string[] = []) => [...earlier, value]);
    else command.option(syntax, help);
  }
  if (writesReports) command.option("--diff", "show every answer that changed since the previous run");
  for (const format of writesReports ? formats : []) {
    command.option(`--${format.name} <file>`, `write the result to this file as ${format.title}`);
  }
  command.action(async () => {
    // Each handler declares the type of its own flags.
    process.exitCode = await definition.handler(command.opts() as never, command.args);
  });
}

/** The flags that `program` has parsed so far, if its command writes report files. */
export function parsedReportFlags(program: Command): Record<string, unknown> {
  const names = commands.filter(({ writesReports }) => writesReports).map(({ name }) => name);
  const reporting = program.commands.filter((command) => names.includes(command.name()));
  return Object.assign({}, ...reporting.map((command) => command.opts()));
}
