// Asks the system whether the process that listens on a port is one that a command started.
import { type ProcessInfo, type ProcessTable, processTableOf } from "./process-tables.ts";

/**
 * Who listens on a port of this machine: the process `pid` or one that it started, or some other process. It is
 * `unknown` if nothing is seen to listen, or if the system does not tell.
 */
export async function portOwner(
  port: number,
  pid: number,
  table: ProcessTable = processTableOf(process.platform),
): Promise<"command" | "other" | "unknown"> {
  const listens = await table.listenersOn(port);
  const processes = listens ? await table.processes() : [];
  if (!listens || processes.length === 0) return "unknown";
  return startedBy(pid, processes).some(listens) ? "command" : "other";
}

/** The process `pid`, those in the group that it leads, and their descendants, which may have left it. */
function startedBy(pid: number, processes: ProcessInfo[]): number[] {
  const started = new Set([pid, ...processes.filter(({ leader }) => leader === pid).map(({ id }) => id)]);
  for (const id of started) for (const child of processes) if (child.parent === id) started.add(child.id);
  return [...started];
}
