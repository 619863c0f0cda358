import * as z from "zod";
import { anyText, flag, headers, httpUrl, json, map, text, valueLike } from "../util/field-schemas.ts";

export const OPENAI_BASE_URL = "https://api.openai.com/v1";

export const connectionKeys = {
  timeout_seconds: valueLike(z.number().positive().max(600)).default(60).describe("How long one turn may take."),
  headers: headers.optional().describe("Sent with every request."),
  private: flag
    .optional()
    .describe("A Worker reaches it through the client's relay, as it always does a loopback URL."),
  query: map(anyText).optional().describe("Added to every request's URL."),
};

export const modelKeys = {
  model: text.describe("The model's id, as its API knows it."),
  base_url: httpUrl.optional().describe("An OpenAI-compatible API. By default OPENAI_BASE_URL, then OpenAI's own."),
  api_key: anyText.optional().describe("By default OPENAI_API_KEY. A keyless local server needs none."),
  api: z.enum(["chat", "responses"]).optional().describe("By default `responses` on OpenAI's host, else `chat`."),
  stream: flag.optional().describe("Ask for a streamed answer."),
  options: map(json).optional().describe("Added to every request's body as they are, such as `temperature`."),
};

export const modelConfig = z.strictObject({ ...modelKeys, ...connectionKeys });

/** By the time a model is called, `base_url` and `api_key` hold their defaults from the environment. */
export type ModelConfig = z.infer<typeof modelConfig>;

export const DEFAULT_VOICE = "alloy";

const transcriptionConfig = modelConfig.omit({ api: true, stream: true }).extend({
  timeout_seconds: connectionKeys.timeout_seconds.describe("How long one request may take."),
});
const speechConfig = transcriptionConfig.extend({
  voice: text.optional().describe(`The caller's voice, as the API names it. By default \`${DEFAULT_VOICE}\`.`),
});
export type AudioModelConfig = z.infer<typeof speechConfig>;

export const AUDIO_ROLES = ["speech", "transcription"] as const;
export type AudioRole = (typeof AUDIO_ROLES)[number];

export function isAudioRole(role: string): role is AudioRole {
  return AUDIO_ROLES.some((audio) => audio === role);
}

/** The keys that an entry of `models` takes. */
export function modelSchemaOf(role: string): z.ZodType<ModelConfig> {
  return isAudioRole(role) ? { speech: speechConfig, transcription: transcriptionConfig }[role] : modelConfig;
}
