import { once } from "node:events";
import { constants } from "node:os";
import { isatty } from "node:tty";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"];

/**
 * Whether a child has had this signal too. It would take a second Ctrl-C to mean "quit without cleaning up". On Windows
 * every signal comes from the console that the two share, and passing one on would kill the child outright.
 */
const reachedChild = (signal) => process.platform === "win32" || (signal === "SIGINT" && isatty(0));

/** Waits for a program that runs in the foreground, passes signals on to it, and gives its exit code as a shell would. */
export async function exitCodeOf(child) {
  const forward = (signal) => reachedChild(signal) || child.kill(signal);
  for (const signal of SIGNALS) process.on(signal, forward);
  try {
    const [code, signal] = await once(child, "exit");
    return code ?? 128 + constants.signals[signal];
  } finally {
    for (const signal of SIGNALS) process.off(signal, forward);
  }
}
