// Usage: forked with the delay in milliseconds. It does as little as it can, since it shares the cores being measured.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { AGENT_MODEL, JUDGE_MODEL, PROMPTFOO_JUDGE_MODEL, REPLY, TOOL, TOOL_AGENT_MODEL } from "./conversation.ts";

const delayMs = Number(process.argv[2]);
const reason = "The agent names the jetty.";
const judgement = { id: "c1", evidence: [{ turn: 4, quote: "at the jetty" }], reason, score: 1, verdict: "pass" };

function completion(model: string, content: string | null, more = {}, prompt_tokens = 80): [string, Buffer] {
  const finish_reason = content === null ? "tool_calls" : "stop";
  const choices = [{ index: 0, message: { role: "assistant", content, ...more }, finish_reason }];
  const usage = { prompt_tokens, completion_tokens: 20, total_tokens: prompt_tokens + 20 };
  const body = { id: "chatcmpl-1", object: "chat.completion", created: 0, model, choices, usage };
  return [model, Buffer.from(JSON.stringify(body))];
}

const ANSWERS = new Map([
  completion(AGENT_MODEL, REPLY),
  completion(JUDGE_MODEL, JSON.stringify({ criteria: [judgement] })),
  completion(PROMPTFOO_JUDGE_MODEL, JSON.stringify({ reason, pass: true, score: 1 })),
]);
const calls = { agent: 0, judge: 0, refused: 0 };
let bytes = 0;

function toolAgentAnswer(body: string): Buffer {
  const tokens = Math.ceil(body.length / 4);
  const call = { id: `call_${calls.agent}`, type: "function", function: { name: TOOL, arguments: "{}" } };
  const hasResult = body.startsWith('"role":"tool"', body.lastIndexOf('"role":'));
  return completion(TOOL_AGENT_MODEL, hasResult ? REPLY : null, hasResult ? {} : { tool_calls: [call] }, tokens)[1];
}

const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
  const chunks: Buffer[] = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", () => {
    const body = Buffer.concat(chunks).toString("latin1");
    bytes += body.length;
    const model = /"model":"([^"]+)"/.exec(body)?.[1] ?? "";
    const answer = model === TOOL_AGENT_MODEL ? toolAgentAnswer(body) : ANSWERS.get(model);
    if (!answer || request.url !== "/v1/chat/completions") {
      calls.refused++;
      return response.writeHead(404).end();
    }
    calls[model === AGENT_MODEL || model === TOOL_AGENT_MODEL ? "agent" : "judge"]++;
    const headers = { "content-type": "application/json", "content-length": answer.length };
    const send = () => response.writeHead(200, headers).end(answer);
    return delayMs > 0 ? setTimeout(send, delayMs) : send();
  });
});

server.listen({ host: "127.0.0.1", port: 0, backlog: 4096 }, () => {
  process.send?.((server.address() as AddressInfo).port);
});
process.on("message", () => process.send?.({ calls, bytes }));
process.on("disconnect", () => process.exit());
