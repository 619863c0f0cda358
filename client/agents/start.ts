import { statSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { StartConfig } from "../../core/agents/config.ts";
import { shownUrl, withDeadline } from "../../core/net/http.ts";
import { NetworkError } from "../../core/net/io.ts";
import { withLocalIo } from "../local-io.ts";
import type { Environment } from "../types.ts";
import { ClientError } from "../types.ts";
import { type AgentProcess, spawnAgent } from "./process.ts";
import { WatchedCommand } from "./watched-command.ts";

export interface StartOptions {
  /** The config's folder. */
  directory: string;
  env: Environment;
  /** Gives further variables for the command, from the environment and the folder that it is about to get. */
  moreEnv?(env: Environment, cwd: string): Promise<Environment>;
  signal?: AbortSignal;
  redact(text: string): string;
}

const POLL_MS = 25;
const PROBE_MS = 10_000;
const FIRST_PROBE_MS = 2000;
const SHOWN_LINES = 20;
const SHOWN_CHARACTERS = 4000;
/** Credentials that were given to Tableread, not to the code under test. */
const OWN_CREDENTIALS =
  /^(INPUT_.*|TABLEREAD_(API|TRACES)_TOKEN|TABLEREAD_SECRET_KEY|ACTIONS_RUNTIME_TOKEN|ACTIONS_ID_TOKEN_REQUEST_.*)$/;

/** An agent whose `ready` URL has answered. */
export interface StartedAgent {
  /** Aborts if its command fails before `stop`. Whatever answers after that is not the agent under test. */
  failed: AbortSignal;
  /** Stops the command. If it had failed by then, returns the error that says how. */
  stop(): Promise<ClientError | undefined>;
}

/** Runs an agent's `start` block and resolves once its `ready` URL answers. */
export async function startAgent(name: string, start: StartConfig, options: StartOptions): Promise<StartedAgent> {
  let command: WatchedCommand | undefined;
  // The output is whole only once the command has been stopped.
  const errorOf = (what: string) =>
    new ClientError(
      options.redact(`The agent "${name}" ${what}`) + outputTail(options.redact(command?.process.output() ?? "")),
    );
  try {
    if (start.command !== undefined)
      command = new WatchedCommand(await runCommand(start.command, start, options), start);
    await waitUntilReady(start, command, options.signal);
    await command?.waitUntilTrusted(options.signal);
    if (command?.failed.aborted) {
      const cause = `${shownUrl(start.ready)} answered, but its command ${command.failed.reason}.`;
      throw new ClientError(`${cause} If another job uses the same port, give each job a port of its own.`);
    }
  } catch (error) {
    await command?.stop();
    options.signal?.throwIfAborted();
    throw error instanceof ClientError ? errorOf(`did not start: ${error.message}`) : error;
  }
  const failed = command?.failed ?? new AbortController().signal;
  return {
    failed,
    async stop() {
      await command?.stop();
      if (!failed.aborted) return undefined;
      const doubt = `Another process may have answered at ${shownUrl(start.ready)}, so the run has no result.`;
      return errorOf(`did not keep running: its command ${failed.reason}. ${doubt}`);
    },
  };
}

async function runCommand(command: string, start: StartConfig, options: StartOptions): Promise<AgentProcess> {
  const cwd = resolve(options.directory, start.cwd ?? ".");
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw new ClientError(`its start.cwd, ${cwd}, is not a folder.`);
  }
  if ((await whyNotReady(start.ready, FIRST_PROBE_MS, options.signal)) === undefined) {
    throw new ClientError(
      `${shownUrl(start.ready)} answers already, so the run would test another process. ` +
        "Stop that process, use another port, or remove start.command to test what is running.",
    );
  }
  options.signal?.throwIfAborted();
  const inherited = Object.entries(options.env).filter(([variable]) => !OWN_CREDENTIALS.test(variable));
  const env = { ...Object.fromEntries(inherited), ...start.env };
  return spawnAgent(command, cwd, { ...env, ...(await options.moreEnv?.(env, cwd)) });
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
    lastProblem = problem;
    await sleep(POLL_MS);
  }
  if (command?.failed.aborted) throw new ClientError(`its command ${command.failed.reason} before ${url} answered.`);
  const ended = command?.process.hasEnded() ? " Its command had exited with code 0." : "";
  throw new ClientError(`${url} was not ready within ${start.timeout_seconds} s: ${lastProblem}.${ended}`);
}

/**
 * Requests the `ready` URL once, and says why the agent is not ready, or undefined if it is.
 * Any answer but a server error counts, so that `ready` can be an endpoint that takes only POST.
 */
async function whyNotReady(url: string, ms: number, cancel?: AbortSignal): Promise<string | undefined> {
  try {
    const status = await withLocalIo(
      (io) =>
        withDeadline(io, ms, async (signal) => {
          const request = { method: "GET", headers: { accept: "*/*" }, redirect: "manual", signal } as const;
          return (await io.transport.fetch(url.replace(/^ws/i, "http"), request)).status;
        }),
      cancel,
    );
    return status < 500 ? undefined : `status ${status}`;
  } catch (error) {
    return error instanceof NetworkError ? error.message : "no answer";
  }
}

function outputTail(output: string): string {
  const lines = output.trimEnd().slice(-SHOWN_CHARACTERS).split("\n").slice(-SHOWN_LINES);
  return output.trim() ? `\nIts last output:\n${lines.map((line) => `  | ${line}`).join("\n")}` : "";
}
