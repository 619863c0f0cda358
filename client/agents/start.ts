import { statSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { StartConfig } from "../../core/agents/config.ts";
import { shownUrl } from "../../core/net/http.ts";
import { Secrets } from "../../core/util/secrets.ts";
import type { Environment } from "../types.ts";
import { ClientError } from "../types.ts";
import { commandEnvironment, secretsWithinReach } from "./environment.ts";
import { spawnAgent } from "./process.ts";
import { whyNotReady } from "./ready.ts";
import { WatchedCommand } from "./watched-command.ts";

export interface StartOptions {
  /** The config's folder. */
  directory: string;
  env: Environment;
  /** Gives further variables for the command, from the environment and the folder that it is about to get. */
  moreEnv?(env: Environment, cwd: string): Promise<Environment>;
  /** Gives a sentence to add if the command fails once it has started. */
  hint?(): string;
  signal?: AbortSignal;
  redact(text: string): string;
}

const POLL_MS = 25;
const PROBE_MS = 10_000;
const FIRST_PROBE_MS = 2000;
const SHOWN_LINES = 20;
const SHOWN_CHARACTERS = 4000;

/** An agent whose `ready` URL has answered. */
export interface StartedAgent {
  /** Aborts if its command fails before `stop`. Whatever answers after that is not the agent under test. */
  failed: AbortSignal;
  /** Looks whether the agent is still there, so that `stop` can report one that is gone though its command did not fail. */
  checkAlive(): Promise<void>;
  /** Stops the command. If it had failed by then, returns the error that says how. */
  stop(): Promise<ClientError | undefined>;
}

/** Runs an agent's `start` block and resolves once its `ready` URL answers. */
export async function startAgent(name: string, start: StartConfig, options: StartOptions): Promise<StartedAgent> {
  const cwd = resolve(options.directory, start.cwd ?? ".");
  const env = commandEnvironment(options.env, start.env);
  let command: WatchedCommand | undefined;
  const errorOf = (what: string) => {
    // The output is whole only once the command has been stopped.
    const output = options.redact(command?.process.output() ?? "");
    const tail = output && outputTail(new Secrets(secretsWithinReach(env, cwd)).redact(output));
    return new ClientError(options.redact(`The agent "${name}" ${what}`) + tail);
  };
  try {
    if (start.command !== undefined) {
      await checkCanStart(start, cwd, options.signal);
      const wholeEnv = commandEnvironment({}, { ...env, ...(await options.moreEnv?.(env, cwd)) });
      command = new WatchedCommand(spawnAgent(start.command, cwd, wholeEnv), start);
    }
    await waitUntilReady(start, command, options.signal);
    await command?.waitUntilTrusted(options.signal);
    if (command?.failed.aborted) {
      const cause = `${shownUrl(start.ready)} answered, but its command ${command.failed.reason}.`;
      const advice = command.holdsPort ? "" : " If another job uses the same port, give each job a port of its own.";
      throw new ClientError(cause + advice);
    }
  } catch (error) {
    await command?.stop();
    options.signal?.throwIfAborted();
    throw error instanceof ClientError ? errorOf(`did not start: ${error.message}`) : error;
  }
  const failed = command?.failed ?? new AbortController().signal;
  return {
    failed,
    checkAlive: async () => command?.checkAlive(),
    async stop() {
      await command?.stop();
      if (!failed.aborted) return undefined;
      const doubt = command?.holdsPort ? "" : ` Another process may have answered at ${shownUrl(start.ready)}.`;
      return errorOf(`did not keep running: its command ${failed.reason}.${doubt}${options.hint?.() ?? ""}`);
    },
  };
}

async function checkCanStart(start: StartConfig, cwd: string, signal: AbortSignal | undefined): Promise<void> {
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw new ClientError(`its start.cwd, ${cwd}, is not a folder.`);
  }
  if ((await whyNotReady(start.ready, FIRST_PROBE_MS, signal)) === undefined) {
    throw new ClientError(
      `${shownUrl(start.ready)} answers already, so the run would test another process. ` +
        "Stop that process, use another port, or remove start.command to test what is running.",
    );
  }
  signal?.throwIfAborted();
}

async function waitUntilReady(
  start: StartConfig,
  command: WatchedCommand | undefined,
  signal?: AbortSignal,
): Promise<void> {
  const url = shownUrl(start.ready);
  const deadline = AbortSignal.timeout(Math.ceil(start.timeout_seconds * 1000));
  const givenUp = AbortSignal.any([deadline, signal, command?.failed].filter((each) => each !== undefined));
  let lastProblem = "no answer";
  while (!givenUp.aborted) {
    const problem = await whyNotReady(start.ready, PROBE_MS, givenUp);
    if (givenUp.aborted) break;
    if (problem === undefined) return;
    lastProblem = problem.cause;
    await sleep(POLL_MS);
  }
  if (command?.failed.aborted) throw new ClientError(`its command ${command.failed.reason} before ${url} answered.`);
  const ended = command?.process.hasEnded() ? " Its command had exited with code 0." : "";
  throw new ClientError(`${url} was not ready within ${start.timeout_seconds} s: ${lastProblem}.${ended}`);
}

/** The end of a command's output, to add to a message. */
export function outputTail(output: string): string {
  const lines = output.trimEnd().slice(-SHOWN_CHARACTERS).split("\n").slice(-SHOWN_LINES);
  return output.trim() ? `\nIts last output:\n${lines.map((line) => `  | ${line}`).join("\n")}` : "";
}
