import { parse } from "node:path";
import type { Entry } from "../../core/types/transcript.ts";
import { scenarioFromTranscript } from "../from-transcript.ts";
import type { TextFile } from "../text-file.ts";
import type { Imported } from "./imported.ts";

/** A scenario for each line, or one that sends them all in turn. */
export function importMessageList({ path, text }: TextFile, asConversation = false): Imported {
  const messages = text.split("\n").flatMap((line) => line.trim() || []);
  const saying = (name: string, said: string[]) => {
    const transcript = said.map((message, index): Entry => ({ role: "caller", turn: index + 1, text: message }));
    return scenarioFromTranscript(transcript, { name });
  };
  return {
    scenarios: asConversation
      ? [saying(parse(path).name, messages)]
      : messages.map((message) => saying(message, [message])),
    notes: [
      "A list has no expected answers, so this only checks that each message gets one. Add assertions to check more.",
    ],
  };
}
