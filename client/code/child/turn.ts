// Calls a `type: module` agent with one turn.
import { AsyncLocalStorage } from "node:async_hooks";
import { subscribe } from "node:diagnostics_channel";
import type { TurnRequest, TurnResponse } from "../../../core/net/code-protocol.ts";
import type { Json } from "../../../core/util/json.ts";
import type { ToolAnswer } from "../messages.ts";
import { asJson, type UserFunction } from "./function.ts";

const turnBaggage = new AsyncLocalStorage<string | undefined>();

// Marks each `fetch` to loopback, where the gateway listens, with its turn. So the agent need not forward a header.
subscribe("undici:request:create", (message) => {
  const { request } = message as { request: { origin: string | URL; addHeader(name: string, value: string): void } };
  const baggage = turnBaggage.getStore();
  if (baggage && String(request.origin).startsWith("http://127.0.0.1:")) request.addHeader("baggage", baggage);
});

export async function runTurn(
  agent: UserFunction,
  { turn, baggage }: TurnRequest,
  askMock: (name: string, body: string) => Promise<ToolAnswer>,
): Promise<TurnResponse> {
  async function call_tool(name: string, args: unknown = {}): Promise<Json> {
    // A model gives its arguments as JSON text, which an agent may pass straight on.
    const answer = await askMock(String(name), typeof args === "string" ? args : JSON.stringify(args));
    if ("error" in answer) throw new Error(answer.error);
    return answer.result;
  }
  const startedAt = performance.now();
  const answer = await turnBaggage.run(baggage, () => agent({ ...turn, call_tool }));
  return { answer: asJson(answer), ms: Math.round(performance.now() - startedAt) };
}
