// The agent that gateway.ts starts. For each turn it makes the same model call many times, in turn directly and through
// the gateway, and answers with the time of each model call. A mocked tool makes two of one request.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import * as z from "zod";

const WARM_UP_CALLS = 50;
const { PORT, DIRECT_URL, OPENAI_BASE_URL, CALLS } = process.env;

const turnSchema = z.object({
  message: z.string(),
  variables: z.object({ stream: z.boolean(), kilobytes: z.number(), modelCalls: z.number() }),
});

const tools = [{ type: "function", function: { name: "find_order", parameters: { type: "object", properties: {} } } }];

async function timeCall(baseUrl: string | undefined, body: string): Promise<number> {
  const started = performance.now();
  const headers = { "content-type": "application/json", authorization: "Bearer sk-benchmark-0000" };
  const response = await fetch(`${baseUrl}/chat/completions`, { method: "POST", headers, body });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return performance.now() - started;
}

async function measure({ message, variables: { stream, kilobytes, modelCalls } }: z.infer<typeof turnSchema>) {
  const earlier = Array.from({ length: kilobytes }, (_, index) => ({
    role: index % 2 === 0 ? "user" : "assistant",
    content: `${index} `.padEnd(1000, "words "),
  }));
  const body = JSON.stringify({
    model: "m",
    stream,
    tools,
    messages: [...earlier, { role: "user", content: message }],
  });
  const times = { direct: [] as number[], gateway: [] as number[] };
  for (let call = -WARM_UP_CALLS; call < Number(CALLS); call++) {
    let direct = 0;
    for (let count = 0; count < modelCalls; count++) direct += await timeCall(DIRECT_URL, body);
    const gateway = await timeCall(OPENAI_BASE_URL, body);
    if (call < 0) continue;
    times.direct.push(direct / modelCalls);
    times.gateway.push(gateway / modelCalls);
  }
  return times;
}

createServer(async (request, response) => {
  const output = request.method === "POST" ? await measure(turnSchema.parse(await json(request))) : {};
  response.setHeader("content-type", "application/json").end(JSON.stringify({ output }));
}).listen(Number(PORT), "127.0.0.1");
