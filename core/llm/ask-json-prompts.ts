import type { JsonObject } from "../util/json.ts";

export function answerFormat(schema: JsonObject): string {
  return `Answer with one JSON object and nothing else. It must follow this JSON Schema:\n${JSON.stringify(schema)}`;
}

export function correction(complaint: string): string {
  return `That answer cannot be used. ${complaint}\nSend the whole JSON object again, corrected, and nothing else.`;
}
