import type { AgUiMessage, AgUiToolCall } from "./events.ts";

/** A tool call, with its result once that has arrived. */
export interface TrackedToolCall {
  call: AgUiToolCall;
  result?: AgUiMessage;
  /** True if the call started in an earlier run. */
  isEarlier?: boolean;
}

/**
 * Pairs the tool calls of one run with their results. They are kept apart from the messages, because a snapshot may
 * omit a call that did happen. They are in a list, not a map, because some models give every call the same id.
 */
export class ToolCallTracker {
  readonly all: TrackedToolCall[] = [];
  readonly #earlier: AgUiToolCall[];

  constructor(earlier: AgUiToolCall[]) {
    this.#earlier = earlier;
  }

  latest(id: string): TrackedToolCall | undefined {
    return this.all.findLast(({ call }) => call.id === id);
  }

  /** Finds the call that a result with this id belongs to. A call that waited for approval is from an earlier run. */
  callForResult(id: string): TrackedToolCall | undefined {
    const known = this.all.find(({ call, result }) => call.id === id && !result) ?? this.latest(id);
    const call = known ? undefined : this.#earlier.findLast((call) => call.id === id);
    if (call) this.all.push({ call, isEarlier: true });
    return known ?? this.latest(id);
  }

  /** Adds the calls and results of a snapshot's new messages, some of which may have been streamed already. */
  addSnapshot(messages: AgUiMessage[]): void {
    const listed: TrackedToolCall[] = [];
    const answered = new Set<TrackedToolCall>();
    for (const message of messages) {
      for (const call of message.toolCalls ?? []) {
        const isSame = ({ id, function: { name } }: AgUiToolCall) => id === call.id && name === call.function.name;
        const known = this.all.find((other) => !listed.includes(other) && isSame(other.call));
        const tracked = Object.assign(known ?? {}, { call });
        if (!known) this.all.push(tracked);
        listed.push(tracked);
      }
      const id = message.toolCallId;
      const tracked =
        id && (listed.find((other) => other.call.id === id && !answered.has(other)) ?? this.callForResult(id));
      if (tracked) answered.add(Object.assign(tracked, { result: message }));
    }
  }
}
