import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";

/** A run that cannot be counted, which stops the benchmark. */
export class BenchError extends Error {}

export interface Measure {
  seconds: number;
  megabytes: number;
  /** The whole workerd process, where there is one. */
  serverMegabytes?: number;
}

interface Command {
  args: string[];
  cwd: string;
  env?: Record<string, string>;
  /** What it must print for the run to count. */
  success: RegExp;
}

/** The peak resident size in a copy of /proc/PID/status. */
export function peakMegabytes(statusFile: string): number {
  const kilobytes = /^VmHWM:\s+(\d+) kB/m.exec(readFileSync(statusFile, "utf8"))?.[1];
  if (!kilobytes) throw new BenchError(`${statusFile} gives no peak memory.`);
  return Number(kilobytes) / 1024;
}

/** The CPU time that the process with this status file has used, in all its threads. Linux counts it in hundredths. */
export function cpuSeconds(statusFile: string): number {
  const fields = readFileSync(join(statusFile, "../stat"), "utf8").split(") ")[1]?.split(" ") ?? [];
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

/** Times a Node program from spawn to exit. It inherits no key, proxy or setting from the environment. */
export async function measureNode({ args, cwd, env, success }: Command): Promise<Measure> {
  const statusFile = join(cwd, "status.txt");
  const started = performance.now();
  const child = spawn(process.execPath, ["--require", join(import.meta.dirname, "report-memory.cjs"), ...args], {
    cwd,
    env: { PATH: process.env.PATH, HOME: cwd, NO_COLOR: "1", BENCH_STATUS_FILE: statusFile, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const chunks: Buffer[] = [];
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => chunks.push(chunk));
  const [code, signal] = await once(child, "close");
  const seconds = (performance.now() - started) / 1000;
  const output = Buffer.concat(chunks).toString();
  if (code === 0 && success.test(output)) return { seconds, megabytes: peakMegabytes(statusFile) };
  throw new BenchError(`${args[0]} did not pass every scenario (exit ${code ?? signal}):\n${output.slice(-3000)}`);
}

/** Matches "1,000 passed" and "1000 passed". */
export function allPassed(count: number): RegExp {
  return new RegExp(`(?<![\\d,])${count.toLocaleString("en-US").replaceAll(",", ",?")} passed`);
}
