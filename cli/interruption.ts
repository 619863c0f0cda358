import { EXIT_CODES } from "./exit-codes.ts";

/** npm and the launcher pass on a signal that the terminal has also sent, so one Ctrl-C can arrive twice. */
const ECHO_MS = 1000;

/** Aborts on Ctrl-C or SIGTERM, so that the command can wind down. A later one ends the process at once. */
export function watchInterruption(): AbortSignal {
  const controller = new AbortController();
  let firstAt: number | undefined;
  const interrupt = () => {
    firstAt ??= performance.now();
    if (performance.now() - firstAt > ECHO_MS) process.exit(EXIT_CODES.interrupted);
    controller.abort();
  };
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  return controller.signal;
}
