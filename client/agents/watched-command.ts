// An answer from `ready` does not prove that the command gave it: another job may have taken the port in the meantime.
import { setTimeout as sleep } from "node:timers/promises";
import type { StartConfig } from "../../core/agents/config.ts";
import { portOwner } from "./port-owner.ts";
import type { AgentProcess } from "./process.ts";

const POLL_MS = 100;
/** How long after its start a command is given to find its port taken, if another process is seen to hold it. */
const BIND_MS = 10_000;
const PORT_TAKEN = /EADDRINUSE|already (in use|allocated)/i;
const THIS_MACHINE = /^(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])$/;

/** An agent's running command, watched for signs that something else answers in its place. */
export class WatchedCommand {
  readonly process: AgentProcess;
  readonly #failure = new AbortController();
  readonly #port: number;
  readonly #isLocal: boolean;
  readonly #bindDeadline: number;
  readonly #timer = setInterval(() => this.#checkOutput(), POLL_MS).unref();
  readonly #onCrash = () => this.#failure.abort(this.process.crashed.reason);
  #holdsPort = false;

  constructor(process: AgentProcess, { ready, timeout_seconds }: StartConfig) {
    const { hostname, port, protocol } = new URL(ready);
    this.process = process;
    this.#port = Number(port || (/^(https|wss):/.test(protocol) ? 443 : 80));
    this.#isLocal = THIS_MACHINE.test(hostname);
    this.#bindDeadline = performance.now() + Math.min(BIND_MS, timeout_seconds * 1000);
    process.crashed.addEventListener("abort", this.#onCrash);
  }

  /** Aborts if the command fails before it is stopped. Its reason says how, as in "exited with code 1". */
  get failed(): AbortSignal {
    return this.#failure.signal;
  }

  /**
   * Called once `ready` has answered. If another process holds its port, waits for the command to find that out, since
   * a short run could be over first. It cannot simply be refused: Docker or a proxy may hold the port for the agent.
   */
  async waitUntilTrusted(signal: AbortSignal | undefined): Promise<void> {
    const { pid } = this.process;
    while (this.#isLocal && pid !== undefined && !this.failed.aborted) {
      const owner = portOwner(this.#port, pid);
      this.#holdsPort = owner === "command";
      if (owner !== "other" || this.process.hasEnded() || performance.now() > this.#bindDeadline) break;
      await sleep(POLL_MS, undefined, { signal });
    }
    this.#checkOutput();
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
