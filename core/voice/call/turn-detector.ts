import { FRAME_MS } from "../audio/frames.ts";

/** An interrupted agent that is quiet for this long has stopped, and is not just between sentences. */
const STOPPED_MS = 700;
/** The extra wait for a real answer when the agent has so far only talked over the caller. */
const OVERLAP_WAIT_MS = 3000;

interface Interval {
  from: number;
  to: number;
}

interface TurnLimits {
  /** Set when the caller stays silent for this long, and so needs no answer. */
  silenceMs?: number;
  timeoutMs: number;
}

/**
 * Works out, from the times at which the agent makes sound, where its answer starts and ends and how long it took. It
 * covers one turn of an audio call. All times are in ms since the call began.
 */
export class TurnDetector {
  readonly startedAt: number;
  readonly #callerEnd: number;
  readonly #pauseMs: number;
  /** Set when the caller interrupted: the time up to which the interrupted answer has gone on. */
  #interruptedAnswerEnd: number | undefined;
  #playbackCleared = false;
  /** Sound that the caller hears, but that started too early to be an answer to the whole message. */
  #overlap: Interval | undefined;
  #answer: Interval | undefined;
  #longestGap = 0;

  /** The caller speaks for `callerMs` from `startedAt`. A silence of `pauseMs` ends the agent's answer. */
  constructor(startedAt: number, callerMs: number, pauseMs: number, isInterruption: boolean) {
    this.startedAt = startedAt;
    this.#callerEnd = startedAt + callerMs;
    this.#pauseMs = pauseMs;
    if (isInterruption) this.#interruptedAnswerEnd = startedAt;
  }

  /** Records that the agent discarded the audio that it had queued. */
  onPlaybackCleared(): void {
    this.#playbackCleared = true;
  }

  /** Records that the agent's frame which starts `at` has sound in it. */
  onSound(at: number): void {
    const to = at + FRAME_MS;
    const callerIsDone = at >= this.#callerEnd;
    if (this.#continuesInterruptedAnswer(at)) {
      this.#interruptedAnswerEnd = to;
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

  /** Why the turn is over, or undefined if it is not. */
  endReason(now: number, { silenceMs, timeoutMs }: TurnLimits, hasQueuedSound: () => boolean) {
    const speech = this.#answer ?? this.#overlap;
    const waited = now - this.#callerEnd;
    if (!speech) {
      if (waited < (silenceMs ?? timeoutMs)) return undefined;
      return silenceMs === undefined ? "no_answer" : "pause";
    }
    const quiet = now - Math.max(speech.to, this.#callerEnd);
    if (quiet >= this.#pauseMs + (this.#answer ? 0 : OVERLAP_WAIT_MS) && !hasQueuedSound()) return "pause";
    const allowed = timeoutMs + (silenceMs ?? 0);
    const isOverdue = speech.to - this.#callerEnd > allowed || quiet > allowed + this.#pauseMs + OVERLAP_WAIT_MS;
    return isOverdue ? "endless" : undefined;
  }

  /** When the agent's speech in this turn starts. The moment that an interrupted agent takes to stop is left out. */
  get speechStart(): number | undefined {
    const overlap = this.#overlap;
    const wasStopping = this.#interruptedAnswerEnd !== undefined && overlap && overlap.to - overlap.from < STOPPED_MS;
    return (wasStopping ? (this.#answer ?? overlap) : (overlap ?? this.#answer))?.from;
  }

  /** The turn's timings. A silent caller is not waiting for the agent, so that time is neither latency nor dead air. */
  timing({ silenceMs }: TurnLimits) {
    const speech = this.#answer ?? this.#overlap;
    if (silenceMs !== undefined) return { last_ms: speech ? speech.to - speech.from : 0 };
    const sinceCaller = (at: number) => Math.max(0, at - this.#callerEnd);
    return {
      last_ms: sinceCaller(speech?.to ?? 0),
      ...(speech && { first_ms: sinceCaller(speech.from), dead_air_ms: this.#longestGap }),
      ...(this.#interruptedAnswerEnd !== undefined && { barge_in_ms: this.#interruptedAnswerEnd - this.startedAt }),
    };
  }

  /** How long the caller has been waiting for the agent, which a silent caller is not. */
  waitedMs(now: number, { silenceMs = 0 }: TurnLimits): number {
    return Math.max(0, now - this.#callerEnd - silenceMs);
  }

  #continuesInterruptedAnswer(at: number): boolean {
    if (this.#interruptedAnswerEnd === undefined || this.#answer) return false;
    if (this.#playbackCleared && at >= this.#callerEnd) return false;
    return at - this.#interruptedAnswerEnd < Math.min(STOPPED_MS, this.#pauseMs);
  }
}
