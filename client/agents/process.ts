import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import type { Environment } from "../types.ts";

export interface AgentProcess {
  pid: number | undefined;
  /** Aborts if the command ends other than with code 0. Its reason says how, as in "exited with code 1". */
  crashed: AbortSignal;
  /** Whether the command has ended, and so has everything it started that could still write to its output. */
  hasEnded(): boolean;
  /** The end of what it wrote to either stream, without control characters. */
  output(): string;
  stop(): Promise<void>;
}

const GRACE_SECONDS = 2;
const KEPT_CHARACTERS = 65_536;
const IS_WINDOWS = process.platform === "win32";

// A watcher in the agent's process group reads a pipe that only this process holds open. However this process ends,
// even by `kill -9`, the pipe closes and the watcher kills the group. While the watcher lives, the group's id cannot
// be reused.
const WATCHED_COMMAND = `
(trap '' TERM; read -r _ <&3; kill -s TERM 0; sleep ${GRACE_SECONDS}; kill -s KILL 0) >/dev/null 2>&1 &
exec /bin/sh -c "$1" 3<&-`;

/** Runs a shell command so that everything it starts can be stopped together. */
export function spawnAgent(command: string, cwd: string, env: Environment): AgentProcess {
  const child = IS_WINDOWS
    ? spawn(command, { cwd, env, shell: true })
    : spawn("/bin/sh", ["-c", WATCHED_COMMAND, "sh", command], {
        cwd,
        env,
        detached: true,
        // Input stays open, since some development servers quit when it ends.
        stdio: ["pipe", "pipe", "pipe", "pipe"],
      });

  const crash = new AbortController();
  child.on("error", (error) => crash.abort(`could not be run (${error.message})`));
  // A command such as `docker compose up -d` exits with 0, and leaves the agent running.
  child.on("exit", (code, signal) => {
    if (code !== 0) crash.abort(signal ? `was ended by ${signal}` : `exited with code ${code}`);
  });

  let output = "";
  const streams = [child.stdout, child.stderr].filter((stream) => stream !== null);
  for (const stream of streams) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      output = (output + text).slice(-KEPT_CHARACTERS);
    });
  }
  // The shell may exit before its children do. Its output closes only when the last of them has exited.
  const closed = Promise.allSettled(streams.map((stream) => finished(stream, { writable: false })));

  async function stop() {
    for (const signal of ["SIGTERM", "SIGKILL"] as const) {
      signalGroup(child, signal);
      await Promise.race([closed, sleep(GRACE_SECONDS * 1000, undefined, { ref: false })]);
    }
    for (const stream of child.stdio) stream?.destroy();
  }

  let stopping: Promise<void> | undefined;
  return {
    pid: child.pid,
    crashed: crash.signal,
    hasEnded: () => child.exitCode !== null && streams.every((stream) => stream.readableEnded),
    output: () => stripVTControlCharacters(output).replace(/[^\P{Cc}\n\t]/gu, ""),
    stop: () => (stopping ??= stop()),
  };
}

function signalGroup({ pid, exitCode }: ChildProcess, signal: NodeJS.Signals): void {
  if (pid === undefined) return;
  if (IS_WINDOWS) {
    if (exitCode === null) spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
    return;
  }
  try {
    process.kill(-pid, signal);
  } catch {
    // The group has already exited.
  }
}
