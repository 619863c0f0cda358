import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, renameSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import spawn from "cross-spawn";
import { IS_WINDOWS } from "./platform.ts";
import { makeProject, REPOSITORY, scratch } from "./project.ts";

interface Options {
  cwd?: string;
  env?: Record<string, string | undefined>;
}

/** The package as it is installed, built from today's source when a test first asks for it. */
export function builtPackage(): string {
  const built = join(scratch(), "package");
  if (existsSync(built)) return built;
  const draft = makeProject();
  const build = spawnSync(process.execPath, [join(REPOSITORY, "scripts/build.ts"), join(draft, "dist")]);
  if (build.status !== 0) throw new Error(`The build failed:\n${build.stderr}`);
  for (const path of ["package.json", "bin"]) cpSync(join(REPOSITORY, path), join(draft, path), { recursive: true });
  try {
    renameSync(draft, built);
  } catch (error) {
    // Test files run in parallel, and another may have finished the same build first.
    if (!existsSync(built)) throw error;
  }
  return built;
}

/** The path of a fresh `cli.js`, `action.js` or `action-post.js`. */
export function builtFile(name: string): string {
  const path = join(builtPackage(), "dist", name);
  if (!existsSync(path)) throw new Error(`The build made no ${name}`);
  return path;
}

/** What programs on Windows need in order to find the shell, other programs and the network. */
const WINDOWS_VARIABLES = ["SystemRoot", "ComSpec", "PATHEXT", "ProgramFiles", "APPDATA", "LOCALAPPDATA"];

/** An environment with none of the developer's keys, and no sign of CI. */
export function cleanEnv(env: Options["env"] = {}) {
  const PATH = [dirname(process.execPath), process.env.PATH].join(delimiter);
  if (!IS_WINDOWS) return { PATH, HOME: scratch(), TMPDIR: scratch(), ...env };
  const system = Object.fromEntries(WINDOWS_VARIABLES.map((name) => [name, process.env[name]]));
  return { ...system, PATH, HOME: scratch(), USERPROFILE: scratch(), TEMP: scratch(), TMP: scratch(), ...env };
}

/** Starts any program in a clean environment. `output` grows as it writes. */
export function spawnProgram(command: string, args: string[], { cwd = makeProject(), env }: Options = {}) {
  const child = spawn(command, args, { cwd, env: cleanEnv(env), stdio: ["ignore", "pipe", "pipe"] });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      output[stream] += text;
    });
  }
  const finished = once(child, "close").then(([code, signal]) => ({ code, signal, ...output }));
  return { child, output, finished };
}

export function spawnCli(args: string[], options?: Options) {
  return spawnProgram(process.execPath, [join(builtPackage(), "bin/tableread.js"), ...args], options);
}

/** Less than the minute or two for which a timer that was left running would keep the command alive. */
const EXIT_WITHIN_SECONDS = 45;

/** Runs the command to its end. Fails if it stays alive long after its last output. */
export async function runCli(args: string[], options?: Options) {
  const { child, finished } = spawnCli(args, options);
  // Unlike the other clocks, `uptime` is not changed by fake timers.
  let printedAt = process.uptime();
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", () => {
      printedAt = process.uptime();
    });
  }
  const result = await finished;
  const seconds = Math.round(process.uptime() - printedAt);
  if (seconds > EXIT_WITHIN_SECONDS) throw new Error(`tableread ${args[0]} exited ${seconds} s after its last output`);
  return result;
}
