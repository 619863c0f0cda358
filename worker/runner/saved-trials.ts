import type { Io } from "../../core/net/io.ts";
import { type SavedState, upgradeState } from "../../core/play/older-state.ts";
import { newTrialState, type TrialState } from "../../core/play/state.ts";
import type { Note } from "../../core/types/trial.ts";
import { Secrets } from "../../core/util/secrets.ts";
import type { Settings } from "../host.ts";
import type { Database } from "../storage/database.ts";
import { type Sealed, seal, secretKeyOf, unseal } from "../storage/sealing.ts";

type Saved = { state: SavedState } | { sealed: Sealed; conversationId: string };

const LOST_NOTE: Note = {
  kind: "restarted",
  message: "The trial began again: its saved state held a secret or a session, which no later process can read.",
};

/**
 * Stores a Runner's trials between steps. State with a secret, a session or a cookie is encrypted whole under the
 * host's key. Nothing here depends on the context's id or on the order of its secrets, so a resume may change both.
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
    // A finished trial needs no secret again, and must stay readable if the key changes.
    if (state.phase === "done") saved = { state: new Secrets(credentials ?? []).redact(secrets.redact(rest)) };
    else if (!(holdsAny(session) || cookies || credentials || abandoned) && secrets.redact(state) === state)
      saved = { state };
    else {
      const { conversationId } = abandoned ?? state;
      saved = { sealed: await seal(state, secretKeyOf(this.#settings)), conversationId };
    }
    this.#db.put(`trial:${id}`, saved);
  }

  /**
   * Loads a trial's state. If it was encrypted under another key, the trial starts again and tears down what it can.
   */
  async load(id: number, io: Io): Promise<TrialState | undefined> {
    const saved = this.#db.get<Saved>(`trial:${id}`);
    if (!saved || "state" in saved) return saved && upgradeState(saved.state);
    const state = await unseal<SavedState>(saved.sealed, secretKeyOf(this.#settings));
    if (state) return upgradeState(state);
    return { ...newTrialState(io), abandoned: { conversationId: saved.conversationId }, notes: [LOST_NOTE] };
  }

  remove(id: number): void {
    this.#db.remove(`trial:${id}`);
  }
}

function holdsAny(values: object = {}): boolean {
  return Object.keys(values).length > 0;
}
