// @ts-nocheck: test code has no annotations, and tsc reaches this file only because the scripts import it.

/** Turns a whole answer of the fake model into the events that each API streams for it. */

export function pieces(text) {
  return text?.match(/.{1,7}/gsu) ?? [];
}

/** Whether an event of any of the APIs carries a piece of the reply's text. */
export function isTextDelta(event) {
  if (event.choices) return Boolean(event.choices[0]?.delta.content);
  return event.type === "response.output_text.delta" || event.delta?.type === "text_delta";
}

export function chatDeltas(message) {
  return [
    { role: "assistant", content: "" },
    ...pieces(message.reasoning_content).map((reasoning_content) => ({ reasoning_content })),
    ...pieces(message.content).map((content) => ({ content })),
    ...pieces(message.refusal).map((refusal) => ({ refusal })),
    ...(message.tool_calls ?? []).flatMap((call, index) => [
      { tool_calls: [{ index, ...call, function: { name: call.function.name, arguments: "" } }] },
      ...pieces(call.function.arguments).map((piece) => ({ tool_calls: [{ index, function: { arguments: piece } }] })),
    ]),
  ];
}

export function chatStream({ choices: [{ message, finish_reason }], usage, ...head }, body, profile = {}) {
  const withUsage = body.stream_options?.include_usage && !profile.streamsUsage;
  const chunk = (fields) => ({
    ...head,
    object: "chat.completion.chunk",
    ...(withUsage && { usage: null }),
    ...fields,
  });
  const deltas = (profile.deltas ?? chatDeltas)(message);
  return [
    ...(profile.opensStreamWith ? [profile.opensStreamWith] : []),
    ...deltas.map((delta) => chunk({ choices: [{ index: 0, delta, finish_reason: null }] })),
    chunk({ choices: [{ index: 0, delta: {}, finish_reason }], ...(profile.streamsUsage && { usage }) }),
    ...(usage && withUsage ? [chunk({ choices: [], usage })] : []),
    "[DONE]",
  ];
}

export function responsesStream(response) {
  const started = { ...response, status: "in_progress", incomplete_details: null, output: [], usage: null };
  const events = [
    { type: "created", response: started },
    { type: "in_progress", response: started },
    ...response.output.flatMap(itemEvents),
    { type: response.status, response },
  ];
  return events.map((event, sequence_number) => ({ ...event, type: `response.${event.type}`, sequence_number }));
}

/** For each type of output item: its fields when it is added, and the events that fill it in. */
const ITEMS = {
  reasoning: {
    empty: { summary: [], encrypted_content: undefined },
    fill: (item) => item.summary.flatMap(summaryEvents),
  },
  message: { empty: { status: "in_progress", content: [] }, fill: (item) => item.content.flatMap(contentEvents) },
  function_call: {
    empty: { status: "in_progress", arguments: "" },
    fill: (item) => textEvents("function_call_arguments", "arguments", item),
  },
};

function itemEvents(item, output_index) {
  const { empty, fill } = ITEMS[item.type];
  return [
    { type: "output_item.added", output_index, item: { ...item, ...empty } },
    ...fill(item).map((event) => ({ ...event, item_id: item.id, output_index })),
    { type: "output_item.done", output_index, item },
  ];
}

function summaryEvents(part, summary_index) {
  return [
    { type: "reasoning_summary_part.added", part: { ...part, text: "" } },
    ...textEvents("reasoning_summary_text", "text", part),
    { type: "reasoning_summary_part.done", part },
  ].map((event) => ({ ...event, summary_index }));
}

function contentEvents(part, content_index) {
  const field = part.type === "refusal" ? "refusal" : "text";
  return [
    { type: "content_part.added", part: { ...part, [field]: "" } },
    ...textEvents(part.type, field, part).map((event) => ({ ...event, logprobs: part.logprobs })),
    { type: "content_part.done", part },
  ].map((event) => ({ ...event, content_index }));
}

function textEvents(name, field, holder) {
  const deltas = pieces(holder[field]).map((delta) => ({ type: `${name}.delta`, delta }));
  return [...deltas, { type: `${name}.done`, [field]: holder[field] }];
}

/** For each type of content block: its fields when it starts, and the deltas that fill it in. */
const BLOCKS = {
  thinking: {
    empty: { thinking: "", signature: "" },
    fill: ({ thinking, signature }) => [
      ...pieces(thinking).map((piece) => ({ type: "thinking_delta", thinking: piece })),
      { type: "signature_delta", signature },
    ],
  },
  text: { empty: { text: "" }, fill: (block) => pieces(block.text).map((text) => ({ type: "text_delta", text })) },
  tool_use: {
    empty: { input: {} },
    // The first delta is empty, and a call with no arguments has no other.
    fill: ({ input }) =>
      ["", ...(Object.keys(input).length > 0 ? pieces(JSON.stringify(input)) : [])].map((partial_json) => {
        return { type: "input_json_delta", partial_json };
      }),
  },
};

export function anthropicStream(message) {
  const { content, stop_reason, stop_sequence, usage } = message;
  // The output count in `message_delta` is the total, so a reader that adds the two counts is one token out.
  const started = { ...message, content: [], stop_reason: null, usage: usage && { ...usage, output_tokens: 1 } };
  return [
    { type: "message_start", message: started },
    { type: "ping" },
    ...content.flatMap((block, index) => [
      { type: "content_block_start", index, content_block: { ...block, ...BLOCKS[block.type].empty } },
      ...BLOCKS[block.type].fill(block).map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    {
      type: "message_delta",
      delta: { stop_reason, stop_sequence },
      usage: usage && { output_tokens: usage.output_tokens },
    },
    { type: "message_stop" },
  ];
}
