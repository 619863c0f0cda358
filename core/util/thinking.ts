// Reasoning models often write their thinking into the answer itself, between tags such as <think> and </think>.

/** Also with a model's own prefix, as in <seed:think>, and in the brackets of Mistral's and Kimi's templates. */
const PAIRED = /<\/?(?:\w+:think|think|thinking|thought|reasoning)(?:\s[^<>]*)?>|\[\/?THINK\](?![([])|◁\/?think▷/;
/** gpt-oss and Gemma write channels, which some servers leave in the text, with or without their special tokens. */
const CHANNEL_START = /(?:<\|start\|>assistant)?<\|channel\|>analysis<\|message\|>|<\|channel>thought/;
const CHANNEL_END =
  /(?:<\|end\|>)?(?:<\|start\|>assistant)?<\|channel\|>final ?(?:<\|constrain\|>\w+)?<\|message\|>|assistantfinal|<channel\|>/;
/** Special tokens, such as Cohere's. The one that opens the answer is left out with them. */
const TOKEN =
  /<\|(?:start|begin|end)_(?:of_)?(?:thinking|thought)\|>(?:\s*<\|(?:start|begin)_(?:response|text|of_solution)\|>)?/;
const TAG = new RegExp([PAIRED, CHANNEL_START, CHANNEL_END, TOKEN].map(({ source }) => source).join("|"), "gi");
/** A tag inside Markdown code is only being mentioned, so code is matched in order to skip it. */
const TAG_OR_CODE = new RegExp(`${TAG.source}|\`\`\`[^\`]*\`\`\`|\`[^\`\\n]*\``, "gi");

interface Passage {
  text: string;
  start: number;
  isThinking: boolean;
}

/** In square brackets only capitals make a tag, since "[think]" is ordinary writing. */
function isTag(found: string): boolean {
  return found.startsWith("[") ? found === found.toUpperCase() : !found.startsWith("`");
}

function isClosing(tag: string): boolean {
  return tag[1] === "/" || /^<\|end_/i.test(tag) || CHANNEL_END.test(tag);
}

/** Cuts a text at its thinking tags, which are left out. There is always at least one passage. */
function passagesOf(text: string, startsInThinking = false): Passage[] {
  const passages: Passage[] = [];
  let start = 0;
  let isThinking = startsInThinking;
  for (let position = 0; ; ) {
    const pattern: RegExp = isThinking ? TAG : TAG_OR_CODE;
    pattern.lastIndex = position;
    const match = pattern.exec(text);
    if (!match) return [...passages, { text: text.slice(start), start, isThinking }];
    position = pattern.lastIndex;
    if (!isTag(match[0])) continue;
    // Some chat templates put the opening tag in the prompt, so a closing tag alone also ends thinking.
    const closes = isClosing(match[0]);
    passages.push({ text: text.slice(start, match.index), start, isThinking: isThinking || closes });
    start = position;
    isThinking = !closes;
  }
}

/**
 * Separates what a text says from what it thinks. `thinking` is undefined if it has no tags. Thinking that is never
 * closed lasts to the end, and `endsInThinking` then says that it goes on in the text that follows.
 */
export function splitThinking(text: string, startsInThinking = false) {
  const passages = passagesOf(text, startsInThinking);
  const [said, thought] = [false, true].map((wanted) =>
    passages.filter(({ isThinking }) => isThinking === wanted).map((passage) => passage.text),
  ) as [string[], string[]];
  if (thought.length === 0) return { speech: text, endsInThinking: false };
  return {
    speech: said.join("").trim(),
    thinking: thought
      .map((part) => part.trim())
      .filter(Boolean)
      .join("\n"),
    endsInThinking: passages.at(-1)?.isThinking === true,
  };
}

/** Each position in a text at which thinking ends. */
export function thinkingEnds(text: string): number[] {
  const closings = [...text.matchAll(new RegExp(TAG))].filter(([tag]) => isTag(tag) && isClosing(tag));
  return closings.map(({ 0: tag, index }) => index + tag.length);
}

/** Finds when a streamed answer began to speak. Only the whole answer shows which of its chunks were thinking. */
export class SpeechTimer {
  #text = "";
  readonly #arrivals: { end: number; at: number }[] = [];

  add(chunk: string, at: number): void {
    if (chunk === "") return;
    this.#text += chunk;
    this.#arrivals.push({ end: this.#text.length, at });
  }

  /** When the first character arrived that is neither thinking nor white space. */
  firstSpeechAt(): number | undefined {
    const first = passagesOf(this.#text).find(({ text, isThinking }) => !isThinking && text.trim() !== "");
    if (!first) return undefined;
    const offset = first.start + first.text.search(/\S/);
    return this.#arrivals.find(({ end }) => end > offset)?.at;
  }
}
