import { listen, readJson, sendJson } from "../support/server.ts";

const ROUTE = /^\/v1(?:beta|alpha)?\/models\/([^/:]+):(generateContent|streamGenerateContent)$/;

/**
 * The Gemini API on loopback, streamed or not. `respond` gets and gives what it does in ./model.ts: a request with
 * `system`, `messages`, `lastUser`, `toolResults` and `tools`, and then text, `{ text, toolCalls, usage }` or
 * `{ status, body }`. An answer may also have a `thought` and a `finishReason`.
 */
export async function startGemini(respond) {
  const requests = [];
  const { url, close } = await listen(async (incoming, response) => {
    const refuse = (code, status, message) => sendJson(response, code, { error: { code, status, message } });
    const [, model, method] = ROUTE.exec(incoming.url.split("?")[0]) ?? [];
    if (!model || incoming.method !== "POST") return refuse(404, "NOT_FOUND", `No method at ${incoming.url}`);
    if (!incoming.headers["x-goog-api-key"]) return refuse(403, "PERMISSION_DENIED", "An API key is needed.");
    const body = await readJson(incoming);
    if (!body.contents?.length || body.contents.some(({ parts }) => !parts?.length))
      return refuse(400, "INVALID_ARGUMENT", "Neither contents nor their parts may be empty.");
    const request = { model, ...normalise(body), body, headers: incoming.headers };
    requests.push(request);
    const outcome = await respond(request);
    if (outcome.status) return sendJson(response, outcome.status, outcome.body);
    const answer = typeof outcome === "string" ? { text: outcome } : outcome;
    if (method === "generateContent") return sendJson(response, 200, chunk(partsOf(answer, false), answer, true));
    const parts = partsOf(answer, true);
    const chunks = (parts.length > 0 ? parts.map((part) => [part]) : [[]]).map((some, index, all) =>
      chunk(some, answer, index === all.length - 1),
    );
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(chunks.map((one) => `data: ${JSON.stringify(one)}\r\n\r\n`).join(""));
  });
  return { url, requests, close };
}

function partsOf({ thought, text, toolCalls = [] }, wordByWord) {
  const texts = text === undefined ? [] : wordByWord ? text.split(/(?<= )/) : [text];
  return [
    ...(thought ? [{ text: thought, thought: true }] : []),
    ...texts.map((text) => ({ text })),
    ...toolCalls.map(({ name, arguments: args = {} }) => ({ functionCall: { name, args } })),
  ];
}

/** Every chunk of a stream has the counts so far. */
function chunk(parts, { usage = { input: 10, output: 5 }, finishReason = "STOP" }, isLast) {
  const output = isLast ? usage.output : 1;
  return {
    candidates: [{ ...(parts.length > 0 && { content: { role: "model", parts } }), ...(isLast && { finishReason }) }],
    usageMetadata: {
      promptTokenCount: usage.input,
      candidatesTokenCount: output,
      totalTokenCount: usage.input + output,
    },
  };
}

function normalise({ systemInstruction, contents, tools = [] }) {
  const textOf = ({ parts = [] } = {}) =>
    parts.flatMap(({ text, thought }) => (thought ? [] : (text ?? []))).join("\n");
  const messages = contents.flatMap((content) => {
    const results = content.parts.flatMap(({ functionResponse }) => functionResponse ?? []);
    if (results.length === 0)
      return { role: content.role === "model" ? "assistant" : "user", content: textOf(content) };
    return results.map(({ name, response }) => ({ role: "tool", name, content: JSON.stringify(response) }));
  });
  return {
    system: textOf(systemInstruction),
    messages,
    lastUser: messages.findLast(({ role }) => role === "user")?.content ?? "",
    toolResults: messages.slice(messages.findLastIndex(({ role }) => role !== "tool") + 1),
    tools: tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations.map(({ name }) => name)),
  };
}
