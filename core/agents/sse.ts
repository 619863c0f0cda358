import { createParser } from "eventsource-parser";
import type { AgentAnswer } from "./call-agent.ts";

export interface SseEvent {
  event?: string;
  data: string;
}

export function isEventStream({ headers }: AgentAnswer): boolean {
  return /^\s*text\/event-stream\b/i.test(headers.get("content-type") ?? "");
}

/** An answer's server-sent events as they arrive. Leaving the loop early closes the connection. */
export async function* sseEvents(answer: AgentAnswer): AsyncIterable<SseEvent> {
  const arrived: SseEvent[] = [];
  const parser = createParser({ onEvent: ({ event, data }) => arrived.push({ event, data }) });
  for await (const chunk of answer.chunks) {
    parser.feed(chunk);
    yield* arrived.splice(0);
  }
  // Servers often close without the last blank line, and browsers' rule of dropping that event would lose words.
  parser.feed("\n\n");
  yield* arrived;
}
