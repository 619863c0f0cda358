import { pieces } from "../model-streams.ts";
import { answersIn, type Profile, randomLetters, unknownFields } from "./profile.ts";

const FIELDS = `model messages stream stream_options tools tool_choice parallel_tool_calls response_format temperature
  top_p n stop max_tokens max_completion_tokens reasoning_effort extra_body`;
const STATUSES = { 400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED" };

const signatureOf = (call) => call.extra_content?.google?.thought_signature;

/** Gemini's OpenAI-compatible endpoint, with its thoughts included. Only an answer's first call is signed. */
export const gemini: Profile = {
  basePath: "/v1beta/openai",
  model: "gemini-3-flash-preview",
  *problems({ body, messages }, issued) {
    for (const name of unknownFields(body, FIELDS))
      yield `Invalid JSON payload received. Unknown name "${name}": Cannot find field.`;
    if (messages.length === 0) yield "* GenerateContentRequest.contents: contents is not specified";
    for (const [call] of answersIn(body).flatMap(({ tool_calls }) => (tool_calls ? [tool_calls] : []))) {
      if (!signatureOf(call)) yield "Function call is missing a thought_signature in functionCall parts.";
      else if (!issued.some(({ tool_calls }) => tool_calls && signatureOf(tool_calls[0]) === signatureOf(call)))
        yield "Corrupted thought signature.";
    }
  },
  message({ reasoning_content: thought, refusal: _, content, tool_calls, ...message }) {
    const extra_content = { google: { thought_signature: randomLetters(24) } };
    const text = `${thought ? `<thought>${thought}</thought>` : ""}${content ?? ""}`;
    const calls = tool_calls?.map((call, index) => (index === 0 ? { ...call, extra_content } : call));
    return { ...message, ...(text && { content: text }), ...(calls ? { tool_calls: calls } : { extra_content }) };
  },
  // Each call comes whole, and has no index.
  deltas: ({ content, tool_calls = [], extra_content }) =>
    [
      ...pieces(content).map((piece) => ({ content: piece })),
      ...tool_calls.map((call) => ({ tool_calls: [call] })),
      ...(extra_content ? [{ extra_content }] : []),
    ].map((delta) => ({ role: "assistant", ...delta })),
  errorBody: (code, message) => [{ error: { code, message, status: STATUSES[code] ?? "INTERNAL" } }],
};
