// An AI SDK agent. INTEGRATIONS names the classes of @ai-sdk/otel that write its spans.
const { openai } = require("@ai-sdk/openai");
const otel = require("@ai-sdk/otel");
const { generateText, registerTelemetry, stepCountIs, streamText, tool } = require("ai");
const { z } = require("zod");
const serve = require("./serve.cjs");

for (const name of process.env.INTEGRATIONS.split(",")) registerTelemetry(new otel[name]());

const find_order = tool({
  inputSchema: z.object({ id: z.string() }),
  async execute({ id }) {
    if (id === "lost") throw new Error("no such order");
    return { status: "shipped" };
  },
});

serve(async (prompt) => {
  const generate = process.env.STREAM ? streamText : generateText;
  return (await generate({ model: openai.chat("m"), prompt, tools: { find_order }, stopWhen: stepCountIs(5) })).text;
});
