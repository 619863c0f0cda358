import {
  COLLECT_TRACES_PATH,
  collectRequest,
  OPEN_TRACE_PATH,
  openTraceRequest,
  TRACES_PATH,
} from "../../core/net/traces-protocol.ts";
import type { ClientServices } from "../services.ts";
import { ClientError } from "../types.ts";
import type { Receiver } from "./receiver.ts";

/** The ports on which this client receives a run's spans. Agents that share a process or a port share a receiver. */
export class TraceReceivers {
  readonly #byAgent = new Map<string, Receiver>();
  readonly #byPort = new Map<number, Receiver>();

  constructor(services: ClientServices) {
    services.add(OPEN_TRACE_PATH, openTraceRequest, async (request) => {
      this.#of(request.agent).inbox.open(request);
      return {};
    });
    services.add(COLLECT_TRACES_PATH, collectRequest, async (request, signal) => {
      const { inbox, origin } = this.#of(request.agent);
      return { traces: await inbox.collect(request, signal), endpoint: origin + TRACES_PATH };
    });
  }

  /** Listens for these agents' spans, on any free port unless one is given, and returns the origin to export to. */
  async listen(agents: string[], port = 0): Promise<string> {
    const { startReceiver } = await import("./receiver.ts");
    const receiver =
      this.#byPort.get(port) ??
      (await startReceiver(port).catch((error: NodeJS.ErrnoException) => {
        const cause = error.code === "EADDRINUSE" ? "another program is using it" : error.message;
        throw new ClientError(
          `The spans of the agent "${agents[0]}" cannot be received on port ${port}: ${cause}. ` +
            "Free the port, or set the agent's `traces_port` to another and have it export there.",
        );
      }));
    if (port !== 0) this.#byPort.set(port, receiver);
    for (const agent of agents) this.#byAgent.set(agent, receiver);
    return receiver.origin;
  }

  has(agent: string): boolean {
    return this.#byAgent.has(agent);
  }

  close(): void {
    for (const receiver of new Set(this.#byAgent.values())) receiver.close();
    this.#byAgent.clear();
    this.#byPort.clear();
  }

  #of(agent: string): Receiver {
    const receiver = this.#byAgent.get(agent);
    if (!receiver) throw new Error(`this client receives no spans for the agent "${agent}"`);
    return receiver;
  }
}
