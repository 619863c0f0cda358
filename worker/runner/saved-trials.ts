import type { Io } from "../../core/net/io.ts";
import { type SavedState, upgradeState } from "../../core/play/older-state.ts";
import { newTrialState, type TrialState } from "../../core/play/state.ts";
import type { Note } from "../../core/types/trial.ts";
import { mapStrings } from "../../core/util/json.ts";
import { Secrets } from "../../core/util/secrets.ts";
import type { Settings } from "../host.ts";
import type { Database } from "../storage/database.ts";
import { type Sealed, seal, secretKeyOf, unseal } from "../storage/sealing.ts";
import { type Change, changeBetween, withChange } from "./state-changes.ts";

/** One write: the whole state if it is a trial's first document, and a `Change` in each later one. */
type Saved<T> = { state: T } | { sealed: Sealed; conversationId: string };

/** A smaller state is overwritten, since Cloudflare bills rows, and adding one writes more of them than replacing one. */
const LARGE_CHARACTERS = 32_000;

const LOST_NOTE: Note = {
  kind: "restarted",
  message: "The trial began again: its saved state held a secret or a session, which no later process can read.",
};

/** What is known of a trial that has saved state. */
interface Stored {
  /** How many changes follow the whole state. */
  changes: number;
  /** For a large state: a copy as it was last saved. It shares its texts with the trial's own. */
  last?: { state: TrialState; isSealed: boolean };
}

/**
 * Stores a Runner's trials between steps. Of a large state, each save adds only what has changed.
 * State with a secret, a session or a cookie is encrypted under the host's key, all of it. Nothing here depends on the
 * context's id or on the order of its secrets, so a resume may change both.
 */
export class SavedTrials {
  readonly #db: Database;
  readonly #settings: Settings;
  readonly #stored = new Map<number, Stored>();

  constructor(db: Database, settings: Settings) {
    this.#db = db;
    this.#settings = settings;
  }

  /** Whether a trial that is being played has saved state. */
  has(id: number): boolean {
    return this.#stored.has(id);
  }

  async save(id: number, current: TrialState, secrets: Secrets): Promise<void> {
    const { session, cookies, credentials, abandoned, ...rest } = current;
    const isDone = current.phase === "done";
    // A finished trial needs no secret again, and must stay readable if the key changes.
    const state = copyOf(isDone ? new Secrets(credentials ?? []).redact(secrets.redact(rest)) : current);
    const { changes = 0, last } = this.#stored.get(id) ?? {};
    const change = last && changeBetween(last.state, state);
    const news = last ? change : state;
    const hasSession = holdsAny(session) || Boolean(cookies || credentials || abandoned);
    const isSealed = !isDone && (hasSession || last?.isSealed || secrets.redact(news) !== news);
    const isWhole = isSealed !== last?.isSealed;

    const data = isWhole ? state : change;
    const { conversationId } = abandoned ?? state;
    const saved = isSealed
      ? { sealed: await seal(data, secretKeyOf(this.#settings)), conversationId }
      : { state: data };
    const length = this.#db.transaction(() => {
      if (isWhole && changes > 0) this.#db.removeStartingWith(changeKey(id, ""));
      return this.#db.put(isWhole ? wholeKey(id) : changeKey(id, changes), saved);
    });
    const isLarge = !isWhole || length >= LARGE_CHARACTERS;
    this.#stored.set(id, {
      changes: isWhole ? 0 : changes + 1,
      last: isLarge ? { state, isSealed } : undefined,
    });
  }

  /**
   * Loads a trial's state. If it was encrypted under another key, the trial starts again and tears down what it can.
   */
  async load(id: number, io: Io): Promise<TrialState | undefined> {
    const whole = this.#db.get<Saved<SavedState>>(wholeKey(id));
    if (!whole) return undefined;
    const changes: Saved<Change>[] = [];
    const next = () => this.#db.get<Saved<Change>>(changeKey(id, changes.length));
    for (let saved = next(); saved; saved = next()) changes.push(saved);
    this.#stored.set(id, { changes: changes.length });

    let state = await this.#open(whole);
    for (const saved of changes) state &&= withChange(state, (await this.#open(saved)) as Change) as SavedState;
    if (state) return upgradeState(state);
    const { conversationId } = (changes.at(-1) ?? whole) as { conversationId: string };
    return { ...newTrialState(io), abandoned: { conversationId }, notes: [LOST_NOTE] };
  }

  remove(id: number): void {
    const stored = this.#stored.get(id);
    if (!stored) return;
    this.#db.transaction(() => {
      this.#db.remove(wholeKey(id));
      if (stored.changes > 0) this.#db.removeStartingWith(changeKey(id, ""));
    });
    this.#stored.delete(id);
  }

  async #open<T>(saved: Saved<T>): Promise<T | undefined> {
    return "state" in saved ? saved.state : unseal<T>(saved.sealed, secretKeyOf(this.#settings));
  }
}

const wholeKey = (id: number) => `trial:${id}`;
const changeKey = (id: number, position: number | "") => `trial:${id}:${position}`;
/** The trial goes on changing its own state. */
const copyOf = (state: TrialState) => mapStrings(state, (text) => text);

function holdsAny(values: object = {}): boolean {
  return Object.keys(values).length > 0;
}
