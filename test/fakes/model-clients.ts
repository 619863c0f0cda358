// How an agent talks to each model API: one request, and the items that it keeps of the answer and of its tools' results.
import { createParser } from "eventsource-parser";
import OpenAI from "openai";

export const AGENT_KEY = "sk-agent-7c1e09b4d2f6a835c0e1";

const openai = (env, headers) =>
  new OpenAI({ baseURL: env.OPENAI_BASE_URL, apiKey: AGENT_KEY, maxRetries: 0, defaultHeaders: headers });

async function post(url, headers, body, onEvent) {
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${response.status} ${await response.text()}`);
  if (!onEvent) return response.json();
  const parser = createParser({ onEvent: ({ data }) => onEvent(JSON.parse(data)) });
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) parser.feed(text);
}

const chat = {
  user: (content) => ({ role: "user", content }),
  assistant: (content) => ({ role: "assistant", content }),
  async ask({ env, headers, items, tools, stream, extra, onText }) {
    const { completions } = openai(env, headers).chat;
    const body = {
      model: "m",
      messages: [{ role: "system", content: "Be brief." }, ...items],
      ...(tools.length > 0 && { tools: tools.map((tool) => ({ type: "function", function: tool })) }),
      ...extra,
    };
    const answer = await (stream
      ? completions.stream(body).on("content", onText).finalChatCompletion()
      : completions.create(body));
    const { content, tool_calls } = answer.choices[0].message;
    const calls = (tool_calls ?? []).map(({ id, function: called }) => ({
      id,
      name: called.name,
      arguments: called.arguments,
    }));
    const sent = calls.map(({ id, ...called }) => ({ id, type: "function", function: called }));
    return {
      text: content,
      calls,
      items: [{ role: "assistant", content, ...(sent.length > 0 && { tool_calls: sent }) }],
    };
  },
  results: (results) => results.map(({ id, text }) => ({ role: "tool", tool_call_id: id, content: text })),
};

const responses = {
  user: chat.user,
  assistant: chat.assistant,
  async ask({ env, headers, items, tools, stream, extra, previous, onText }) {
    const client = openai(env, headers).responses;
    const body = {
      model: "m",
      instructions: "Be brief.",
      input: items,
      previous_response_id: previous || undefined,
      tools: tools.map((tool) => ({ type: "function", strict: false, ...tool })),
      ...extra,
    };
    let firstId: string | undefined;
    const answer = await (stream
      ? client
          .stream(body)
          .on("response.created", ({ response }) => {
            firstId = response.id;
          })
          .on("response.output_text.delta", ({ delta }) => onText(delta))
          .finalResponse()
      : client.create(body));
    const output = answer.output.map(({ parsed_arguments: _, ...item }) => item);
    return {
      id: firstId ?? answer.id,
      text: output
        .flatMap(({ type, content }) => (type === "message" ? content.map(({ text }) => text) : []))
        .join("\n\n"),
      calls: output.filter(({ type }) => type === "function_call").map((call) => ({ ...call, id: call.call_id })),
      items: output,
    };
  },
  results: (results) => results.map(({ id, text }) => ({ type: "function_call_output", call_id: id, output: text })),
};

const anthropic = {
  user: chat.user,
  assistant: chat.assistant,
  async ask({ env, headers, items, tools, stream, extra, previous, onText }) {
    const blocks = [];
    let id: string | undefined;
    let stops = 0;
    function onEvent({ type, index, content_block, delta, message }) {
      id ??= message?.id;
      if (type === "content_block_start" && blocks.push(content_block) !== index + 1)
        throw new Error("a gap in the blocks");
      if (type === "message_stop" && ++stops > 1) throw new Error("a second message");
      if (type !== "content_block_delta") return;
      for (const key of ["text", "thinking", "signature", "partial_json"])
        if (delta[key]) blocks[index][key] = (blocks[index][key] ?? "") + delta[key];
      if (delta.text) onText(delta.text);
    }
    const body = {
      model: "m",
      max_tokens: 1000,
      system: "Be brief.",
      messages: items,
      tools: tools.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters })),
      stream,
      ...(previous === "" && { thread: { type: "create" } }),
      ...(previous && {
        thread: { type: "continue", previous_message_id: previous },
        system: undefined,
        tools: undefined,
      }),
      ...extra,
    };
    const keys = { "x-api-key": AGENT_KEY, "anthropic-version": "2023-06-01", ...headers };
    const answer = await post(`${env.ANTHROPIC_BASE_URL}/v1/messages`, keys, body, stream && onEvent);
    if (stream && stops === 0) throw new Error("the stream did not end");
    const content =
      answer?.content ??
      blocks.map(({ partial_json: json, ...block }) => (json ? { ...block, input: JSON.parse(json) } : block));
    return {
      id: answer?.id ?? id,
      text: content.map(({ text = "" }) => text).join(""),
      calls: content
        .filter(({ type }) => type === "tool_use")
        .map((call) => ({ ...call, arguments: JSON.stringify(call.input) })),
      items: [{ role: "assistant", content }],
    };
  },
  results: (results) => [
    { role: "user", content: results.map(({ id, text }) => ({ type: "tool_result", tool_use_id: id, content: text })) },
  ],
};

const gemini = {
  user: (text) => ({ role: "user", parts: [{ text }] }),
  assistant: (text) => ({ role: "model", parts: [{ text }] }),
  async ask({ env, headers, items, tools, stream, onText }) {
    const parts = [];
    function onEvent({ candidates }) {
      parts.push(...(candidates[0].content?.parts ?? []));
      if (parts.at(-1)?.text && !parts.at(-1).thought) onText(parts.at(-1).text);
    }
    const method = stream ? "streamGenerateContent?alt=sse" : "generateContent";
    const body = {
      contents: items,
      tools: [{ functionDeclarations: tools }],
      systemInstruction: { parts: [{ text: "Be brief." }] },
    };
    const url = `${env.GOOGLE_GEMINI_BASE_URL}/v1beta/models/m:${method}`;
    const answer = await post(url, { "x-goog-api-key": AGENT_KEY, ...headers }, body, stream && onEvent);
    if (answer) parts.push(...answer.candidates[0].content.parts);
    return {
      text: parts.map(({ text = "", thought }) => (thought ? "" : text)).join(""),
      calls: parts.flatMap(({ functionCall: call }) =>
        call ? { name: call.name, arguments: JSON.stringify(call.args) } : [],
      ),
      items: [{ role: "model", parts }],
    };
  },
  results: (results) => [
    {
      role: "user",
      parts: results.map(({ name, text }) => ({ functionResponse: { name, response: JSON.parse(text) } })),
    },
  ],
};

export const MODEL_CLIENTS = { chat, responses, anthropic, gemini };
