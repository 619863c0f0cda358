import { spawn, spawnSync } from "node:child_process";
import { networkInterfaces } from "node:os";
import { exitCodeOf } from "../../bin/foreground.js";
import { BenchError } from "./process.ts";

const REFUSAL = "promptfoo calls home even with telemetry off, so it runs only where loopback is the whole network.";

function unshareArguments(command: string[]): string[] {
  const user = process.getuid?.() === 0 ? [] : ["--map-root-user"];
  return ["--net", ...user, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...command];
}

export function requireNamespaces(): void {
  const { status, error, stderr } = spawnSync("unshare", unshareArguments(["true"]), { encoding: "utf8" });
  if (status === 0) return;
  throw new BenchError(`${REFUSAL} A network namespace could not be made: ${error?.message ?? stderr.trim()}`);
}

/** Runs a command in a new network namespace, and gives its exit code. */
export function runIsolated(command: string[]): Promise<number> {
  return exitCodeOf(spawn("unshare", unshareArguments(command), { stdio: "inherit" }));
}

export function requireIsolation(): void {
  const others = Object.keys(networkInterfaces()).filter((name) => name !== "lo");
  if (others.length > 0) throw new BenchError(`${REFUSAL} This process can see ${others.join(", ")}.`);
}
