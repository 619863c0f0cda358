// An answer from `ready` does not prove that the command gave it: another job may have taken the port in the meantime.
import { setTimeout as sleep } from "node:timers/promises";
import type { StartConfig } from "../../core/agents/config.ts";
import { shownUrl } from "../../core/net/http.ts";
import { portOwner } from "./port-owner.ts";
import type { AgentProcess } from "./process.ts";
import { whyNotReady } from "./ready.ts";

const POLL_MS = 100;
/** How long after its start a command is given to find its port taken, if another process is seen to hold it. */
const BIND_MS = 10_000;
/** How long an agent that cannot be reached is given to come back, or its command to tell how it ended. */
const GONE_MS = 2000;
const PORT_TAKEN =
  /EADDRINUSE|already (in use|allocated)|only one usage of each socket address|\b(WinError|Errno) 10048\b/i;
const THIS_MACHINE = /^(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])$/;

/** An agent's running command, watched for signs that the agent is gone or that something else answers in its place. */
export class WatchedCommand {
  readonly process: AgentProcess;
  readonly #failure = new AbortController();
  readonly #ready: string;
  readonly #port: number;
  readonly #isLocal: boolean;
  readonly #bindDeadline: number;
  readonly #timer = setInterval(() => this.#checkOutput(), POLL_MS).unref();
  readonly #onCrash = () => this.#failure.abort(this.process.crashed.reason);
  #holdsPort = false;

  constructor(process: AgentProcess, { ready, timeout_seconds }: StartConfig) {
    const { hostname, port, protocol } = new URL(ready);
    this.process = process;
    this.#ready = ready;
    this.#port = Number(port || (/^(https|wss):/.test(protocol) ? 443 : 80));
    this.#isLocal = THIS_MACHINE.test(hostname);
    this.#bindDeadline = performance.now() + Math.min(BIND_MS, timeout_seconds * 1000);
    process.crashed.addEventListener("abort", this.#onCrash);
  }

  /** Aborts if the command fails before it is stopped. Its reason says how, as in "exited with code 1". */
  get failed(): AbortSignal {
    return this.#failure.signal;
  }

  /** Whether one of the command's own processes was seen to listen on the port of `ready`. */
  get holdsPort(): boolean {
    return this.#holdsPort;
  }

  /**
   * Called once `ready` has answered. If another process holds its port, waits for the command to find that out, since
   * a short run could be over first. It cannot simply be refused: Docker or a proxy may hold the port for the agent.
   */
  async waitUntilTrusted(signal: AbortSignal | undefined): Promise<void> {
    const { pid } = this.process;
    while (this.#isLocal && pid !== undefined && !this.failed.aborted) {
      const owner = await portOwner(this.#port, pid);
      this.#holdsPort = owner === "command";
      if (owner !== "other" || this.process.hasEnded() || performance.now() > this.#bindDeadline) break;
      await sleep(POLL_MS, undefined, { signal });
    }
    this.#checkOutput();
  }

  /**
   * Fails if nothing listens at `ready` any more. The exit code alone does not tell that an agent is gone: it may be 0,
   * a file watcher may outlive the agent, and `npm start` passes a crash on only after a while.
   */
  async checkAlive(): Promise<void> {
    const deadline = performance.now() + GONE_MS;
    while (!this.failed.aborted && (await whyNotReady(this.#ready, GONE_MS, this.failed))?.isUnreachable) {
      if (performance.now() > deadline) {
        const state = this.process.hasEnded() ? "exited with code 0" : "has not ended";
        this.#failure.abort(`${state}, but ${shownUrl(this.#ready)} no longer answers`);
      } else await sleep(POLL_MS);
    }
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer);
    this.#checkOutput();
    this.process.crashed.removeEventListener("abort", this.#onCrash);
    await this.process.stop();
  }

  /** A server that cannot listen may exit with 0, or be kept alive by a file watcher. Then only its output tells. */
  #checkOutput(): void {
    if (this.#holdsPort || this.failed.aborted) return;
    const complaints = this.process
      .output()
      .split("\n")
      .filter((line) => PORT_TAKEN.test(line));
    // A command that runs on may mean another of its ports, such as a debugger's.
    const namesPort = (line: string) => line.match(/\d+/g)?.includes(String(this.#port));
    if (complaints.some((line) => this.process.hasEnded() || namesPort(line)))
      this.#failure.abort("reported that its port is in use");
  }
}
