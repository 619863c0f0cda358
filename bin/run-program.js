import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { isatty } from "node:tty";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

/** Runs a program in the foreground, passes signals on to it, and gives its exit code as a shell would. */
export async function runProgram(command, args, options) {
  const child = spawn(command, args, { stdio: "inherit", ...options });
  // A terminal sends Ctrl-C to the child as well, which would take a second one to mean "quit without cleaning up".
  const forward = (signal) => (signal === "SIGINT" && isatty(0)) || child.kill(signal);
  for (const signal of SIGNALS) process.on(signal, forward);
  try {
    const [code, signal] = await once(child, "exit");
    return code ?? 128 + constants.signals[signal];
  } finally {
    for (const signal of SIGNALS) process.off(signal, forward);
  }
}
