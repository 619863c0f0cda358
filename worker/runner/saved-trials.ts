import type { Io } from "../../core/io.ts";
import { Secrets } from "../../core/secrets.ts";
import { newTrialState, type TrialState } from "../../core/trial/state.ts";
import type { Settings } from "../host.ts";
import type { Database } from "../storage/database.ts";
import { type Sealed, seal, secretKeyOf, unseal } from "../storage/sealing.ts";

type Saved = { state: TrialState } | { sealed: Sealed; conversationId: string };

const LOST_NOTE = "The trial began again: its saved state held a secret or a session, which no later process can read.";

/**
 * A Runner's trials between steps. State that holds a secret, a session or a cookie is encrypted whole under the
 * host's key. Nothing here depends on the run's mark or on the order of its secrets, so reopening may change both.
 */
export class SavedTrials {
  readonly #db: Database;
  readonly #settings: Settings;

  constructor(db: Database, settings: Settings) {
    this.#db = db;
    this.#settings = settings;
  }

  async save(id: number, state: TrialState, secrets: Secrets): Promise<void> {
    const { session, cookies, credentials, abandoned, ...rest } = state;
    let saved: Saved;
    // A finished trial needs none of them again, and must outlive the key.
    if (state.phase === "done") saved = { state: new Secrets(credentials ?? []).redact(secrets.redact(rest)) };
    else if (!(holdsAny(session) || cookies || credentials || abandoned) && secrets.redact(state) === state)
      saved = { state };
    else {
      const { conversationId } = abandoned ?? state;
      saved = { sealed: await seal(state, secretKeyOf(this.#settings)), conversationId };
    }
    this.#db.put(`trial:${id}`, saved);
  }

  /** State that was encrypted under another key gives a fresh start, which tears down what it can of the old one. */
  async load(id: number, io: Io): Promise<TrialState | undefined> {
    const saved = this.#db.get<Saved>(`trial:${id}`);
    if (!saved || "state" in saved) return saved?.state;
    const state = await unseal<TrialState>(saved.sealed, secretKeyOf(this.#settings));
    return state ?? { ...newTrialState(io), abandoned: { conversationId: saved.conversationId }, notes: [LOST_NOTE] };
  }
}

function holdsAny(values: object = {}): boolean {
  return Object.keys(values).length > 0;
}
