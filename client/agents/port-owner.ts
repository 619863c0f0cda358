// Asks Linux whether the process that listens on a port is one that a command started.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";

const LISTENING = "0A";

/**
 * Who listens on a port of this machine: the process `pid` or one that it started, or some other process. It is
 * `unknown` if nothing is seen to listen, as on other systems.
 */
export function portOwner(port: number, pid: number): "command" | "other" | "unknown" {
  const sockets = listeningSockets(port);
  if (sockets.length === 0) return "unknown";
  const held = new Set(processesStartedBy(pid).flatMap(openFiles));
  return sockets.some((socket) => held.has(socket)) ? "command" : "other";
}

/** The sockets that listen on a port, by the names that they have among a process's open files. */
function listeningSockets(port: number): string[] {
  const rows = ["tcp", "tcp6"].flatMap((table) =>
    attempt(() => readFileSync(`/proc/net/${table}`, "utf8").split("\n")),
  );
  return rows.flatMap((row) => {
    const { 1: address = "", 3: state, 9: inode } = row.trim().split(/\s+/);
    return state === LISTENING && Number.parseInt(address.split(":")[1] ?? "", 16) === port ? `socket:[${inode}]` : [];
  });
}

/** The processes in the session that `pid` leads, and their descendants, which may have left it. */
function processesStartedBy(pid: number): string[] {
  const ids = attempt(() => readdirSync("/proc")).filter((name) => /^\d+$/.test(name));
  const processes = ids.map((id) => {
    // The fields follow the program's name, which is in brackets and may hold spaces.
    const [, parent, , session] = attempt(() =>
      readFileSync(`/proc/${id}/stat`, "utf8")
        .replace(/^.*\) /s, "")
        .split(" "),
    );
    return { id, parent, session };
  });
  const started = new Set(processes.filter(({ session }) => session === String(pid)).map(({ id }) => id));
  for (const id of started) for (const child of processes) if (child.parent === id) started.add(child.id);
  return [...started];
}

function openFiles(id: string): string[] {
  const descriptors = attempt(() => readdirSync(`/proc/${id}/fd`));
  return descriptors.flatMap((descriptor) => attempt(() => [readlinkSync(`/proc/${id}/fd/${descriptor}`)]));
}

/** A process may end while it is being read, and another user's cannot be read at all. */
function attempt(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}
