export const EXIT_CODES = { passed: 0, failed: 1, errored: 2, interrupted: 130 } as const;

/** A flag or an argument, in commander's syntax: `--suite <name>`, `[paths...]`. */
export interface Parameter {
  syntax: string;
  help: string;
  /** The flag may be given several times, and the handler gets a list. */
  repeatable?: true;
}

/**
 * One command of the CLI. To add one, write a file in `commands/` and list it in `commands/index.ts`.
 *
 * Every command's file is loaded at each start, so its handler loads `client/`, `authoring/` and the renderers
 * with `import()`.
 */
export interface CommandDefinition<Flags = never> {
  name: string;
  description: string;
  argument?: Parameter;
  flags: Parameter[];
  /** Adds `--diff`, and a flag for each report format. After a usage error, those files say that there is no result. */
  writesReports?: true;
  /** Returns the exit code. An error that it throws is printed, and the exit code is 2. */
  handler(flags: Flags, args: string[]): Promise<number>;
}

export function flag(syntax: string, help: string): Parameter {
  return { syntax, help };
}

export function repeatableFlag(syntax: string, help: string): Parameter {
  return { syntax, help: `${help}; repeatable`, repeatable: true };
}
