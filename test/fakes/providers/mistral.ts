import { pieces } from "../model-streams.ts";
import { answersIn, type Profile, randomLetters, unknownFields, withCallIds } from "./profile.ts";

const FIELDS = `model messages stream tools tool_choice parallel_tool_calls response_format temperature top_p max_tokens
  stop random_seed n presence_penalty frequency_penalty prediction prompt_mode reasoning_effort safe_prompt metadata`;

const thinking = (text) => ({ type: "thinking", thinking: [{ type: "text", text }] });

function* extraInputs(body) {
  for (const name of unknownFields(body, FIELDS)) yield ["body", name];
  for (const message of answersIn(body)) {
    for (const name of unknownFields(message, "role content tool_calls prefix")) yield ["body", "messages", name];
    for (const call of message.tool_calls ?? [])
      for (const name of unknownFields(call, "id type function index")) yield ["body", "tool_calls", name];
  }
}

/** Mistral with a reasoning model, whose `content` is a list of parts. It refuses every field that it does not know. */
export const mistral: Profile = {
  basePath: "/v1",
  model: "mistral-medium-latest",
  streamsUsage: true,
  *problems({ body, messages }) {
    const msg = "Extra inputs are not permitted";
    const detail = [...extraInputs(body)].map((loc) => ({ type: "extra_forbidden", loc, msg }));
    if (detail.length > 0) yield { status: 422, message: { detail } };
    for (const [at, { role, content, toolCalls = [] }] of messages.entries()) {
      if (role === "user" && messages[at - 1]?.role === "tool") yield "Unexpected role 'user' after role 'tool'";
      if (role === "assistant" && !content && toolCalls.length === 0)
        yield "Assistant message must have either content or tool_calls, but not none.";
      for (const { id } of toolCalls)
        if (!/^[a-z\d]{9}$/i.test(id)) yield `Tool call id was ${id} but must be a-z, A-Z, 0-9, with a length of 9.`;
    }
    if (messages.at(-1)?.role === "assistant") yield "Expected last role User or Tool for serving but got assistant";
  },
  message({ reasoning_content: thought, content, tool_calls, role }) {
    const parts = [thinking(thought), ...(content ? [{ type: "text", text: content }] : [])];
    const calls = tool_calls?.map(({ type: _, ...call }, index) => ({ ...call, index })) ?? null;
    return withCallIds({ role, content: thought ? parts : (content ?? ""), tool_calls: calls }, () => randomLetters(9));
  },
  // Thinking streams as lists of parts, and the words after it as plain text.
  deltas({ content, tool_calls }) {
    const [thought, text] = Array.isArray(content) ? [content[0].thinking[0].text, content[1]?.text] : ["", content];
    return [
      { role: "assistant", content: "" },
      ...pieces(thought).map((piece) => ({ content: [thinking(piece)] })),
      ...pieces(text).map((piece) => ({ content: piece })),
      ...(tool_calls ? [{ content: "", tool_calls }] : []),
    ];
  },
  errorBody: (_status, message) => ({
    object: "error",
    message,
    type: "invalid_request_error",
    param: null,
    code: null,
  }),
};
