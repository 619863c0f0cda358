import type { AgentMessage, Entry } from "../types/transcript.ts";
import { splitThinking } from "../util/thinking.ts";

/** Moves the thinking in one reply's messages out of their `text`. It may open in one message and close in the next. */
export function withThinkingApart<Message extends AgentMessage>(messages: Message[]): Message[] {
  let isThinking = false;
  return messages.map((message) => {
    const { speech, thinking, endsInThinking } = splitThinking(message.text, isThinking);
    isThinking = endsInThinking;
    return thinking === undefined ? message : { ...message, text: speech, thinking, sent: message.text };
  });
}

/** The same for a stored transcript, which may be from a release that left thinking in the text. */
export function transcriptWithThinkingApart(transcript: Entry[]): Entry[] {
  return transcript.flatMap<Entry>((entry) =>
    entry.role === "agent" && entry.sent === undefined ? withThinkingApart([entry]) : entry,
  );
}
