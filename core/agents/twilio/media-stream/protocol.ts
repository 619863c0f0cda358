import { LIMITS } from "../../../util/limits.ts";
import { level } from "../../../voice/audio/mulaw.ts";
import type { CallProtocol, Line, Socket } from "../../../voice/call/line.ts";
import { FRAME_MS, frameOf, framesOf, fromBase64, joined, toBase64 } from "./frames.ts";
import { type Command, command, type Ending, type Outcome, outcome, type Setup, setup } from "./messages.ts";
import { Playback } from "./playback.ts";
import { Turn } from "./turn.ts";
import { Wire } from "./wire.ts";

const KEY_PRESS_MS = 100;
/** A clock this far behind was kept from running, and the agent's audio may be waiting to be read. */
const STALL_MS = 100;
const QUOTED_CHARACTERS = 2000;

type Move = Pick<Command, "say" | "dtmf" | "greetingMs">;

function isListening({ say, dtmf, greetingMs }: Move): boolean {
  return say === undefined && dtmf === undefined && greetingMs === undefined;
}

/** The line's time is the audio that has passed: each tick sends one frame of the caller's and plays one of the agent's. */
class MediaLine implements Line<Command, Outcome> {
  readonly #setup: Setup;
  readonly #wire: Wire;
  readonly #playback: Playback;
  readonly #openedAt = performance.now();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #now = 0;
  #stalled = false;
  #outgoing: { frame: Uint8Array; key?: string }[] = [];
  #tape = { from: 0, caller: [] as Uint8Array[], agent: [] as Uint8Array[] };
  #lastSound: number | undefined;
  /** Playback waits at a cut for the words that cut in. */
  #held = false;
  #turn: Turn | undefined;
  #running: { command: Command; since: number; resolve(outcome: Outcome): void } | undefined;
  #over: Ending | undefined;

  constructor(socket: Socket, settings: Setup) {
    this.#setup = settings;
    this.#wire = new Wire(socket, settings);
    this.#playback = new Playback(settings.silenceLevel, (name) => this.#wire.mark(name));
    this.#wire.start();
    this.#keepTime();
    socket.listen({
      onFrame: (frame) => this.#receive(frame),
      onClose: (code, reason) => this.#end({ by: "close", code, reason, everSpoke: this.#lastSound !== undefined }),
    });
  }

  run(command: Command, signal: AbortSignal): Promise<Outcome> {
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      signal.addEventListener("abort", () => reject(signal.reason), { once: true });
      this.#running = { command, since: this.#now, resolve };
      if (this.#over) this.#finish(this.#over);
    });
  }

  hangUp(): void {
    this.#end({ by: "close", code: 1000, reason: "", everSpoke: true });
    this.#wire.stop();
  }

  /** Frames are due by the time since the call began, so a late timer is made up for and nothing drifts. */
  #keepTime(): void {
    const elapsed = performance.now() - this.#openedAt;
    this.#stalled = !this.#stalled && elapsed - this.#now > STALL_MS;
    while (this.#now <= elapsed) this.#tick();
    if (!this.#stalled) this.#judge();
    this.#timer = setTimeout(() => this.#keepTime(), Math.ceil(this.#now - elapsed));
  }

  #tick(): void {
    if (this.#running && !this.#turn && this.#maySpeak(this.#running.command))
      this.#begin(this.#running.command, this.#held);
    const { frame: said = frameOf(), key } = this.#outgoing.shift() ?? {};
    const played = this.#held ? frameOf() : this.#playback.next();
    const isSound = level(played) > this.#setup.silenceLevel;
    this.#wire.media(said);
    if (key) this.#wire.dtmf(key);
    this.#tape.caller.push(said);
    this.#tape.agent.push(played);
    if (isSound) this.#turn?.sound(this.#now);
    this.#now += FRAME_MS;
    if (!isSound) return;
    this.#lastSound = this.#now;
    const cut = this.#running?.command.cut;
    if (!cut || !this.#turn?.hasAnsweredFor(cut.afterMs, this.#now)) return;
    this.#finish({ by: "cut" });
    if (cut.say === undefined) this.#held = true;
    else this.#begin(cut, true);
  }

  /** Unless it means to interrupt, a caller lets the agent finish. */
  #maySpeak(command: Command): boolean {
    if (this.#held || isListening(command)) return true;
    const { greetingMs = 0 } = command;
    const waited =
      this.#lastSound === undefined ? this.#now >= greetingMs : this.#now - this.#lastSound >= this.#setup.pauseMs;
    return waited && !this.#stalled && !this.#playback.holdsSound;
  }

  #begin(move: Move, cutsIn: boolean): void {
    const { say = "", dtmf = "" } = move;
    const gap = Array.from({ length: KEY_PRESS_MS / FRAME_MS - 1 }, () => ({ frame: frameOf() }));
    const keys = [...dtmf].flatMap((key) => [...gap, { frame: frameOf(), key }]);
    this.#outgoing = [...framesOf(fromBase64(say)).map((frame) => ({ frame })), ...keys];
    this.#held = false;
    const onlyListens = isListening(move) && !cutsIn;
    const began = onlyListens ? this.#tape.from : this.#now;
    this.#turn = new Turn(began, this.#outgoing.length * FRAME_MS, this.#setup.pauseMs, cutsIn);
    if (!onlyListens) return;
    // Such a turn began when the last one ended, and takes in what the agent has said since.
    for (const [n, frame] of this.#tape.agent.entries())
      if (level(frame) > this.#setup.silenceLevel) this.#turn.sound(this.#tape.from + n * FRAME_MS);
  }

  #judge(): void {
    if (!this.#running) return;
    const { command, since } = this.#running;
    const by = this.#turn?.ending(this.#now, command, () => this.#playback.holdsSound);
    const patience = command.timeoutMs + (command.greetingMs ?? 0) + this.#setup.pauseMs;
    if (by) this.#finish({ by });
    else if (!this.#turn && this.#now - since > patience) this.#finish({ by: "endless" });
  }

  #receive(frame: string): void {
    const message = this.#over ? undefined : this.#wire.read(frame);
    if (!message) return;
    const refuse = (problem: string) => this.#end({ by: "garbage", problem, frame: frame.slice(0, QUOTED_CHARACTERS) });
    if ("problem" in message) refuse(message.problem);
    else if (message.event === "mark") this.#playback.mark(message.mark.name);
    else if (message.event === "clear") {
      this.#playback.clear();
      this.#turn?.cleared();
    } else {
      this.#playback.add(fromBase64(message.media.payload));
      if (this.#playback.bufferedMs > LIMITS.callSeconds * 1000) this.#end({ by: "endless" });
    }
  }

  #end(ending: Ending): void {
    if (this.#timer) clearTimeout(this.#timer);
    this.#over ??= ending;
    this.#finish(this.#over);
  }

  #finish(ending: Ending): void {
    if (!this.#running) return;
    const { from, caller, agent } = this.#tape;
    const heardFrom = this.#turn?.heardFrom;
    this.#running.resolve({
      ending,
      caller: toBase64(joined(caller)),
      agent: toBase64(joined(agent)),
      beganMs: (this.#turn?.began ?? this.#now) - from,
      answerMs: heardFrom === undefined ? undefined : heardFrom - from,
      timing: this.#turn?.timing(this.#running.command) ?? { last_ms: 0 },
    });
    this.#tape = { from: this.#now, caller: [], agent: [] };
    this.#running = undefined;
    this.#turn = undefined;
  }
}

export const mediaStream: CallProtocol<Setup, Command, Outcome> = {
  name: "media-stream",
  setup,
  command,
  outcome,
  open: (socket, settings) => new MediaLine(socket, settings),
};
