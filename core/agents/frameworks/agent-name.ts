import { Fault } from "../../types/fault.ts";

/** Returns `wanted` if the server has that agent, or with none wanted its only agent. Otherwise it throws. */
export function chooseAgent(wanted: string | undefined, names: string[], who: string): string {
  const name = wanted ?? (names.length === 1 ? names[0] : undefined);
  if (name !== undefined && names.includes(name)) return name;
  const problem =
    names.length === 0
      ? "has no agents. If one failed to load, its log says why."
      : `${wanted === undefined ? "has several agents" : `has no agent "${wanted}"`}. Set \`agent\` to one of: ${names.join(", ")}.`;
  throw new Fault("agent_connection", `${who} ${problem}`);
}

/**
 * Throws `error`, or a clearer one if the server refused the request and does not have this agent. Listing the agents
 * only now saves a request, and works with credentials that may not list them.
 */
export async function explainRefusal(
  error: unknown,
  name: string,
  listAgents: () => Promise<string[]>,
  who: string,
): Promise<never> {
  if (error instanceof Fault && error.blame === "agent_connection" && !error.traits.transient)
    chooseAgent(name, await listAgents().catch(() => [name]), who);
  throw error;
}
