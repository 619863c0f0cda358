import { speak, transcribe } from "../../../llm/speech.ts";
import type { Io } from "../../../net/io.ts";
import { Fault } from "../../../types/fault.ts";
import { isObject } from "../../../util/json.ts";
import { LIMITS } from "../../../util/limits.ts";
import { seededRandom } from "../../../util/random.ts";
import { withLineEffects } from "../../../voice/audio/effects.ts";
import type { AudioContext, Exchange, Reply } from "../../agent-type.ts";
import { detailsOf, Handset, sid } from "../dialling.ts";
import { BYTES_PER_MS, fromBase64, toBase64, trimmed } from "./frames.ts";
import type { MediaStreamConfig } from "./index.ts";
import type { Command, Ending, Outcome } from "./messages.ts";
import { mediaStream } from "./protocol.ts";

/** Speech models pad their audio. Left in, the padding would hide that much of the agent's latency. */
const PADDING_LEVEL = 0.002;
/** Kept around the agent's words, whose soft edges count as silence. */
const MARGIN_MS = 200;
const NORMAL_CLOSES = [1000, 1001, 1005];
const POLICY_CLOSE = 1008;

export function hangUp(config: MediaStreamConfig, conversationId: string, io: Io): Promise<void> {
  return new Handset(mediaStream, config, conversationId, io).hangUp();
}

/** Speaks the caller's turn, has the line play it, and reads what the agent said back. */
export async function exchangeOnCall(config: MediaStreamConfig, exchange: Exchange, io: Io): Promise<Reply> {
  const { audio, conversationId, memory } = exchange;
  if (!audio) throw new Fault("engine", "A `media-stream` agent can only be called in a trial.");
  const handset = new Handset(mediaStream, config, conversationId, io);
  const command = await commandFor(config, exchange, audio, io);
  if (!isObject(memory)) {
    const line = { streamSid: sid("MZ", conversationId), pauseMs: config.pause_ms, silenceLevel: config.silence_level };
    await handset.dial({ ...detailsOf(config, exchange), ...line });
  }
  const outcome = await handset.run(command, LIMITS.callSeconds * 1000);
  const { ending, timing } = outcome;
  const agent = fromBase64(outcome.agent);
  await audio.record(fromBase64(outcome.caller), agent);
  const fault = faultOf(ending, handset.who, config);
  if (fault) throw fault;

  const [earlier, answer] = await wordsOf(agent, outcome, config, audio, io);
  const interrupted = ending.by === "cut";
  return {
    late: earlier ? [{ text: earlier }] : undefined,
    messages: interrupted ? [{ text: answer, interrupted }] : [{ text: answer }],
    state: ending.by === "close" ? { end: true } : undefined,
    timing,
    memory: { callerHasCutIn: interrupted && command.cut?.say !== undefined },
  };
}

async function commandFor(
  config: MediaStreamConfig,
  { message, interruption: cut, turn, memory, timeoutMs }: Exchange,
  audio: AudioContext,
  io: Io,
): Promise<Command> {
  const alreadySaid = isObject(memory) && memory.callerHasCutIn === true;
  const [say, cutIn] = await Promise.all([
    message?.text && !alreadySaid ? voiced(message.text, turn, audio, io) : undefined,
    cut?.text ? voiced(cut.text, turn + 1, audio, io) : undefined,
  ]);
  return {
    say,
    dtmf: message?.dtmf,
    silenceMs: message?.silenceMs,
    greetingMs: message && !isObject(memory) ? config.greeting_wait_ms : undefined,
    cut: cut && { afterMs: cut.afterMs, say: cutIn },
    timeoutMs,
  };
}

async function voiced(text: string, turn: number, { persona, models, seed }: AudioContext, io: Io): Promise<string> {
  if (!models.speech) throw new Fault("provider", "A `media-stream` agent needs `models.speech` in the config.");
  const spoken = await speak(models.speech, text, { rate: persona.speech_rate, language: persona.language }, io);
  const words = trimmed(spoken, PADDING_LEVEL);
  if (words.length === 0) throw new Fault("provider", `The speech model gave only silence for: ${text}`);
  return toBase64(withLineEffects(words, persona, seededRandom(seed, "line", turn)));
}

/** What the agent said before the caller's turn began, and in answer to it. */
function wordsOf(
  agent: Uint8Array,
  { beganMs, answerMs }: Outcome,
  config: MediaStreamConfig,
  { models, persona }: AudioContext,
  io: Io,
): Promise<[string, string]> {
  const read = async (fromMs: number, toMs = Number.POSITIVE_INFINITY) => {
    const sound = trimmed(agent.subarray(fromMs * BYTES_PER_MS, toMs * BYTES_PER_MS), config.silence_level, MARGIN_MS);
    if (sound.length === 0) return "";
    if (!models.transcription)
      throw new Fault("provider", "A `media-stream` agent needs `models.transcription` in the config.");
    return (await transcribe(models.transcription, sound, { language: persona.language }, io)).trim();
  };
  return Promise.all([read(0, beganMs), answerMs === undefined ? "" : read(Math.max(beganMs, answerMs - MARGIN_MS))]);
}

function faultOf(ending: Ending, who: string, { timeout_seconds }: MediaStreamConfig): Fault | undefined {
  const late = (message: string) => new Fault("agent", message, { timedOut: true });
  if (ending.by === "no_answer")
    return late(`${who} made no sound within ${timeout_seconds} s. If it needs longer, raise its \`timeout_seconds\`.`);
  if (ending.by === "endless") {
    const advice =
      "If it needs longer, raise its `timeout_seconds`; if it plays background sound, its `silence_level`.";
    return late(`${who} did not stop speaking within ${timeout_seconds} s. ${advice}`);
  }
  if (ending.by === "garbage") return new Fault("agent", `${who} sent ${ending.problem}. It sent: ${ending.frame}`);
  if (ending.by !== "close" || (ending.everSpoke && NORMAL_CLOSES.includes(ending.code))) return undefined;
  const dropped = `${who} dropped the call${ending.everSpoke ? "" : " without a sound"} (WebSocket code ${ending.code}).`;
  const reason = ending.reason && ` It said: ${ending.reason}`;
  return ending.code === POLICY_CLOSE && !ending.everSpoke
    ? new Fault("agent_connection", `${dropped} Check its \`auth_token\` and \`parameters\`.${reason}`)
    : new Fault("agent", `${dropped} Look in its log.${reason}`);
}
