import { finished } from "node:stream/promises";
import { stripVTControlCharacters } from "node:util";
import type { Environment } from "../types.ts";
import { spawnTree } from "./process-tree.ts";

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

const KEPT_CHARACTERS = 65_536;

/** Runs an agent's shell command, and keeps its output and how it ended. */
export function spawnAgent(command: string, cwd: string, env: Environment): AgentProcess {
  const tree = spawnTree(command, cwd, env);
  const { child } = tree;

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
    await tree.stop(closed);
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
