// @ts-nocheck: test code has no annotations, and tsc reaches this file only because the scripts import it.

/** What the fake model has answered so far. Later requests refer to it, and are checked against it. */
export class ModelHistory {
  /** Responses: each stored response's input and output, by its id. */
  threads = new Map();
  /** Responses: `{ item, stored, reasoning, next }` for each output item, by its id. */
  items = new Map();
  /** Anthropic: the thinking block of each answer, by its signature and by the id of each call that it led to. */
  thinking = new Map();
  /** Anthropic: the system prompt, tools and messages of each answer's thread, by the answer's id. */
  messageThreads = new Map();
  /** How often each call id that a test chose was issued. Some servers repeat ids, and then accept them repeated. */
  chosenCallIds = new Map();
  /** Chat Completions: the message of each answer. */
  messages = [];

  record({ api, body }, { toolCalls = [] }, answer) {
    for (const { id } of toolCalls) if (id) this.chosenCallIds.set(id, (this.chosenCallIds.get(id) ?? 0) + 1);
    if (api === "chat") this.messages.push(answer.choices[0].message);
    if (api === "responses") this.#recordResponse(body, answer);
    if (api === "anthropic") this.#recordThinking(answer.content);
    if (!body.thread) return;
    const messages = [...body.messages, { role: "assistant", content: answer.content }];
    this.messageThreads.set(answer.id, { system: body.system, tools: body.tools, messages });
  }

  /** An Anthropic request with what its thread holds. A thread's system prompt and tools cannot be sent again. */
  withMessageThread(body) {
    if (body.thread?.type !== "continue") return body;
    const held = this.messageThreads.get(body.thread.previous_message_id);
    if (!held || body.system || body.tools)
      throw new Error("the thread is unknown, or was sent a system prompt or tools");
    return { ...body, ...held, messages: [...held.messages, ...body.messages] };
  }

  /** A Responses request's whole input: the previous response's items, then its own with references resolved. */
  threadOf({ previous_response_id, input = [] }) {
    const own = typeof input === "string" ? [{ role: "user", content: input }] : input;
    return [
      ...(this.threads.get(previous_response_id) ?? []),
      ...own.map((item) => (isReference(item) && this.isStored(item.id) ? this.items.get(item.id).item : item)),
    ];
  }

  isStored(itemId) {
    return this.items.get(itemId)?.stored === true;
  }

  #recordResponse(body, { id, output, store }) {
    if (store) this.threads.set(id, [...this.threadOf(body), ...output]);
    const reasoning = output.find((item) => item.type === "reasoning");
    for (const [index, item] of output.entries()) {
      this.items.set(item.id, { item, stored: store, reasoning, next: output[index + 1] });
    }
  }

  #recordThinking([first, ...rest]) {
    if (first?.type !== "thinking") return;
    for (const key of [first.signature, ...rest.flatMap((block) => block.id ?? [])]) this.thinking.set(key, first);
  }
}

/** A reference may leave out its `type`. */
export function isReference(item) {
  return item.type === "item_reference" || (!item.type && !item.role);
}
