// A test runner starts several runs at once, and those that listen on the same fixed port must take turns.
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Variables } from "../../core/config/secrets/variables.ts";
import { DEFAULT_TRACES_PORT } from "../../core/net/traces-protocol.ts";
import { agentsTracedInClient } from "../../core/run/addresses.ts";
import { own } from "../../core/util/json.ts";
import type { PreparedSuite } from "../project/prepare.ts";
import type { Connection } from "../types.ts";

const POLL_MS = 50;

/** Waits until no other run of the library, in any process, has this suite's ports. Returns how to free them. */
export async function waitForPorts(
  prepared: PreparedSuite,
  connection: Connection,
  signal: AbortSignal,
): Promise<() => void> {
  // Every run takes its ports in the same order, so no two wait for each other.
  const ports = [...new Set(fixedPortsOf(prepared, connection))].sort();
  if (ports.length === 0) return () => {};
  const { RunLocks } = await import("../../embedded/run-locks.ts");
  const locks = new RunLocks(join(tmpdir(), `tableread-ports-${process.getuid?.() ?? "user"}`));
  const release = () => {
    for (const port of locks.owned) locks.release(port, false);
  };
  try {
    // A claim that fails blocks the thread for a while, so it is made only when the port looks free.
    for (const port of ports) while (locks.isHeld(port) || !locks.claim(port)) await sleep(POLL_MS, null, { signal });
    return release;
  } catch (error) {
    release();
    throw error;
  }
}

/** The ports of the agents that the run starts, and those on which it serves mocks and receives spans. */
function fixedPortsOf({ compiled, environment }: PreparedSuite, { apiUrl }: Connection): string[] {
  const traced = agentsTracedInClient(compiled, !apiUrl);
  return [...compiled.agentSources].flatMap(([name, source]) => {
    const config = own(compiled.plan.agents, name)?.config;
    const start = new Variables(environment).expand(source.at("start"), undefined);
    const ready = start.at("command").isSet && URL.parse(start.at("ready").text ?? "");
    const ports = [
      ready && (ready.port || ready.protocol.replace(":", "")),
      !apiUrl && config?.tools_port,
      traced.includes(name) && (config?.traces_port ?? (!start.isSet && DEFAULT_TRACES_PORT)),
    ];
    return ports.filter(Boolean).map(String);
  });
}
