// @ts-nocheck: test code has no annotations, and tsc reaches this file only because the scripts import it.

/** Builds the fake model's answers for each of OpenAI's two APIs. */

let serial = 0;

function callsOf({ toolCalls = [] }) {
  return toolCalls.map(({ id = `call_${++serial}`, name, arguments: given = {} }) => {
    return { id, name, arguments: typeof given === "string" ? given : JSON.stringify(given) };
  });
}

function usageOf({ usage = { input: 10, output: 5 } }, input, output) {
  return usage ? { [input]: usage.input, [output]: usage.output, total_tokens: usage.input + usage.output } : undefined;
}

function pieces(text) {
  return text?.match(/.{1,7}/gsu) ?? [];
}

export function chatAnswer(answer, { model }) {
  const calls = callsOf(answer).map(({ id, ...call }) => ({ id, type: "function", function: call }));
  const message = {
    role: "assistant",
    content: answer.text ?? null,
    refusal: answer.refusal ?? null,
    ...(calls.length > 0 && { tool_calls: calls }),
  };
  const finish_reason = answer.finish ?? (calls.length > 0 ? "tool_calls" : "stop");
  return {
    id: `chatcmpl-${++serial}`,
    object: "chat.completion",
    created: 1,
    model,
    choices: [{ index: 0, message, finish_reason, logprobs: null }],
    usage: usageOf(answer, "prompt_tokens", "completion_tokens"),
  };
}

export function chatEvents(answer, body) {
  const { choices, usage, ...head } = chatAnswer(answer, body);
  const [{ message, finish_reason }] = choices;
  const chunk = (fields) => ({ ...head, object: "chat.completion.chunk", ...fields });
  const deltas = [
    { role: "assistant", content: "" },
    ...pieces(message.content).map((content) => ({ content })),
    ...pieces(message.refusal).map((refusal) => ({ refusal })),
    ...(message.tool_calls ?? []).flatMap((call, index) => [
      { tool_calls: [{ index, ...call, function: { name: call.function.name, arguments: "" } }] },
      ...pieces(call.function.arguments).map((piece) => ({ tool_calls: [{ index, function: { arguments: piece } }] })),
    ]),
  ];
  return [
    ...deltas.map((delta) => chunk({ choices: [{ index: 0, delta, finish_reason: null }] })),
    chunk({ choices: [{ index: 0, delta: {}, finish_reason }] }),
    ...(usage && body.stream_options?.include_usage ? [chunk({ choices: [], usage })] : []),
    "[DONE]",
  ];
}

export function responsesAnswer(answer, { model }) {
  const content = [
    ...(answer.text ? [{ type: "output_text", text: answer.text, annotations: [] }] : []),
    ...(answer.refusal ? [{ type: "refusal", refusal: answer.refusal }] : []),
  ];
  const status = "completed";
  return {
    id: `resp_${++serial}`,
    object: "response",
    model,
    status: answer.finish ? "incomplete" : status,
    error: null,
    incomplete_details: answer.finish ? { reason: answer.finish.replace("length", "max_output_tokens") } : null,
    output: [
      { type: "reasoning", id: `rs_${++serial}`, summary: [], encrypted_content: `sealed-${serial}` },
      ...(content.length > 0 ? [{ type: "message", id: `msg_${++serial}`, role: "assistant", status, content }] : []),
      ...callsOf(answer).map(({ id, ...call }) => ({
        type: "function_call",
        id: `fc_${++serial}`,
        call_id: id,
        status,
        ...call,
      })),
    ],
    usage: usageOf(answer, "input_tokens", "output_tokens"),
  };
}

export function responsesEvents(answer, body) {
  const response = responsesAnswer(answer, body);
  return [
    { type: "response.created", response: { ...response, status: "in_progress", output: [], usage: null } },
    ...pieces(answer.text).map((delta) => ({ type: "response.output_text.delta", delta })),
    ...response.output.map((item, output_index) => ({ type: "response.output_item.done", output_index, item })),
    { type: `response.${response.status}`, response },
  ];
}
