import * as z from "zod";
import { AnswerTooLarge, readBytes, readText, withDeadline } from "../net/http.ts";
import type { HttpResponse, Io } from "../net/io.ts";
import { retryDelay } from "../net/retry.ts";
import { Fault } from "../types/fault.ts";
import { asList, asText, tryParseJson } from "../util/json.ts";
import { LIMITS, megabytes } from "../util/limits.ts";
import { decodeMulaw, encodeMulaw, SAMPLE_RATE } from "../voice/audio/mulaw.ts";
import { readWav, UnreadableWav, writeWav } from "../voice/audio/wav.ts";
import { connect } from "./client.ts";
import { faultOf } from "./complete.ts";
import { type AudioModelConfig, DEFAULT_VOICE } from "./config.ts";
import { type Callee, errorIn, providerFault, rejection, setting } from "./provider-errors.ts";

export interface Manner {
  rate?: "slow" | "normal" | "fast";
  /** A code or an English name. Only transcription is told: a speech endpoint goes by the text. */
  language?: string;
}

const SPEEDS = { slow: 0.8, normal: undefined, fast: 1.25 };
/** Whole sentences, else whole words, of about a minute: well within the 4,096 characters that one request takes. */
const PASSAGE = /.{1,1000}$|.{1,999}[.!?。](?=\s)|.{1,1000}(?=\s)|.{1,1000}/gsu;
/** OpenAI refuses less than a tenth of a second. */
const FEWEST_SAMPLES = SAMPLE_RATE / 5;
// The agent is on the line meanwhile, so there is less patience than for other requests.
const MOST_RETRIES = 3;
const LONGEST_WAIT_MS = 10_000;

const transcription = z.object({ text: z.string() });

/** The text as 8 kHz μ-law. */
export async function speak(model: AudioModelConfig, text: string, { rate = "normal" }: Manner, io: Io) {
  const callee: Callee = { config: model, role: "speech" };
  const passages = (text.match(PASSAGE) ?? []).map((passage) => passage.trim()).filter(Boolean);
  const parts: Uint8Array[] = [];
  for (const input of passages) {
    const body = {
      ...model.options,
      ...(SPEEDS[rate] && { speed: SPEEDS[rate] }),
      model: model.model,
      voice: model.voice ?? DEFAULT_VOICE,
      input,
      response_format: "wav",
    };
    parts.push(await request(callee, "/audio/speech", body, (response) => readSpeech(callee, response, io), io));
  }
  return new Uint8Array(await new Blob(parts as Uint8Array<ArrayBuffer>[]).arrayBuffer()) as Uint8Array;
}

/** The words in 8 kHz μ-law, which may be none. */
export async function transcribe(model: AudioModelConfig, mulaw: Uint8Array, { language }: Manner, io: Io) {
  if (mulaw.length === 0) return "";
  const callee: Callee = { config: model, role: "transcription" };
  const samples = new Int16Array(Math.max(mulaw.length, FEWEST_SAMPLES));
  samples.set(decodeMulaw(mulaw));
  const code = language && languageCode(language);
  const fields = { ...(code && { language: code }), ...model.options, model: model.model, response_format: "json" };
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) {
    for (const item of asList(value)) form.append(Array.isArray(value) ? `${name}[]` : name, asText(item));
  }
  form.append("file", new Blob([writeWav(samples)], { type: "audio/wav" }), "turn.wav");
  return request(callee, "/audio/transcriptions", form, (response) => readWords(callee, response, io), io);
}

/** Retries by itself, and its faults are final: the engine cannot send a turn of a call again. */
async function request<T>(
  callee: Callee,
  path: string,
  body: object,
  read: (response: HttpResponse) => Promise<T>,
  io: Io,
): Promise<T> {
  const post = await connect(callee.config, io.transport);
  const timeoutMs = callee.config.timeout_seconds * 1000;
  for (let retries = 0; ; retries++) {
    try {
      return await withDeadline(io, timeoutMs, async (signal) => read(await post(path, body, signal)));
    } catch (error) {
      io.signal.throwIfAborted();
      const { message, traits } = faultOf(callee, error, io);
      const wait = retryDelay(traits, retries, (io.now() % 100) / 100);
      if (wait === undefined || wait > LONGEST_WAIT_MS || retries === MOST_RETRIES) {
        throw new Fault("provider", message, { endsRun: traits.endsRun });
      }
      await io.sleep(wait);
    }
  }
}

async function readSpeech(callee: Callee, response: HttpResponse, io: Io): Promise<Uint8Array> {
  if (response.headers.get("content-type")?.includes("json")) {
    const text = await readText(response);
    throw rejection(callee, response, tryParseJson(text) ?? text, io.now());
  }
  try {
    const file = await readBytes(response, LIMITS.speechBytes);
    const samples = file.length > 0 ? readWav(file) : undefined;
    if (!samples?.length) throw providerFault(callee, "sent no sound.", { transient: true });
    return encodeMulaw(samples);
  } catch (error) {
    if (error instanceof AnswerTooLarge) {
      throw providerFault(callee, `sent more audio than the limit of ${megabytes(LIMITS.speechBytes)}.`);
    }
    if (!(error instanceof UnreadableWav)) throw error;
    const advice = `Check that ${setting(callee, "base_url")} is an API that can answer in WAV.`;
    throw providerFault(callee, `sent audio that cannot be read: ${error.message}. ${advice}`);
  }
}

async function readWords(callee: Callee, response: HttpResponse, io: Io): Promise<string> {
  const text = await readText(response);
  const answer = tryParseJson(text);
  if (answer === undefined) {
    throw providerFault(callee, `did not answer in JSON. Check ${setting(callee, "base_url")}. It said: ${text}`);
  }
  if (errorIn(answer)) throw rejection(callee, response, answer, io.now());
  return transcription.parse(answer).text.trim();
}

/** The API refuses all but two-letter codes. Without one it works the language out. */
function languageCode(language: string): string | undefined {
  const written = language.trim().toLowerCase();
  const names = new Intl.DisplayNames("en", { type: "language", fallback: "none" });
  const letters = [..."abcdefghijklmnopqrstuvwxyz"];
  const codes = letters.flatMap((first) => letters.map((second) => first + second));
  const code =
    /^([a-z]{2})([-_]|$)/.exec(written)?.[1] ?? codes.find((code) => names.of(code)?.toLowerCase() === written);
  // A retired code has the same name as the one that replaced it.
  return code && names.of(code) && new Intl.Locale(code).language.match(/^..$/)?.[0];
}
