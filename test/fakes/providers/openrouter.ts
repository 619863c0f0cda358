import { isDeepStrictEqual } from "node:util";
import { chatDeltas, pieces } from "../model-streams.ts";
import { answersIn, type Profile, randomLetters } from "./profile.ts";

const format = "anthropic-claude-v1";

/** OpenRouter in front of a model that signs its reasoning, and wants it back whole with each tool call. */
export const openRouter: Profile = {
  basePath: "/api/v1",
  model: "anthropic/claude-opus-4.6",
  streamsUsage: true,
  *problems({ body }, issued) {
    for (const { tool_calls, reasoning_details } of answersIn(body).filter((message) => message.tool_calls)) {
      const original = issued.find((message) => message.tool_calls?.[0].id === tool_calls[0].id);
      if (!original || !isDeepStrictEqual(reasoning_details, original.reasoning_details))
        yield "Invalid `signature` in `thinking` block";
    }
  },
  message({ reasoning_content: reasoning = "", ...message }) {
    const reasoning_details = [
      { type: "reasoning.text", text: reasoning, signature: randomLetters(20), format, index: 0 },
      { type: "reasoning.encrypted", data: randomLetters(20), format, index: 1 },
    ];
    return { ...message, reasoning, reasoning_details };
  },
  deltas({ reasoning_details: [{ text, signature, ...labels }, encrypted], ...message }) {
    return [
      ...["", ...pieces(text)].map((piece) => ({ reasoning: piece, reasoning_details: [{ ...labels, text: piece }] })),
      { reasoning: null, reasoning_details: [{ ...labels, signature }] },
      { reasoning_details: [encrypted] },
      ...chatDeltas(message).map((delta) => ({ ...delta, reasoning: null, reasoning_details: [] })),
    ].map((delta) => ({ role: "assistant", content: "", ...delta }));
  },
  errorBody(code, message) {
    if (code !== 400) return { error: { code, message } };
    const metadata = { provider_name: "Anthropic", raw: JSON.stringify({ error: { message } }) };
    return { error: { code, message: "Provider returned error", metadata } };
  },
};
