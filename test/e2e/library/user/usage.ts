// A user's code, which must type-check and run against the packed library.
import {
  type Agent,
  type AgentFunction,
  type CheckFunction,
  grade,
  type MockFunction,
  type RunResult,
  run,
  type Scenario,
  TablereadError,
} from "tableread";

const greeting = {
  scenario: "greeting",
  tags: ["smoke"],
  persona: { style: "terse" },
  fixtures: {
    variables: { name: "Ada" },
    tools: { stock: { sequence: [{ returns: { left: 2 } }, { error: "down" }] } },
  },
  script: ["Hi", { caller: "I am {{name}}", expect: { contains: { $matches: "Hel+o" } } }],
  assertions: [{ any_of: [{ reply: "Hello" }, { tool_called: { name: "stock", times: { $gte: 1 } } }] }],
} as const satisfies Scenario;

export const total: CheckFunction<{ amount: number }> = ({ tool_calls }, { amount }) => ({
  pass: tool_calls.every((call) => call.arguments.amount === amount),
});
export const stock: MockFunction<{ item: string }> = ({ item }, { state }) => state[item];
export const desk: AgentFunction = async ({ message, call_tool }) => ({ reply: await call_tool("stock", { message }) });

export async function main(url: string): Promise<string> {
  const agent: Agent = { type: "http", url, timeout_seconds: 30 };
  const result: RunResult = await run({ agent, scenarios: [greeting], defaults: { trials: 2 } });
  const trial = result.scenarios[0]?.trials[0];
  if (!trial) return "no trial";
  const said = trial.transcript.flatMap((entry) => (entry.role === "agent" ? entry.text : []));
  const messages = said.map((content) => ({ role: "assistant", content }));
  const ofMessages = await grade(messages, { assertions: [{ transcript_contains: "Hello" }] });
  const ofTrial = await grade(trial, { assertions: [{ tool_not_called: "refund" }] });
  const place = await run({ agent: { ...agent, url: "ftp://" }, scenarios: [greeting] }).catch(
    (error: unknown) => error instanceof TablereadError && error.diagnostics[0]?.file,
  );
  return `${result.verdict} ${ofMessages.status} ${ofTrial.status} ${place}`;
}
