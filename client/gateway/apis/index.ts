import { anthropicMessages } from "./anthropic.ts";
import { chatCompletions } from "./chat.ts";
import { gemini } from "./gemini.ts";
import type { ModelApi } from "./model-api.ts";
import { responses } from "./responses.ts";

const MODEL_APIS: ModelApi[] = [chatCompletions, responses, anthropicMessages, gemini];

/** The API whose answers a request to this path asks for, if it is one that the gateway speaks. */
export function modelApiAt(path: string): ModelApi | undefined {
  return MODEL_APIS.find((api) => api.servesPath(path.replace(/\/+$/, "")));
}
