// The providers that the fake model can play. Each refuses what its service's documentation, or its users, say it does.
import { anthropic } from "./anthropic.ts";
import { deepSeek } from "./deepseek.ts";
import { gemini } from "./gemini.ts";
import { mistral } from "./mistral.ts";
import { azure, openAi } from "./openai.ts";
import { openRouter } from "./openrouter.ts";
import { ollama, vllm } from "./self-hosted.ts";

export const PROFILES = {
  OpenAI: openAi,
  Azure: azure,
  OpenRouter: openRouter,
  Gemini: gemini,
  DeepSeek: deepSeek,
  Anthropic: anthropic,
  Mistral: mistral,
  Ollama: ollama,
  vLLM: vllm,
};
