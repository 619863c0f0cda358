import type { Message, ToolCall } from "./events.ts";

export interface MadeCall {
  call: ToolCall;
  result?: Message;
  /** It began in an earlier run. */
  isEarlier?: boolean;
}

/**
 * The tool calls of one run. They are kept apart from the messages, since a snapshot may leave out a call that was
 * made, and in a list, since some models give every call the same id.
 */
export class RunCalls {
  readonly made: MadeCall[] = [];
  private readonly earlier: ToolCall[];

  constructor(earlier: ToolCall[]) {
    this.earlier = earlier;
  }

  latest(id: string): MadeCall | undefined {
    return this.made.findLast(({ call }) => call.id === id);
  }

  /** The call that a result with this id would answer. One that waited for approval began in an earlier run. */
  awaiting(id: string): MadeCall | undefined {
    const known = this.made.find(({ call, result }) => call.id === id && !result) ?? this.latest(id);
    const call = known ? undefined : this.earlier.findLast((call) => call.id === id);
    if (call) this.made.push({ call, isEarlier: true });
    return known ?? this.latest(id);
  }

  /** Takes in the calls and results of a snapshot's new messages, some of which may have been streamed already. */
  takeSnapshot(messages: Message[]): void {
    const listed: MadeCall[] = [];
    const answered = new Set<MadeCall>();
    for (const message of messages) {
      for (const call of message.toolCalls ?? []) {
        const isSame = ({ id, function: { name } }: ToolCall) => id === call.id && name === call.function.name;
        const known = this.made.find((other) => !listed.includes(other) && isSame(other.call));
        const made = Object.assign(known ?? {}, { call });
        if (!known) this.made.push(made);
        listed.push(made);
      }
      const id = message.toolCallId;
      const made = id && (listed.find((other) => other.call.id === id && !answered.has(other)) ?? this.awaiting(id));
      if (made) answered.add(Object.assign(made, { result: message }));
    }
  }
}
