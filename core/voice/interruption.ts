import { type Entry, entriesOf } from "../types/transcript.ts";

/** Without audio, an agent is assumed to speak 150 words a minute. */
const MS_PER_WORD = 400;

/** The offset at which each word ends. This also works for languages that put no space between words. */
function wordEnds(text: string): number[] {
  const segments = [...new Intl.Segmenter("en", { granularity: "word" }).segment(text)];
  return segments.flatMap(({ isWordLike, index, segment }) => (isWordLike ? index + segment.length : []));
}

/** Removes what the agent had not yet said `afterMs` into its answer on `turn`. A word that it had begun is kept. */
export function truncateAtInterruption(transcript: Entry[], turn: number, afterMs: number): Entry[] {
  const answers = entriesOf(transcript, "agent").filter((entry) => entry.turn === turn);
  const words = answers.flatMap((entry) => wordEnds(entry.text).map((end) => ({ entry, end })));
  const count = Math.max(1, Math.ceil(afterMs / MS_PER_WORD));
  const last = words[count - 1];
  if (!last || count >= words.length) return transcript;
  const unheard: Entry[] = answers.slice(answers.indexOf(last.entry) + 1);
  const heard: Entry = { role: "agent", turn, text: last.entry.text.slice(0, last.end), interrupted: true };
  return transcript.filter((entry) => !unheard.includes(entry)).map((entry) => (entry === last.entry ? heard : entry));
}

/** If the caller interrupted the answer on `turn`, returns the text of each message up to that point. */
export function textBeforeInterruption(transcript: Entry[], turn: number): string[] | undefined {
  const answers = entriesOf(transcript, "agent").filter((entry) => entry.turn === turn);
  return answers.some((entry) => entry.interrupted) ? answers.map((entry) => entry.text).filter(Boolean) : undefined;
}
