// A library's help desk on the Vercel AI SDK. It takes its tools from an MCP server.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { createMCPClient } from "@ai-sdk/mcp";
import { openai } from "@ai-sdk/openai";
import { generateText, stepCountIs } from "ai";

const INSTRUCTIONS = `You are the help desk of Alder Street Library. Look a loan up before you say anything about it.
Renew a loan when asked, unless another reader has reserved the book. Give dates as YYYY-MM-DD. Be brief.`;

async function answer({ messages, mcp_url }) {
  // Only a test run may choose the tool server. In production it is always the real one.
  const url = process.env.UNDER_TEST ? mcp_url : process.env.LIBRARY_MCP_URL;
  const mcp = await createMCPClient({ transport: { type: "http", url } });
  try {
    const { text } = await generateText({
      // The Responses API: on Chat Completions, GPT-5.6 and later refuse tools while they reason.
      model: openai.responses(process.env.LIBRARY_MODEL ?? "gpt-6-luna"),
      system: INSTRUCTIONS,
      messages,
      tools: await mcp.tools(),
      stopWhen: stepCountIs(8),
    });
    return { reply: text };
  } finally {
    await mcp.close();
  }
}

createServer(async (request, response) => {
  if (request.method === "GET") return response.end("ok");
  try {
    const body = JSON.stringify(await answer(await json(request)));
    response.writeHead(200, { "content-type": "application/json" }).end(body);
  } catch (error) {
    response.writeHead(500).end(error.message);
  }
}).listen(Number(process.env.LIBRARY_PORT ?? 4320), "127.0.0.1");
