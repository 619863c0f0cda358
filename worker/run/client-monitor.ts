import type { Stop } from "../../core/types/run.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import { digest } from "../../core/util/digest.ts";
import { HttpError } from "../http-error.ts";
import { Relay, type RelaySocket } from "./relay.ts";
import type { RunStore } from "./store.ts";

/** How many of the Run's checks in a row may find the client away. */
const MAX_ABSENCES = 3;

interface ExpectedClient {
  /** The digest of the client's secret. */
  client: string;
  absences: number;
}

/** Tracks the client that relays a run's local requests: which one may connect, and whether it has gone away. */
export class ClientMonitor {
  readonly relay = new Relay();
  readonly #store: RunStore;

  constructor(store: RunStore) {
    this.#store = store;
  }

  get #expected(): ExpectedClient | undefined {
    return this.#store.db.get("relay");
  }

  get isExpected(): boolean {
    return this.#expected !== undefined;
  }

  /** Whether trials may start. None does while the client is away, since the wait would count as the agent's time. */
  get isReady(): boolean {
    return this.relay.isUp || !this.isExpected;
  }

  /**
   * Sets which client may relay. A new one restarts the trials in play, because it knows nothing of the last client's
   * requests and has started its own agent.
   */
  expect(secret: string | undefined): void {
    if (secret === undefined || this.#expected?.client === digest(secret)) return;
    this.#store.db.transaction(() => {
      this.#store.db.put("relay", { client: digest(secret), absences: 0 });
      this.#store.queue.restartLeased();
    });
    this.relay.reset();
  }

  /** Forgets the expected client, for a run that is reopened. */
  forget(): void {
    this.#store.db.remove("relay");
  }

  attach(secret: string, socket: RelaySocket): void {
    const expected = this.#expected;
    if (expected?.client !== digest(secret))
      throw new HttpError(403, "This run is relayed by another client, or by none.");
    if (expected.absences > 0) this.#store.db.put("relay", { ...expected, absences: 0 });
    this.relay.attach(socket);
  }

  /** Counts one check. Returns the reason to stop once the client has been away for too long. */
  check(): Stop | undefined {
    const expected = this.#expected;
    if (!expected) return undefined;
    const absences = this.relay.isUp ? 0 : expected.absences + 1;
    if (absences !== expected.absences) this.#store.db.put("relay", { ...expected, absences });
    const message =
      "The client that relays this run's local requests is gone, or cannot open a WebSocket to the Worker.";
    return absences > MAX_ABSENCES
      ? { reason: "fault", cause: "relay_lost", source: "agent_connection", message }
      : undefined;
  }

  /** Turns a timeout during which the relay was down into an error, since it is not the agent's failure. */
  reclassifyTimeout(result: TrialResult): TrialResult {
    const startedAt = Date.now() - result.duration_seconds * 1000;
    if (result.ended_by !== "no_answer_in_time" || !this.isExpected || !this.relay.wasDownSince(startedAt))
      return result;
    const message = "No answer came in time while the relay to the client was down.";
    const checks = result.checks.map((check) => ({ ...check, status: "skipped" as const }));
    return { ...result, status: "errored", ended_by: "error", error: { source: "agent_connection", message }, checks };
  }
}
