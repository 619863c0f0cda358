// The agent never sees a mocked call, so its later requests lack it. This puts each one back where the model made it.
import type { JsonObject } from "../../core/util/json.ts";
import type { CallResult, Message, ModelAnswer, ModelApi, ModelRequest, ToolCall } from "./apis/model-api.ts";

/** One answer of the model, with the results of the calls that the gateway answered. */
export interface AnsweredRound {
  answer: ModelAnswer;
  results: CallResult[];
}

/** A request of the agent's during which the gateway answered calls. */
export interface HiddenCalls {
  api: ModelApi;
  /** The last thing that the request had a user say. */
  userText: string;
  /** The agent got the last answer, without the calls that have results here. */
  rounds: AnsweredRound[];
  /** If so, the agent also got the words and reasoning of the earlier answers. */
  wasStreamed: boolean;
}

/** What the gateway remembers of a turn. */
export interface TurnHistory {
  /** What the caller said. */
  message: string;
  /** The last user message of each of the turn's requests, which may be wrapped or be a sub-agent's task. */
  userTexts: Set<string>;
  hidden: HiddenCalls[];
}

/** The items from `start` up to but not including `end`. */
interface Range {
  start: number;
  end: number;
}

/** The request's items with the hidden calls put back, or nothing if none belongs there. */
export function restoreHiddenCalls(
  api: ModelApi,
  request: ModelRequest,
  messages: Message[],
  turns: TurnHistory[],
): JsonObject[] | undefined {
  if (turns.every(({ hidden }) => hidden.length === 0)) return undefined;
  const editor = new HistoryEditor(api, request, messages);
  // From the newest turn back, since an agent may drop its oldest messages and a caller may repeat a line.
  let end = messages.length;
  for (const turn of turns.toReversed()) {
    const start = findUserMessage(messages.slice(0, end), turn);
    const userText = messages[start]?.text.trim();
    for (const hidden of turn.hidden) {
      const isSameThread =
        userText !== undefined && (hidden.userText === userText || hidden.userText.includes(turn.message));
      editor.restore(hidden, { start: Math.max(0, start), end }, isSameThread);
    }
    if (start >= 0) end = start;
  }
  return editor.result();
}

function findUserMessage(messages: Message[], { message, userTexts }: TurnHistory): number {
  const find = (fits: (text: string) => boolean) =>
    messages.findLastIndex(({ role, text }) => role === "user" && fits(text.trim()));
  const exact = find((text) => text === message || userTexts.has(text));
  if (exact < 0) return message === "" ? exact : find((text) => text.includes(message));
  // A framework may follow the caller's message with user messages of its own.
  for (let index = exact; messages[index]?.role === "user"; index--)
    if (messages[index]?.text.trim() === message) return index;
  return exact;
}

const callKey = ({ id, name }: { id: string; name: string }) => `${id} ${name}`;
const callKeysOf = (messages: Message[]) => messages.flatMap(({ calls }) => calls.map(callKey));
const itemIdsOf = (messages: Message[]) => messages.flatMap(({ id }) => id ?? []);
const wordsOf = (messages: Message[]) => messages.map(({ text }) => text.replace(/\s+/g, "")).join("");

/** Collects the changes to one request's items. Positions are always those of the items as the agent sent them. */
class HistoryEditor {
  readonly #api: ModelApi;
  readonly #request: ModelRequest;
  readonly #messages: Message[];
  /** For each item: what goes before it, and what stands in its place. */
  readonly #slots: { before: JsonObject[]; items: JsonObject[] }[];
  #isChanged = false;

  constructor(api: ModelApi, request: ModelRequest, messages: Message[]) {
    this.#api = api;
    this.#request = request;
    this.#messages = messages;
    this.#slots = request.items.map((item) => ({ before: [], items: [item] }));
  }

  result(): JsonObject[] | undefined {
    return this.#isChanged ? this.#slots.flatMap(({ before, items }) => [...before, ...items]) : undefined;
  }

  /** Hidden calls belong to the answer that they led to, so they go back only where that answer is. */
  restore(hidden: HiddenCalls, turn: Range, isSameThread: boolean): void {
    const { api, rounds, wasStreamed } = hidden;
    const last = rounds.at(-1) as AnsweredRound;
    const hiddenCalls = rounds.flatMap(({ results }) => results.map(({ call }) => call));
    const realCalls = last.answer.calls.filter((call) => !hiddenCalls.includes(call));
    const shown = api.readItems((wasStreamed ? rounds : [last]).flatMap(({ answer }) => answer.items));

    // 1. Find the agent's copy of the answer: by its ids, by its words, retold, or as the turn's answer in other words.
    const answers = this.#runsOf(turn, ({ role }) => role === "assistant");
    const marks = new Set([...realCalls.map(callKey), ...itemIdsOf(shown)]);
    const marksIn = (copy: Range) => [...callKeysOf(this.#at(copy)), ...itemIdsOf(this.#at(copy))];
    const plain = isSameThread ? answers.filter((copy) => callKeysOf(this.#at(copy)).length === 0) : [];
    const certain =
      answers.find((copy) => marksIn(copy).some((mark) => marks.has(mark))) ??
      plain.find((copy) => wordsOf(this.#at(copy)) === wordsOf(shown));
    const hasTool = this.#request.tools.some((tool) => hiddenCalls.some(({ name }) => name === tool.name));
    const isResultOfReal = ({ results }: Message) => results.some(({ id }) => realCalls.some((call) => call.id === id));
    const results = this.#runsOf(turn, (message) => message.results.length > 0).find(
      (run) => run.start >= (certain?.end ?? 0) && this.#at(run).some(isResultOfReal),
    );
    const retold = isSameThread && this.#request.tools.length > 0 ? this.#retelling(turn, shown, realCalls) : undefined;
    const copy = certain ?? (results ? undefined : (retold ?? (hasTool ? plain[0] : undefined)));

    // 2. If the provider stores the conversation, the request has only the results of the real calls.
    if (!copy) {
      const isStored = answers.length === 0;
      if (results && isStored) this.#addResults(results, last);
      return;
    }

    // 3. A faithful copy gives way to the model's own answers, which keeps reasoning next to the calls that it led to.
    const copied = this.#at(copy);
    const hasSameCalls = callKeysOf(copied).sort().join() === realCalls.map(callKey).sort().join();
    const isFaithful = realCalls.length > 0 ? results !== undefined : ["", wordsOf(shown)].includes(wordsOf(copied));
    const earlier = rounds.slice(0, -1).flatMap((round) => this.#itemsOf(round, api));
    const differs = last.results.length > 0 || wasStreamed;
    if (differs && copy !== retold && api === this.#api && hasSameCalls && isFaithful) {
      this.#replace(copy, [...earlier, ...last.answer.items]);
      if (results) this.#addResults(results, last);
      return;
    }

    // 4. Any other copy stays, and the hidden calls go before it.
    const inserted = [...earlier, ...this.#itemsOf(last)];
    const insertedIds = new Set(itemIdsOf(this.#api.readItems(inserted)));
    for (let index = copy.start; index < copy.end; index++)
      if (insertedIds.has(this.#messages[index]?.id ?? "")) this.#replace({ start: index, end: index + 1 }, []);
    this.#slots[copy.start]?.before.push(...inserted);
    this.#isChanged = true;
  }

  /** The user message that retells an answer, as ADK does for the agent that takes over from another. */
  #retelling(turn: Range, shown: Message[], realCalls: ToolCall[]): Range | undefined {
    const signs = [wordsOf(shown), ...realCalls.map(({ name }) => name)].filter(Boolean);
    const offset = this.#at(turn).findIndex(
      (message, at) => at > 0 && message.role === "user" && signs.some((sign) => wordsOf([message]).includes(sign)),
    );
    return offset < 0 ? undefined : { start: turn.start + offset, end: turn.start + offset + 1 };
  }

  /** A round's hidden calls and their results. If it was made in this API, that is the whole answer as it came. */
  #itemsOf({ answer, results }: AnsweredRound, madeIn?: ModelApi): JsonObject[] {
    if (results.length === 0) return [];
    const calls = madeIn === this.#api ? answer.items : this.#api.callItems(results.map(({ call }) => call));
    return [...calls, ...this.#api.resultItems(results)];
  }

  #addResults(run: Range, { answer, results }: AnsweredRound): void {
    if (results.length === 0) return;
    this.#replace(run, this.#api.addResults(this.#request.items.slice(run.start, run.end), results, answer.calls));
  }

  #replace({ start, end }: Range, items: JsonObject[]): void {
    for (const [offset, slot] of this.#slots.slice(start, end).entries()) slot.items = offset === 0 ? items : [];
    this.#isChanged = true;
  }

  #at({ start, end }: Range): Message[] {
    return this.#messages.slice(start, end);
  }

  /** Each unbroken run of messages that `belongs` accepts. */
  #runsOf(within: Range, belongs: (message: Message) => boolean): Range[] {
    const runs: Range[] = [];
    for (const [offset, message] of this.#at(within).entries()) {
      if (!belongs(message)) continue;
      const index = within.start + offset;
      const run = runs.at(-1);
      if (run?.end === index) run.end++;
      else runs.push({ start: index, end: index + 1 });
    }
    return runs;
  }
}
