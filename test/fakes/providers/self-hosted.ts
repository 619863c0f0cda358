import { pieces } from "../model-streams.ts";
import { answersIn, type Profile, randomLetters, withCallIds } from "./profile.ts";

function hasBrokenArguments(body) {
  try {
    for (const { tool_calls = [] } of answersIn(body))
      for (const call of tool_calls) JSON.parse(call.function.arguments);
    return false;
  } catch {
    return true;
  }
}

/** Ollama with a thinking model. Each streamed call comes whole, with the index 0. */
export const ollama: Profile = {
  basePath: "/v1",
  model: "qwen3",
  isKeyless: true,
  *problems({ body }) {
    if (body.model !== ollama.model) yield { status: 404, message: `model '${body.model}' not found` };
    if (body.messages.some(({ content, tool_calls }) => content == null && !tool_calls))
      yield "invalid message content type: <nil>";
    if (hasBrokenArguments(body)) yield "invalid tool call arguments";
  },
  message: ({ reasoning_content: reasoning, refusal: _, content, ...message }) =>
    withCallIds({ ...message, content: content ?? "", reasoning }, () => `call_${randomLetters(8)}`),
  deltas: ({ reasoning, content, tool_calls = [] }) =>
    [
      ...pieces(reasoning).map((piece) => ({ reasoning: piece })),
      ...pieces(content).map((piece) => ({ content: piece })),
      ...tool_calls.map((call) => ({ tool_calls: [{ ...call, index: 0 }] })),
    ].map((delta) => ({ role: "assistant", content: "", ...delta })),
};

/**
 * vLLM with a tool parser and no reasoning parser. The chat template opens the thinking, so only its closing tag is in
 * the answer. The template also wants user and assistant to take turns.
 */
export const vllm: Profile = {
  basePath: "/v1",
  model: "Qwen/Qwen3-32B",
  isKeyless: true,
  *problems({ body, messages }) {
    if (body.model !== vllm.model) yield { status: 404, message: `The model \`${body.model}\` does not exist.` };
    if (body.stream_options && !body.stream) yield "Stream options can only be defined when `stream=True`.";
    if (hasBrokenArguments(body)) yield "Expecting value: line 1 column 1 (char 0)";
    if (messages.some(({ role }, at) => role === "user" && messages[at - 1]?.role === "user"))
      yield "Conversation roles must alternate user/assistant/user/assistant/...";
  },
  message({ reasoning_content: thought, content, ...message }) {
    const unused = { annotations: null, audio: null, function_call: null, reasoning: null, tool_calls: [] };
    const whole = { ...unused, ...message, content: thought ? `${thought}\n</think>\n\n${content ?? ""}` : content };
    return withCallIds(whole, () => `chatcmpl-tool-${randomLetters(32)}`);
  },
  errorBody: (code, message) => ({ error: { message, type: "BadRequestError", param: null, code } }),
};
