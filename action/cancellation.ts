import { setTimeout as sleep } from "node:timers/promises";

// A cancelled job gets SIGINT, then SIGTERM 7.5 s later. The run may use half of that, and the report the rest.
const RUN_GRACE_MS = 3500;
const EXIT_DEADLINE_MS = 7000;

export interface Cancellation {
  signal: AbortSignal;
  /** Rejects once a cancelled run has had its time to stop. */
  overdue: Promise<never>;
}

export function listenForCancellation(): Cancellation {
  const controller = new AbortController();
  const { promise: overdue, reject } = Promise.withResolvers<never>();
  // The signal may come while nothing is waiting for the run.
  overdue.catch(() => {});
  const cancel = () => {
    controller.abort();
    sleep(RUN_GRACE_MS).then(() => reject(controller.signal.reason));
    setTimeout(() => process.exit(1), EXIT_DEADLINE_MS);
  };
  process.on("SIGINT", cancel).on("SIGTERM", cancel);
  return { signal: controller.signal, overdue };
}
