// Runs a shell command so that all that it starts is stopped together, even if this process is killed outright.
// Packages that kill a tree do so only when they are called, which a killed process cannot do. So on each system a
// watcher holds a pipe to this process, and stops the tree when the pipe closes.
import { type ChildProcess, spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import type { Environment } from "../types.ts";

export interface ProcessTree {
  /** Has the command's output and its exit code. */
  child: ChildProcess;
  /** Stops the tree, and waits a short while for `ended`. */
  stop(ended: Promise<unknown>): Promise<void>;
}

const GRACE_SECONDS = 2;
/** `taskkill` can take seconds to start on a busy machine. */
const TASKKILL_SECONDS = 10;

const within = (seconds: number, ended: Promise<unknown>) =>
  Promise.race([ended, sleep(seconds * 1000, undefined, { ref: false })]);

/** The command's input stays open, since some development servers quit when it ends. */
export function spawnTree(command: string, cwd: string, env: Environment): ProcessTree {
  if (process.platform === "win32") return spawnOnWindows(command, cwd, env);
  return spawnProcessGroup(["/bin/sh", "-c", command], cwd, env);
}

/** As `spawnTree`, for a script of this Node's with an IPC channel. Windows ends it with this process by itself. */
export function spawnScript(args: string[], cwd: string, env: Environment): ProcessTree {
  if (process.platform !== "win32") return spawnProcessGroup([process.execPath, ...args], cwd, env, "ipc");
  const child = spawn(process.execPath, args, { cwd, env, windowsHide: true, stdio: ["pipe", "pipe", "pipe", "ipc"] });
  return {
    child,
    async stop(ended) {
      child.kill();
      await within(GRACE_SECONDS, ended);
    },
  };
}

// The watcher is in the command's process group. While it lives, the group's id cannot be reused.
const POSIX_WATCHER = `
(trap '' TERM; read -r _ <&3; kill -s TERM 0; sleep ${GRACE_SECONDS}; kill -s KILL 0) >/dev/null 2>&1 &
exec "$@" 3<&-`;

function spawnProcessGroup(argv: string[], cwd: string, env: Environment, ...channel: "ipc"[]): ProcessTree {
  const child = spawn("/bin/sh", ["-c", POSIX_WATCHER, "sh", ...argv], {
    cwd,
    env,
    detached: true,
    stdio: ["pipe", "pipe", "pipe", "pipe", ...channel],
  });
  return {
    child,
    async stop(ended) {
      for (const signal of ["SIGTERM", "SIGKILL"] as const) {
        signalGroup(child, signal);
        await within(GRACE_SECONDS, ended);
      }
    },
  };
}

function signalGroup({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (pid !== undefined) process.kill(-pid, signal);
  } catch {
    // The group has already exited.
  }
}

// `taskkill` finds a tree only while its root is alive, and Windows ends a Node's own children together with it. So the
// watcher is the shell's parent, and passes its output and exit code on. With pipes and `windowsHide` the shell gets a
// console of its own, which has no window and which the user's Ctrl-C does not reach.
const WINDOWS_WATCHER = String.raw`
const { spawn, spawnSync } = require("node:child_process");
const exitSoon = (code) => setTimeout(() => process.exit(code), 1000);
process.once("message", ({ command, cwd, env }) => {
  const shell = spawn(command, { cwd, env, shell: true, windowsHide: true });
  for (const name of ["stdout", "stderr"]) shell[name].pipe(process[name]).on("error", () => {});
  shell.on("exit", (code) => code !== 0 && exitSoon(code ?? 1));
  shell.on("close", (code) => process.exit(code ?? 1));
  process.on("disconnect", () => {
    const taskkill = process.env.SystemRoot + "\\System32\\taskkill.exe";
    if (shell.exitCode === null) spawnSync(taskkill, ["/pid", String(shell.pid), "/t", "/f"], { windowsHide: true });
    exitSoon(1);
  });
});`;

function spawnOnWindows(command: string, cwd: string, env: Environment): ProcessTree {
  const child = spawn(process.execPath, ["--input-type=commonjs", "--eval", WINDOWS_WATCHER], {
    // Options such as `--inspect` or `--import` are meant for the agent.
    env: { ...process.env, NODE_OPTIONS: undefined },
    detached: true,
    stdio: ["ignore", "pipe", "pipe", "ipc"],
  });
  child.send({ command, cwd, env });
  return {
    child,
    async stop(ended) {
      if (child.connected) child.disconnect();
      await within(TASKKILL_SECONDS, ended);
    },
  };
}
