import { isObject, tryParseJson } from "../../core/util/json.ts";
import { type Conversation, isFailure, type Message } from "./recordings.ts";

export interface ToolRoles {
  declared: string[];
  writing: string[];
  ending: string[];
}

/** The scenario that a person would write for this task: the customer's lines, the tools' answers, what must happen. */
export function scenarioOf(conversation: Conversation, tools: ToolRoles) {
  const { name, instructions, messages, expectedActions, expectedOutputs } = conversation;
  const script = messages.filter(({ role }) => role === "user").map(({ content }) => ({ caller: content }));
  const calls = expectedActions
    .filter((action) => tools.writing.includes(action.name))
    .map((action) => ({ name: action.name, with: action.arguments }));
  return {
    scenario: name,
    max_turns: script.length + 1,
    max_tool_steps: Math.max(messages.length, 1),
    fixtures: { variables: { recording: name, instructions }, tools: mocksOf(messages, tools) },
    script,
    assertions: [
      { tool_calls: { calls, only: tools.writing, succeeded: true } },
      ...expectedOutputs.map((output) => ({ transcript_contains: phraseOf(output) })),
    ],
  };
}

/** The recorded results that a mock can give, each with its tool. The engine refuses the other calls by itself. */
export function mockedResults(messages: Message[], { declared }: ToolRoles): Map<Message, string> {
  const results = new Map<Message, string>();
  let waiting: NonNullable<Message["tool_calls"]> = [];
  for (const message of messages) {
    if (message.role === "assistant") waiting = [...(message.tool_calls ?? [])];
    // Recordings reuse ids, so a result belongs to the latest call that has its id.
    const index = waiting.findIndex(({ id }) => id === message.tool_call_id);
    const called = index < 0 ? undefined : waiting.splice(index, 1)[0]?.function;
    if (called && declared.includes(called.name) && isObject(tryParseJson(called.arguments))) {
      results.set(message, called.name);
    }
  }
  return results;
}

function mocksOf(messages: Message[], tools: ToolRoles) {
  const byTool = Map.groupBy(mockedResults(messages, tools), ([, tool]) => tool);
  const answerOf = (result: Message) => (isFailure(result) ? { error: result.content } : { returns: result.content });
  return Object.fromEntries(
    [...byTool].map(([tool, results]) => [tool, { sequence: results.map(([result]) => answerOf(result)) }]),
  );
}

/** The benchmark looks for a number's digits anywhere, even inside a longer number, which `$number` would not. */
function phraseOf(output: string) {
  return /^\d+(\.\d+)?$/.test(output) ? { $matches: [...output].join(",?").replace(".", "\\.") } : output;
}
