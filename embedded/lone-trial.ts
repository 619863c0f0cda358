import { Switchboard } from "../core/calls/switchboard.ts";
import type { CompiledSuite } from "../core/suite/compile.ts";
import type { Scenario } from "../core/suite/plan.ts";
import { newTrialState, type Trial } from "../core/trial/state.ts";
import { Refusal } from "../worker/refusal.ts";
import { realIo } from "../worker/runner/io.ts";
import { ToolEndpoints } from "../worker/runner/tool-endpoints.ts";
import { ToolListener } from "./listener.ts";
import { nodeConnect } from "./node-connect.ts";
import { NodeTransport } from "./node-transport.ts";

/** Hosts one trial in memory, outside any run. Where its mocks cannot be served, `unserved` says why. */
export async function openLoneTrial(compiled: CompiledSuite, scenario: Scenario, signal: AbortSignal) {
  const transport = new NodeTransport();
  const switchboard = new Switchboard(transport, nodeConnect);
  const io = realIo(switchboard, signal);
  const trial: Trial = { state: newTrialState(io), scenario, plan: compiled.plan, seed: Date.now(), io };
  const settings = { secretKey: crypto.randomUUID() };
  const endpoints = new ToolEndpoints(settings);
  const listener = new ToolListener({ settings, runner: () => ({ serveTools: (call) => endpoints.serve(call) }) });
  const unserved: string[] = [];
  const origins = await listener.open(compiled).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    unserved.push(...(error.diagnostics ?? []).map(({ message }) => message));
    return undefined;
  });
  const opened = endpoints.open(trial, origins, { runId: crypto.randomUUID(), index: 0 });
  return {
    trial,
    unserved,
    hide: opened.hide,
    close() {
      opened.close();
      listener.close();
      switchboard.hangUpAll();
      transport.close();
    },
  };
}
