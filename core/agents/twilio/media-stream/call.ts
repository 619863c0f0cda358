import { toBase64 } from "../../../util/base64.ts";
import { LIMITS } from "../../../util/limits.ts";
import { FRAME_MS, fromBase64, joinFrames, paddedFrame, splitFrames } from "../../../voice/audio/frames.ts";
import { level } from "../../../voice/audio/mulaw.ts";
import type { PhoneCall } from "../../../voice/call/protocol.ts";
import type { Socket } from "../../../voice/call/socket.ts";
import { TurnDetector } from "../../../voice/call/turn-detector.ts";
import { PlaybackBuffer } from "./playback.ts";
import type { StreamCommand, StreamEnding, StreamOutcome, StreamSetup } from "./protocol.ts";
import { MediaStreamSocket } from "./socket.ts";

const KEY_PRESS_MS = 100;
/** A timer this late means that the process was busy, and the agent's audio may be waiting to be read. */
const STALL_MS = 100;
const QUOTED_CHARACTERS = 2000;

type CallerAction = Pick<StreamCommand, "say" | "dtmf" | "greetingMs">;

function onlyListens({ say, dtmf, greetingMs }: CallerAction): boolean {
  return say === undefined && dtmf === undefined && greetingMs === undefined;
}

/**
 * Plays Twilio's side of a Media Stream call in real time. Each tick sends one frame of the caller's audio and plays one
 * of the agent's. Time on the call is measured in those frames, and not by the wall clock.
 */
export class MediaStreamCall implements PhoneCall<StreamCommand, StreamOutcome> {
  readonly #setup: StreamSetup;
  readonly #socket: MediaStreamSocket;
  readonly #playback: PlaybackBuffer;
  readonly #openedAt = performance.now();
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** How many ms of audio have passed. */
  #now = 0;
  #stalled = false;
  #outgoing: { frame: Uint8Array; key?: string }[] = [];
  /** Both channels since the last outcome. */
  #recording = { from: 0, caller: [] as Uint8Array[], agent: [] as Uint8Array[] };
  #lastSoundAt: number | undefined;
  /** True from the point of an interruption until the command that says what the caller interrupts with. */
  #playbackPaused = false;
  #turn: TurnDetector | undefined;
  #running: { command: StreamCommand; since: number; resolve(outcome: StreamOutcome): void } | undefined;
  /** Set once the whole call is over. */
  #callEnding: StreamEnding | undefined;

  constructor(socket: Socket, setup: StreamSetup) {
    this.#setup = setup;
    this.#socket = new MediaStreamSocket(socket, setup);
    this.#playback = new PlaybackBuffer(setup.silenceLevel, (name) => this.#socket.mark(name));
    this.#socket.start();
    this.#runClock();
    socket.listen({
      onFrame: (frame) => this.#receive(frame),
      onClose: (code, reason) =>
        this.#endCall({ by: "close", code, reason, everSpoke: this.#lastSoundAt !== undefined }),
    });
  }

  run(command: StreamCommand, signal: AbortSignal): Promise<StreamOutcome> {
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      signal.addEventListener("abort", () => reject(signal.reason), { once: true });
      this.#running = { command, since: this.#now, resolve };
      if (this.#callEnding) this.#endTurn(this.#callEnding);
    });
  }

  hangUp(): void {
    this.#endCall({ by: "close", code: 1000, reason: "", everSpoke: true });
    this.#socket.stop();
  }

  /** Runs every tick that is due by the time since the call began, so a late timer catches up and nothing drifts. */
  #runClock(): void {
    const elapsed = performance.now() - this.#openedAt;
    this.#stalled = !this.#stalled && elapsed - this.#now > STALL_MS;
    while (this.#now <= elapsed) this.#tick();
    if (!this.#stalled) this.#endTurnIfOver();
    this.#timer = setTimeout(() => this.#runClock(), Math.ceil(this.#now - elapsed));
  }

  #tick(): void {
    if (this.#running && !this.#turn && this.#callerMayStart(this.#running.command))
      this.#startTurn(this.#running.command, this.#playbackPaused);
    const { frame: callerFrame = paddedFrame(), key } = this.#outgoing.shift() ?? {};
    const agentFrame = this.#playbackPaused ? paddedFrame() : this.#playback.nextFrame();
    const hasSound = level(agentFrame) > this.#setup.silenceLevel;
    this.#socket.media(callerFrame);
    if (key) this.#socket.dtmf(key);
    this.#recording.caller.push(callerFrame);
    this.#recording.agent.push(agentFrame);
    if (hasSound) this.#turn?.onSound(this.#now);
    this.#now += FRAME_MS;
    if (!hasSound) return;
    this.#lastSoundAt = this.#now;
    const interruption = this.#running?.command.cut;
    if (!interruption || !this.#turn?.hasAnsweredFor(interruption.afterMs, this.#now)) return;
    this.#endTurn({ by: "cut" });
    if (interruption.say === undefined) this.#playbackPaused = true;
    else this.#startTurn(interruption, true);
  }

  /** A caller who is not interrupting waits for the agent to finish. */
  #callerMayStart(command: StreamCommand): boolean {
    if (this.#playbackPaused || onlyListens(command)) return true;
    const { greetingMs = 0 } = command;
    const waited =
      this.#lastSoundAt === undefined ? this.#now >= greetingMs : this.#now - this.#lastSoundAt >= this.#setup.pauseMs;
    return waited && !this.#stalled && !this.#playback.hasSound;
  }

  #startTurn(action: CallerAction, isInterruption: boolean): void {
    const { say = "", dtmf = "" } = action;
    const gap = Array.from({ length: KEY_PRESS_MS / FRAME_MS - 1 }, () => ({ frame: paddedFrame() }));
    const keys = [...dtmf].flatMap((key) => [...gap, { frame: paddedFrame(), key }]);
    this.#outgoing = [...splitFrames(fromBase64(say)).map((frame) => ({ frame })), ...keys];
    this.#playbackPaused = false;
    // A turn in which the caller only listens began when the last one ended, and includes what the agent said since.
    const isBackdated = onlyListens(action) && !isInterruption;
    const startedAt = isBackdated ? this.#recording.from : this.#now;
    this.#turn = new TurnDetector(startedAt, this.#outgoing.length * FRAME_MS, this.#setup.pauseMs, isInterruption);
    if (!isBackdated) return;
    for (const [index, frame] of this.#recording.agent.entries())
      if (level(frame) > this.#setup.silenceLevel) this.#turn.onSound(startedAt + index * FRAME_MS);
  }

  #endTurnIfOver(): void {
    if (!this.#running) return;
    const { command, since } = this.#running;
    const by = this.#turn?.endReason(this.#now, command, () => this.#playback.hasSound);
    const maxWaitToStart = command.timeoutMs + (command.greetingMs ?? 0) + this.#setup.pauseMs;
    if (by) this.#endTurn({ by });
    else if (!this.#turn && this.#now - since > maxWaitToStart) this.#endTurn({ by: "endless" });
  }

  #receive(frame: string): void {
    const message = this.#callEnding ? undefined : this.#socket.parse(frame);
    if (!message) return;
    if ("problem" in message)
      this.#endCall({ by: "garbage", problem: message.problem, frame: frame.slice(0, QUOTED_CHARACTERS) });
    else if (message.event === "mark") this.#playback.addMark(message.mark.name);
    else if (message.event === "clear") {
      this.#playback.clear();
      this.#turn?.onPlaybackCleared();
    } else {
      this.#playback.addAudio(fromBase64(message.media.payload));
      if (this.#playback.bufferedMs > LIMITS.callSeconds * 1000) this.#endCall({ by: "endless" });
    }
  }

  #endCall(ending: StreamEnding): void {
    if (this.#timer) clearTimeout(this.#timer);
    this.#callEnding ??= ending;
    this.#endTurn(this.#callEnding);
  }

  #endTurn(ending: StreamEnding): void {
    if (!this.#running) return;
    const { from, caller, agent } = this.#recording;
    const speechStart = this.#turn?.speechStart;
    this.#running.resolve({
      ending,
      caller: toBase64(joinFrames(caller)),
      agent: toBase64(joinFrames(agent)),
      beganMs: (this.#turn?.startedAt ?? this.#now) - from,
      answerMs: speechStart === undefined ? undefined : speechStart - from,
      waitedMs: this.#turn?.waitedMs(this.#now, this.#running.command) ?? this.#now - this.#running.since,
      timing: this.#turn?.timing(this.#running.command) ?? { last_ms: 0 },
    });
    this.#recording = { from: this.#now, caller: [], agent: [] };
    this.#running = undefined;
    this.#turn = undefined;
  }
}
