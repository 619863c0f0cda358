import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { builtPackage, cleanEnv } from "./cli.ts";

const launcher = () => join(builtPackage(), "bin/tableread.js");

/** Runs the CLI with `input` piped to it. */
export async function pipeToCli(args: string[], input: string, { cwd, env = {} }) {
  const child = spawn(process.execPath, [launcher(), ...args], { cwd, env: cleanEnv(env) });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) child[stream].on("data", (text) => (output[stream] += text));
  child.stdin.end(input);
  return { code: (await once(child, "close"))[0], ...output };
}

/** Runs a command on a pseudo-terminal from util-linux, and types each answer once its prompt has appeared. */
export async function typeAtCli(command: string, dialogue: [prompt: string, keys: string][], { cwd }) {
  const env = cleanEnv({ LAUNCHER: launcher(), NO_COLOR: "1" });
  const child = spawn("script", ["-qec", `node "$LAUNCHER" ${command}`, "/dev/null"], { cwd, env });
  onTestFinished(() => void child.kill());
  const left = [...dialogue];
  let [screen, read] = ["", 0];
  child.stdout.on("data", (text) => {
    screen += text;
    if (!left[0] || !screen.includes(left[0][0], read)) return;
    read = screen.length;
    child.stdin.write(left.shift()[1]);
  });
  const [code] = await once(child, "close");
  return { code, screen };
}
