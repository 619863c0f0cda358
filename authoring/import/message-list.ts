import { parse } from "node:path";
import type { Entry } from "../../core/types/transcript.ts";
import { scenarioFromTranscript } from "../shared/from-transcript.ts";
import type { Importer } from "./importer.ts";

const NOTE =
  "A list has no expected answers, so this only checks that each message gets one. Add assertions to check more.";

/** Plain text with a message on each line. It gives a scenario for each, or one that sends them all in turn. */
export const messageList: Importer = {
  extensions: [],
  recognizes: () => true,
  read({ path, text }, { conversation }) {
    const messages = text.split("\n").flatMap((line) => line.trim() || []);
    const scenarios = conversation
      ? [scenarioThatSends(parse(path).name, messages)]
      : messages.map((message) => scenarioThatSends(message, [message]));
    return { scenarios, notes: [NOTE] };
  },
};

function scenarioThatSends(name: string, messages: string[]) {
  const transcript = messages.map((text, index): Entry => ({ role: "caller", turn: index + 1, text }));
  return scenarioFromTranscript(transcript, { name });
}
