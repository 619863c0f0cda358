import { shownUrl } from "../../../net/http.ts";
import { tryParseJson } from "../../../util/json.ts";
import { LIMITS } from "../../../util/limits.ts";
import type { Line, Socket } from "../../../voice/call/line.ts";
import { type AgentFrame, agentFrame, setupFrame } from "./frames.ts";
import type { RelayCommand, RelayEnding, RelayOutcome, RelaySetup } from "./protocol.ts";

/** Tokens that come this soon after an interruption were already on their way. */
const IN_FLIGHT_MS = 250;

/** What the agent has sent since the caller last did anything. */
interface Speech {
  messages: string[];
  /** The last message still waits for its `last`. */
  open: boolean;
  characters: number;
  firstAt?: number;
  /** Of any token, even an empty one. */
  lastAt?: number;
}

const noSpeech = (): Speech => ({ messages: [], open: false, characters: 0 });

/** Twilio's end of a ConversationRelay call, with the caller's words as text. */
export class RelayLine implements Line<RelayCommand, RelayOutcome> {
  readonly #socket: Socket;
  readonly #quietMs: number;
  #language: string;
  #speech = noSpeech();
  #ending: RelayEnding | undefined;
  #everSpoke = false;
  #justAnswered = true;
  /** The last turn was left in the middle of a message, for the caller to cut in. */
  #cutShort = false;
  #wake: (() => void) | undefined;

  constructor(socket: Socket, { details, language, quietMs }: RelaySetup) {
    this.#socket = socket;
    this.#quietMs = quietMs;
    this.#language = language;
    this.#send(setupFrame(details));
    socket.listen({
      onFrame: (frame) => this.#receive(frame),
      onClose: (code, reason) => this.#end({ by: "close", code, reason, everSpoke: this.#everSpoke }),
    });
  }

  async run(command: RelayCommand, signal: AbortSignal): Promise<RelayOutcome> {
    const { say, dtmf = "", silenceMs, interrupts } = command;
    let late: string[] = [];
    if (interrupts) await this.#interrupt(interrupts, signal);
    else if (!command.opens) late = await this.#letFinish(command.timeoutMs, signal);
    this.#justAnswered = false;

    const startedAt = Date.now();
    for (const digit of dtmf) this.#send({ type: "dtmf", digit });
    if (say) this.#send({ type: "prompt", voicePrompt: say, lang: this.#language, last: true });
    const deadline = startedAt + (silenceMs ?? 0) + command.timeoutMs;
    await this.#waitUntil(() => this.#endOfTurn(command, startedAt), deadline, signal);

    this.#cutShort = this.#speech.open && !this.#ending;
    const { messages, firstAt, lastAt = startedAt } = this.#takeSpeech();
    // An agent that waits out a silence is not slow.
    const from = silenceMs === undefined ? startedAt : (firstAt ?? lastAt);
    const firstMs = firstAt === undefined || silenceMs !== undefined ? undefined : Math.max(0, firstAt - from);
    const lastMs = Math.max(0, lastAt - from);
    return { late, messages, cutShort: this.#cutShort, firstMs, lastMs, ending: this.#ending };
  }

  hangUp(): void {
    this.#socket.close();
  }

  /** When the turn is over if the agent sends nothing more. */
  #endOfTurn({ silenceMs, cutAfterMs, interrupts }: RelayCommand, startedAt: number): number {
    const { open, firstAt, lastAt } = this.#speech;
    const cutAt = firstAt !== undefined && cutAfterMs !== undefined ? firstAt + cutAfterMs : Infinity;
    if (open) return cutAt;
    const quietAt = lastAt === undefined ? undefined : lastAt + this.#quietMs;
    if (silenceMs !== undefined) return Math.min(cutAt, Math.max(startedAt + silenceMs, quietAt ?? 0));
    // After an interruption, a `last` with no words only closes the answer that was cut.
    if (interrupts && firstAt === undefined) return Infinity;
    return Math.min(cutAt, quietAt ?? Infinity);
  }

  /** A caller who does not mean to interrupt lets a greeting or a late message end first. */
  async #letFinish(timeoutMs: number, signal: AbortSignal): Promise<string[]> {
    const now = Date.now();
    const earliest = this.#justAnswered ? now + this.#quietMs : now;
    const quietAt = () => {
      const { open, lastAt } = this.#speech;
      return open ? Infinity : lastAt === undefined ? earliest : lastAt + this.#quietMs;
    };
    await this.#waitUntil(quietAt, earliest + timeoutMs, signal);
    return this.#takeSpeech().messages;
  }

  /** What the agent sent after the cut was never played, and is dropped. */
  async #interrupt({ afterMs, heard }: NonNullable<RelayCommand["interrupts"]>, signal: AbortSignal): Promise<void> {
    const speech = this.#speech;
    this.#send({ type: "interrupt", utteranceUntilInterrupt: heard, durationUntilInterruptMs: Math.round(afterMs) });
    const drainedAt = Date.now() + IN_FLIGHT_MS;
    const isStreaming = () => (speech.lastAt === undefined ? this.#cutShort : speech.open);
    await this.#waitUntil(() => (isStreaming() ? drainedAt : 0), Infinity, signal);
    this.#takeSpeech();
  }

  /** `due` is asked again after every frame. At the deadline the call is over. */
  async #waitUntil(due: () => number, deadline: number, signal: AbortSignal): Promise<void> {
    while (!this.#ending && Date.now() < due()) {
      signal.throwIfAborted();
      // The quiet after an answer that came in time is not the agent's time.
      const isWhole = due() < Infinity && (this.#speech.lastAt ?? 0) <= deadline;
      if (!isWhole && Date.now() >= deadline) return this.#end({ by: "timeout", midMessage: this.#speech.open });
      const { promise, resolve } = Promise.withResolvers<void>();
      const wake = () => resolve();
      const timer = setTimeout(wake, (isWhole ? due() : deadline) - Date.now());
      this.#wake = wake;
      signal.addEventListener("abort", wake);
      await promise;
      clearTimeout(timer);
      signal.removeEventListener("abort", wake);
    }
  }

  #takeSpeech(): Speech {
    const speech = this.#speech;
    this.#speech = noSpeech();
    return speech;
  }

  #receive(text: string): void {
    if (this.#ending) return;
    const json = tryParseJson(text);
    const { data, error } = agentFrame.safeParse(json);
    if (data) this.#obey(data);
    else {
      const [issue] = error.issues;
      const cause =
        json === undefined ? "it is not JSON" : [issue?.path.join("."), issue?.message].filter(Boolean).join(": ");
      this.#send({ type: "error", description: `Invalid message received: ${text}` });
      this.#end({ by: "garbage", frame: text, cause });
    }
    this.#wake?.();
  }

  #obey(frame: AgentFrame): void {
    if (frame.type === "text") this.#hear(frame.token, frame.last === true);
    else if (frame.type === "play") this.#hearSound(`[plays ${shownUrl(frame.source)}]`);
    else if (frame.type === "sendDigits") this.#hearSound(`[presses ${frame.digits}]`);
    else if (frame.type === "language") this.#language = frame.transcriptionLanguage || this.#language;
    else this.#end({ by: "end", handoffData: frame.handoffData ?? undefined });
  }

  #hearSound(description: string): void {
    this.#hear(this.#speech.open ? ` ${description} ` : description, !this.#speech.open);
  }

  #hear(token: string, last: boolean): void {
    const speech = this.#speech;
    speech.messages.push((speech.open ? speech.messages.pop() : "") + token);
    speech.open = !last;
    speech.lastAt = Date.now();
    if (token.trim() !== "") {
      speech.firstAt ??= speech.lastAt;
      this.#everSpoke = true;
    }
    speech.characters += Math.max(1, token.length);
    if (speech.characters <= LIMITS.answerBytes) return;
    this.#takeSpeech();
    this.#end({ by: "flood" });
  }

  #send(frame: object): void {
    if (!this.#ending) this.#socket.send(JSON.stringify(frame));
  }

  #end(ending: RelayEnding): void {
    this.#ending ??= ending;
    this.#wake?.();
  }
}
