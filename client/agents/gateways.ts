import { CLOSE_TURN_PATH, closeTurnRequest, OPEN_TURN_PATH, openTurnRequest } from "../../core/net/gateway-protocol.ts";
import type { EngineApi } from "../gateway/conversation.ts";
import type { ModelGateway } from "../gateway/index.ts";
import type { ClientServices } from "../services.ts";

/** The model gateways of a run's started agents. Agents that share a process share its gateway. */
export class Gateways {
  readonly #byAgent = new Map<string, ModelGateway>();
  /** Whether an agent may have been given recorded answers. */
  hasReplayed = false;

  constructor(services: ClientServices) {
    services.add(OPEN_TURN_PATH, openTurnRequest, (request, signal) => {
      this.hasReplayed ||= request.reuse?.answers !== undefined;
      return this.#turnsOf(request).open(request, signal);
    });
    services.add(CLOSE_TURN_PATH, closeTurnRequest, (request) => this.#turnsOf(request).close(request));
  }

  async create(agents: string[], engine: EngineApi): Promise<ModelGateway> {
    const gateway = new (await import("../gateway/index.ts")).ModelGateway(engine);
    for (const agent of agents) this.#byAgent.set(agent, gateway);
    return gateway;
  }

  close(): void {
    for (const gateway of new Set(this.#byAgent.values())) gateway.close();
    this.#byAgent.clear();
  }

  #turnsOf({ agent }: { agent: string }) {
    const gateway = this.#byAgent.get(agent);
    if (!gateway) throw new Error(`this client runs no gateway for the agent "${agent}"`);
    return gateway.turns;
  }
}
