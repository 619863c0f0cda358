// An OpenAI Agents agent with a handoff. It sets up its own SDK, and exports gzipped JSON or protobuf as EXPORTER says.
const { getNodeAutoInstrumentations } = require("@opentelemetry/auto-instrumentations-node");
const { NodeSDK } = require("@opentelemetry/sdk-node");
const { OTLPTraceExporter } = require(`@opentelemetry/exporter-trace-otlp-${process.env.EXPORTER}`);

const traceExporter = new OTLPTraceExporter({ compression: "gzip" });
new NodeSDK({ traceExporter, instrumentations: getNodeAutoInstrumentations(), autoDetectResources: false }).start();

const { OpenAIAgentsInstrumentation } = require("@arizeai/openinference-instrumentation-openai-agents");
const agents = require("@openai/agents");
const { z } = require("zod");
const serve = require("./serve.cjs");

// This also removes the SDK's own exporter, which would send to OpenAI.
new OpenAIAgentsInstrumentation().manuallyInstrument(agents);

const findOrder = agents.tool({
  name: "find_order",
  description: "Finds an order.",
  parameters: z.object({ id: z.string() }),
  async execute({ id }) {
    if (id === "lost") throw new Error("no such order");
    return { status: "shipped" };
  },
});
const orders = new agents.Agent({ name: "Order desk", model: "m", tools: [findOrder] });
const triage = new agents.Agent({ name: "Triage", model: "m", handoffs: [orders] });

serve(async (message) => (await agents.run(triage, message)).finalOutput);
