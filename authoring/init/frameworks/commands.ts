// The shell commands that start a project's server, and the ports that they name.
import { packageJson } from "./dependencies.ts";
import type { ProjectFolder } from "./project-folder.ts";

const PACKAGE_MANAGERS = { "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun" };
const PYTHON_RUNNERS = { "uv.lock": "uv run ", "poetry.lock": "poetry run " };

interface Script {
  /** The command that runs the script. */
  start: string;
  /** What package.json has for it. */
  text: string;
  port: number | undefined;
}

function byLockFile(folder: ProjectFolder, choices: Record<string, string>): string | undefined {
  return Object.entries(choices).find(([file]) => folder.has(file))?.[1];
}

/**
 * The `dev` or else the `start` script of package.json. With `runs`, it is the script that matches, whatever its name.
 * `flag` is passed to a script that lacks it.
 */
export function findScript(folder: ProjectFolder, runs?: RegExp, flag?: string): Script | undefined {
  const { scripts, packageManager } = folder.data("package.json", packageJson) ?? {};
  const manager = packageManager?.match(/^(npm|pnpm|yarn|bun)@/)?.[1] ?? byLockFile(folder, PACKAGE_MANAGERS) ?? "npm";
  for (const name of ["dev", "start", ...(runs ? Object.keys(scripts ?? {}) : [])]) {
    const text = scripts?.[name];
    if (typeof text !== "string" || runs?.test(text) === false) continue;
    const added = flag && !text.includes(flag) ? `${manager === "npm" ? " --" : ""} ${flag}` : "";
    return { start: `${manager} run ${shellWord(name)}${added}`, text, port: portIn(text) };
  }
  return undefined;
}

/** A command that runs in the project's Python environment. */
export function pythonCommand(folder: ProjectFolder, command: string): string {
  return (byLockFile(folder, PYTHON_RUNNERS) ?? "") + command;
}

/** The port in `--port 4000`, `-p 4000`, `PORT=4000` or `--port ${PORT:-4000}`. */
export function portIn(command = ""): number | undefined {
  return numberIn(command, /(?:^|\s)(?:--port|-p|PORT)[\s=]+(?:\$\{\w+:-)?(\d{2,5})\b/);
}

/** The port in code such as `listen(4000)`, `port: 4000` or `process.env.PORT ?? 4000`. */
export function portInSource(text = ""): number | undefined {
  return numberIn(text, /(?:\bport["']?[\])]?\s*(?:[:=,]|\?\?|\|\|)|\.listen\()\s*["']?(\d{4,5})\b/i);
}

function numberIn(text: string, pattern: RegExp): number | undefined {
  return Number(text.match(pattern)?.[1]) || undefined;
}

/** Quotes a name from the project, so that the shell takes it as one word. cmd.exe knows only double quotes. */
export function shellWord(word: string): string {
  if (/^[\w.:/-]+$/.test(word)) return word;
  return !/["$`\\%]/.test(word) ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`;
}
