import { type Profile, randomLetters, withCallIds } from "./profile.ts";

/** Anthropic's OpenAI-compatible endpoint. It shows no thinking, and ignores `response_format` without a word. */
export const anthropic: Profile = {
  basePath: "/v1",
  model: "claude-opus-4-6",
  *problems({ body, messages }) {
    if ((body.n ?? 1) !== 1) yield "n: Input should be 1";
    if (messages.length === 0) yield "messages: at least one message is required";
    if (messages.some(({ role, content, toolCalls }) => role !== "tool" && !toolCalls && content.trim() === ""))
      yield "messages: text content blocks must be non-empty";
  },
  message({ reasoning_content: _, refusal: _refusal, ...message }, { role }) {
    const content = role === "agent" ? message.content : `Here it is:\n\n\`\`\`json\n${message.content}\n\`\`\``;
    return withCallIds({ ...message, content }, () => `toolu_${randomLetters(24)}`);
  },
};
