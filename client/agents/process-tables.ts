// Reads this machine's processes, and which of them listen on a port. Each system tells it in its own way.
import { execFile } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { win32 } from "node:path";

export interface ProcessInfo {
  id: number;
  parent: number;
  /** The leader of its session or process group, where the system has those. */
  leader?: number;
}

export interface ProcessTable {
  /** Empty if the system does not tell. */
  processes(): Promise<ProcessInfo[]>;
  /** A test of whether a process listens on the port. Undefined if none is seen to. */
  listenersOn(port: number): Promise<((id: number) => boolean) | undefined>;
}

/** Runs a program, and gives its output. */
type Run = (program: string, ...args: string[]) => Promise<string>;

const PROGRAM_TIMEOUT_MS = 10_000;
const LISTENING = "0A";

export function processTableOf(platform: NodeJS.Platform, run: Run = outputOf): ProcessTable {
  if (platform === "linux") return linuxTable;
  return platform === "win32" ? windowsTable(run) : unixTable(run);
}

const linuxTable: ProcessTable = {
  async processes() {
    const ids = attempt(() => readdirSync("/proc")).filter((name) => /^\d+$/.test(name));
    return ids.map((id) => {
      // The fields follow the program's name, which is in brackets and may hold spaces.
      const [, parent, , session] = attempt(() =>
        columnsOf(readFileSync(`/proc/${id}/stat`, "utf8").replace(/^.*\) /s, "")),
      );
      return { id: Number(id), parent: Number(parent), leader: Number(session) };
    });
  },
  async listenersOn(port) {
    const rows = ["tcp", "tcp6"].flatMap((table) =>
      attempt(() => readFileSync(`/proc/net/${table}`, "utf8").split("\n")),
    );
    const sockets = rows
      .map(columnsOf)
      .flatMap(({ 1: address = "", 3: state, 9: inode }) =>
        state === LISTENING && Number.parseInt(address.split(":")[1] ?? "", 16) === port ? `socket:[${inode}]` : [],
      );
    return sockets.length > 0 ? (id) => openFiles(id).some((file) => sockets.includes(file)) : undefined;
  },
};

function openFiles(id: number): string[] {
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

/** For macOS and the BSDs. */
function unixTable(run: Run): ProcessTable {
  return {
    processes: async () => processesIn(await run("ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=")),
    listenersOn: async (port) =>
      oneOf((await run("lsof", "-nPt", `-iTCP:${port}`, "-sTCP:LISTEN")).match(/\d+/g) ?? []),
  };
}

const LIST_PROCESSES = [
  // Under PowerShell 7, the inherited path leads to modules that Windows' own PowerShell cannot load.
  "$env:PSModulePath = $PSHOME + '\\Modules'",
  "Get-CimInstance Win32_Process -Property ProcessId,ParentProcessId | % { $_.ProcessId,$_.ParentProcessId -join ' ' }",
].join("; ");

function windowsTable(run: Run): ProcessTable {
  // By their full paths, because Windows looks for a program in the project's folder first.
  const program = (path: string) => win32.join(process.env.SystemRoot ?? "C:\\Windows", "System32", path);
  const powerShell = program("WindowsPowerShell/v1.0/powershell.exe");
  return {
    processes: async () =>
      processesIn(await run(powerShell, "-NoProfile", "-NonInteractive", "-Command", LIST_PROCESSES)),
    async listenersOn(port) {
      const rows = (await run(program("netstat.exe"), "-ano")).split("\n").map(columnsOf);
      // The word for the state is translated, but only a socket that listens has a peer with port 0.
      const listening = rows.filter(([, own, peer]) => own?.endsWith(`:${port}`) && peer?.endsWith(":0"));
      return oneOf(listening.flatMap((columns) => columns.slice(-1)));
    },
  };
}

const columnsOf = (row: string) => row.trim().split(/\s+/);
const oneOf = (ids: string[]) => (ids.length > 0 ? (id: number) => ids.includes(String(id)) : undefined);

/** Reads rows of a process's id, its parent's, and perhaps its leader's. */
function processesIn(output: string): ProcessInfo[] {
  return output.split("\n").flatMap((row) => {
    const [id, parent, leader] = columnsOf(row).map(Number);
    return id && parent !== undefined ? { id, parent, leader } : [];
  });
}

/** A program that is missing or fails has no output, and then nothing is known. */
function outputOf(program: string, ...args: string[]): Promise<string> {
  const options = { timeout: PROGRAM_TIMEOUT_MS, maxBuffer: 64 * 1024 * 1024, windowsHide: true };
  return new Promise((done) =>
    execFile(program, args, options, (error, output) => done(error ? "" : output)).stdin?.end(),
  );
}
