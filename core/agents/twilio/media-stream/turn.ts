import { FRAME_MS } from "./frames.ts";
import type { Command, Outcome } from "./messages.ts";

/** An interrupted agent that is quiet for this long has stopped, and is not just between sentences. */
const STOPPED_MS = 700;
/** How long a caller who has only been talked over waits for a real answer. */
const PATIENCE_MS = 3000;

interface Stretch {
  from: number;
  to: number;
}

/** Works out, from when the agent makes a sound, where its answer lies and how long it took. Times are the line's. */
export class Turn {
  readonly began: number;
  readonly #callerEnd: number;
  readonly #pauseMs: number;
  /** When the caller cut in: the end, so far, of the answer that was cut. */
  #cutAnswerEnd: number | undefined;
  #cleared = false;
  /** Sound that the caller hears, but that did not start in answer to the whole message. */
  #overlap: Stretch | undefined;
  #answer: Stretch | undefined;
  #longestGap = 0;

  constructor(began: number, callerMs: number, pauseMs: number, cutsIn: boolean) {
    this.began = began;
    this.#callerEnd = began + callerMs;
    this.#pauseMs = pauseMs;
    if (cutsIn) this.#cutAnswerEnd = began;
  }

  cleared(): void {
    this.#cleared = true;
  }

  /** The frame that starts `at` holds sound. */
  sound(at: number): void {
    const to = at + FRAME_MS;
    const callerIsDone = at >= this.#callerEnd;
    if (this.#continuesCutAnswer(at)) {
      this.#cutAnswerEnd = to;
      if (callerIsDone) this.#overlap = { from: this.#overlap?.from ?? at, to };
    } else if (callerIsDone) {
      const quietSince = Math.max((this.#answer ?? this.#overlap)?.to ?? 0, this.#callerEnd);
      this.#longestGap = Math.max(this.#longestGap, at - quietSince);
      this.#answer = { from: this.#answer?.from ?? at, to };
    } else this.#overlap = { from: this.#overlap?.from ?? at, to };
  }

  hasAnsweredFor(ms: number, now: number): boolean {
    return this.#answer !== undefined && now - this.#answer.from >= ms;
  }

  /** Why the turn is over, if it is. `moreComes` says whether sound waits to be played. */
  ending(now: number, { silenceMs, timeoutMs }: Command, moreComes: () => boolean) {
    const heard = this.#answer ?? this.#overlap;
    const waited = now - this.#callerEnd;
    if (!heard) {
      if (waited < (silenceMs ?? timeoutMs)) return undefined;
      return silenceMs === undefined ? "no_answer" : "pause";
    }
    const quiet = now - Math.max(heard.to, this.#callerEnd);
    if (quiet >= this.#pauseMs + (this.#answer ? 0 : PATIENCE_MS) && !moreComes()) return "pause";
    const allowed = timeoutMs + (silenceMs ?? 0);
    return heard.to - this.#callerEnd > allowed || quiet > allowed + this.#pauseMs + PATIENCE_MS
      ? "endless"
      : undefined;
  }

  /** Where the words of this turn start. The moment that an interrupted agent takes to stop is not part of them. */
  get heardFrom(): number | undefined {
    const overlap = this.#overlap;
    const isRemnant = this.#cutAnswerEnd !== undefined && overlap && overlap.to - overlap.from < STOPPED_MS;
    return (isRemnant ? (this.#answer ?? overlap) : (overlap ?? this.#answer))?.from;
  }

  /** Nobody waits for the agent while the caller is silent by choice, so that wait is neither latency nor dead air. */
  timing({ silenceMs }: Command): Outcome["timing"] {
    const heard = this.#answer ?? this.#overlap;
    if (silenceMs !== undefined) return { last_ms: heard ? heard.to - heard.from : 0 };
    const sinceCaller = (at: number) => Math.max(0, at - this.#callerEnd);
    return {
      last_ms: sinceCaller(heard?.to ?? 0),
      ...(heard && { first_ms: sinceCaller(heard.from), dead_air_ms: this.#longestGap }),
      ...(this.#cutAnswerEnd !== undefined && { barge_in_ms: this.#cutAnswerEnd - this.began }),
    };
  }

  #continuesCutAnswer(at: number): boolean {
    if (this.#cutAnswerEnd === undefined || this.#answer) return false;
    if (this.#cleared && at >= this.#callerEnd) return false;
    return at - this.#cutAnswerEnd < Math.min(STOPPED_MS, this.#pauseMs);
  }
}
