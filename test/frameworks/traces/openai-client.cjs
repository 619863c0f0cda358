// An agent with a tool loop of its own, of which only the model's client is instrumented.
if (process.env.OPENLLMETRY) new (require("@traceloop/instrumentation-openai").OpenAIInstrumentation)().enable();

const { OpenAI } = require("openai");
const serve = require("./serve.cjs");

const client = new OpenAI();
const tools = [{ type: "function", function: { name: "find_order", parameters: { type: "object" } } }];

serve(async (content) => {
  const messages = [{ role: "user", content }];
  for (;;) {
    const { message } = (await client.chat.completions.create({ model: "m", messages, tools })).choices[0];
    if (!message.tool_calls?.length) return message.content;
    const results = message.tool_calls.map(({ id }) => ({
      role: "tool",
      tool_call_id: id,
      content: '{"status":"shipped"}',
    }));
    messages.push(message, ...results);
  }
});
