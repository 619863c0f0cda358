import { speak, transcribe } from "../../../llm/speech.ts";
import type { Io } from "../../../net/io.ts";
import { Fault } from "../../../types/fault.ts";
import { toBase64 } from "../../../util/base64.ts";
import { isObject } from "../../../util/json.ts";
import { LIMITS } from "../../../util/limits.ts";
import { seededRandom } from "../../../util/random.ts";
import { withSpeechEffects } from "../../../voice/audio/effects.ts";
import { BYTES_PER_MS, fromBase64, trimSilence } from "../../../voice/audio/frames.ts";
import type { AgentInput, AgentReply, CallAudio } from "../../agent-type.ts";
import { CallClient } from "../call-client.ts";
import { callDetailsFor, sid } from "../call-details.ts";
import type { MediaStreamConfig } from "./index.ts";
import { mediaStream, type StreamCommand, type StreamEnding, type StreamOutcome } from "./protocol.ts";

/** Speech models pad their audio with near-silence up to this level. Left in, it would hide some of the latency. */
const PADDING_LEVEL = 0.002;
/** Extra audio kept around the agent's speech for transcription, because its soft edges count as silence. */
const MARGIN_MS = 200;
/** A shorter clip holds no word, and transcription APIs refuse it. */
const SHORTEST_CLIP_MS = 100;
const NORMAL_CLOSE_CODES = [1000, 1001, 1005];
const POLICY_VIOLATION = 1008;

export function hangUp(config: MediaStreamConfig, conversationId: string, io: Io): Promise<void> {
  return new CallClient(mediaStream, config, conversationId, io).hangUp();
}

/** Plays one turn: synthesizes the caller's speech, dials if this is the first turn, and transcribes the answer. */
export async function send(config: MediaStreamConfig, input: AgentInput, io: Io): Promise<AgentReply> {
  const { audio, conversationId, memory } = input;
  if (!audio) throw new Fault("engine", "A `media-stream` agent can only be called in a trial.");
  const client = new CallClient(mediaStream, config, conversationId, io);
  const command = await commandFor(config, input, audio, io);
  if (!isObject(memory)) {
    const stream = {
      streamSid: sid("MZ", conversationId),
      pauseMs: config.pause_ms,
      silenceLevel: config.silence_level,
    };
    await client.dial({ ...callDetailsFor(config, input), ...stream });
  }
  const outcome = await client.run(command, LIMITS.callSeconds * 1000);
  const { ending, beganMs, answerMs } = outcome;
  const agent = fromBase64(outcome.agent);
  await audio.record(fromBase64(outcome.caller), agent);
  const recordedMs = isObject(memory) ? Number(memory.recordedMs) : 0;
  const fault = faultFor(ending, client.who, config);
  const timing = timingOf(outcome, recordedMs, fault !== undefined);
  input.keepIfFailed?.({ timing });

  // The agent's channel holds a late end of its last answer, what it said over an interruption, and then its answer.
  const read = (fromMs: number, toMs: number) =>
    transcribeSound(agent.subarray(fromMs * BYTES_PER_MS, toMs * BYTES_PER_MS), config, audio, io);
  const answerFrom = answerMs === undefined ? Infinity : Math.max(beganMs, answerMs - MARGIN_MS);
  if (fault) {
    input.keepIfFailed?.({ timing, talkedOver: await read(beganMs, answerFrom).catch(() => undefined) });
    throw fault;
  }
  const [earlier, talkedOver, answer] = await Promise.all([
    read(0, beganMs),
    read(beganMs, answerFrom),
    read(answerFrom, Infinity),
  ]);
  const interrupted = ending.by === "cut";
  return {
    lateMessages: earlier ? [{ text: earlier }] : undefined,
    talkedOver,
    messages: interrupted ? [{ text: answer, interrupted }] : [{ text: answer }],
    state: ending.by === "close" ? { end: true } : undefined,
    timing,
    memory: {
      callerHasCutIn: interrupted && command.cut?.say !== undefined,
      recordedMs: recordedMs + agent.length / BYTES_PER_MS,
    },
  };
}

/** The turn's timings, and its place in a recording of which `recordedMs` came before this outcome's audio. */
function timingOf(outcome: StreamOutcome, recordedMs: number, hasFailed: boolean): AgentReply["timing"] {
  const { timing, beganMs, answerMs, waitedMs = timing.last_ms } = outcome;
  return {
    ...timing,
    ...(hasFailed && { last_ms: Math.max(timing.last_ms, waitedMs) }),
    ...(outcome.ending.by === "no_answer" && { dead_air_ms: waitedMs }),
    recording_start_ms: recordedMs + beganMs,
    ...(answerMs !== undefined && { recording_answer_ms: recordedMs + answerMs }),
  };
}

async function commandFor(
  config: MediaStreamConfig,
  { message, interruption, turn, memory, timeoutMs }: AgentInput,
  audio: CallAudio,
  io: Io,
): Promise<StreamCommand> {
  // A message that interrupted the last answer has been spoken already, as part of the last command.
  const alreadySaid = isObject(memory) && memory.callerHasCutIn === true;
  const [say, interruptWith] = await Promise.all([
    message?.text && !alreadySaid ? synthesize(message.text, turn, audio, io) : undefined,
    interruption?.text ? synthesize(interruption.text, turn + 1, audio, io) : undefined,
  ]);
  return {
    say,
    dtmf: message?.dtmf,
    silenceMs: message?.silenceMs,
    greetingMs: message && !isObject(memory) ? config.greeting_wait_ms : undefined,
    cut: interruption && { afterMs: interruption.afterMs, say: interruptWith },
    timeoutMs,
  };
}

async function synthesize(text: string, turn: number, { persona, models, seed }: CallAudio, io: Io): Promise<string> {
  if (!models.speech) throw new Fault("provider", "A `media-stream` agent needs `models.speech` in the config.");
  const spoken = await speak(models.speech, text, { rate: persona.speech_rate, language: persona.language }, io);
  const speech = trimSilence(spoken, PADDING_LEVEL);
  if (speech.length === 0) throw new Fault("provider", `The speech model gave only silence for: ${text}`);
  return toBase64(withSpeechEffects(speech, persona, seededRandom(seed, "line", turn)));
}

/** The words in a clip of the agent's channel. A silent clip is not sent to the model. */
async function transcribeSound(
  clip: Uint8Array,
  config: MediaStreamConfig,
  { models, persona }: CallAudio,
  io: Io,
): Promise<string> {
  const sound = trimSilence(clip, config.silence_level, MARGIN_MS);
  if (sound.length < SHORTEST_CLIP_MS * BYTES_PER_MS) return "";
  if (!models.transcription)
    throw new Fault("provider", "A `media-stream` agent needs `models.transcription` in the config.");
  return (await transcribe(models.transcription, sound, { language: persona.language }, io)).trim();
}

function faultFor(ending: StreamEnding, who: string, { timeout_seconds }: MediaStreamConfig): Fault | undefined {
  const timeout = (message: string) => new Fault("agent", message, { timedOut: true });
  if (ending.by === "no_answer")
    return timeout(
      `${who} made no sound within ${timeout_seconds} s. If it needs longer, raise its \`timeout_seconds\`.`,
    );
  if (ending.by === "endless") {
    const advice =
      "If it needs longer, raise its `timeout_seconds`; if it plays background sound, raise its `silence_level`.";
    return timeout(`${who} did not stop speaking within ${timeout_seconds} s. ${advice}`);
  }
  if (ending.by === "garbage") return new Fault("agent", `${who} sent ${ending.problem}. It sent: ${ending.frame}`);
  if (ending.by !== "close" || (ending.everSpoke && NORMAL_CLOSE_CODES.includes(ending.code))) return undefined;
  const dropped = `${who} dropped the call${ending.everSpoke ? "" : " without a sound"} (WebSocket code ${ending.code}).`;
  const reason = ending.reason && ` It said: ${ending.reason}`;
  return ending.code === POLICY_VIOLATION && !ending.everSpoke
    ? new Fault("agent_connection", `${dropped} Check its \`auth_token\` and \`parameters\`.${reason}`)
    : new Fault("agent", `${dropped} Look in its log.${reason}`);
}
