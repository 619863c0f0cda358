import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProgram } from "../../../cli/program.ts";
import { REPOSITORY } from "../../support/project.ts";

test("every file in cli/commands is a command of that name", () => {
  const files = readdirSync(join(REPOSITORY, "cli/commands")).filter((file) => file !== "index.ts");
  const commands = createProgram().commands.map((command) => `${command.name()}.ts`);
  expect(commands.sort()).toEqual(files.sort());
});

test("every command, argument and flag has help", () => {
  for (const command of createProgram().commands) {
    const parameters = [...command.registeredArguments, ...command.options];
    const helps = [command.description(), ...parameters.map(({ description }) => description)];
    expect(helps, command.name()).not.toContain("");
  }
});
