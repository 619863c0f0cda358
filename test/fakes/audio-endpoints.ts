import { buffer } from "node:stream/consumers";
import { SAMPLE_RATE } from "../../core/voice/audio/mulaw.ts";
import { readWav } from "../../core/voice/audio/wav.ts";
import { listen } from "../support/server.ts";

export interface AudioRequest {
  api: "speech" | "transcription";
  /** The JSON body, or the form without its file. */
  body;
  headers;
  /** What was to be spoken, or what was heard. */
  text?: string;
  refused?: string;
}

export type AudioFault = { status: number; headers?: Record<string, string>; body?: unknown } | { stall: true };

export interface AudioOptions {
  /** When set, any other key gets 401. */
  apiKey?: string;
  /** When set, any other model gets 404. */
  models?: string[];
  /** Returns a response to send instead of the normal one, if any. */
  fault?: (request: AudioRequest) => AudioFault | undefined;
}

interface SpeechEngine {
  /** Gives a WAV file. */
  speak(text: string, speed: number): Uint8Array | Promise<Uint8Array>;
  /** Takes 8 kHz samples. */
  hear(samples: Int16Array): string | Promise<string>;
}

const APIS = { "/v1/audio/speech": "speech", "/v1/audio/transcriptions": "transcription" };
const VOICES = "alloy ash ballad cedar coral echo fable marin nova onyx sage shimmer verse".split(" ");
const KEYS = {
  speech: "model input voice instructions response_format speed stream_format".split(" "),
  transcription: "model language prompt response_format temperature include[] chunking_strategy".split(" "),
};

function rejectUnless(condition: unknown, message: string, status = 400, code: string | null = null) {
  if (!condition) throw Object.assign(new Error(message), { status, code });
}

/** Serves OpenAI's speech and transcription endpoints on loopback, using `engine`. The only format is WAV. */
export async function startAudioEndpoints(engine: SpeechEngine, options: AudioOptions = {}) {
  const requests: AudioRequest[] = [];

  async function answer(request: AudioRequest, sent: Response) {
    const { file, ...body } = request.api === "speech" ? await sent.json() : Object.fromEntries(await sent.formData());
    request.body = body;
    const { apiKey, models, fault } = options;
    rejectUnless(
      !apiKey || request.headers.authorization === `Bearer ${apiKey}`,
      "Incorrect API key.",
      401,
      "invalid_api_key",
    );
    rejectUnless(body.model, "A model is required.");
    rejectUnless(!models || models.includes(body.model), `There is no model ${body.model}.`, 404, "model_not_found");
    for (const key of Object.keys(body)) rejectUnless(KEYS[request.api].includes(key), `Unknown parameter: ${key}.`);
    return fault?.(request) ?? (request.api === "speech" ? speech(request) : transcription(request, file));
  }

  async function speech(request: AudioRequest) {
    const { input, voice, speed = 1, response_format } = request.body;
    rejectUnless(
      typeof input === "string" && input.length > 0 && input.length <= 4096,
      "input takes 1 to 4096 characters.",
    );
    rejectUnless(VOICES.includes(voice), `voice must be one of ${VOICES.join(", ")}.`);
    rejectUnless(speed >= 0.25 && speed <= 4, "speed must be from 0.25 to 4.");
    rejectUnless(response_format === "wav", "This server has only response_format wav.");
    request.text = input;
    return { status: 200, headers: { "content-type": "audio/wav" }, body: await engine.speak(input, speed) };
  }

  async function transcription(request: AudioRequest, file) {
    rejectUnless(file instanceof File && file.name.endsWith(".wav"), "Unrecognized file format.");
    rejectUnless(file.size <= 25 * 1024 * 1024, "The file is too large.", 413);
    rejectUnless(/^[a-z]{2}$/.test(request.body.language ?? "en"), "language must be in ISO-639-1 format.");
    const samples = readWav(new Uint8Array(await file.arrayBuffer()));
    rejectUnless(samples.length >= SAMPLE_RATE / 10, "The audio is shorter than 0.1 seconds.", 400, "audio_too_short");
    request.text = await engine.hear(samples);
    return { status: 200, body: { text: request.text } };
  }

  const { url, close } = await listen(async (incoming, response) => {
    const api = incoming.method === "POST" && APIS[incoming.url.split("?")[0]];
    if (!api) return void response.writeHead(404).end();
    const request: AudioRequest = { api, body: {}, headers: incoming.headers };
    requests.push(request);
    const headers = { "content-type": incoming.headers["content-type"] ?? "" };
    const outcome = await buffer(incoming)
      .then((bytes) => answer(request, new Response(bytes, { headers })))
      .catch(({ status = 400, message, code }) => {
        request.refused = message;
        return { status, body: { error: { message, type: "invalid_request_error", param: null, code } } };
      });
    if ("stall" in outcome) return;
    response.writeHead(outcome.status, { "content-type": "application/json", ...outcome.headers });
    response.end(outcome.body instanceof Uint8Array ? outcome.body : JSON.stringify(outcome.body));
  });
  return { url: `${url}/v1`, requests, close };
}
