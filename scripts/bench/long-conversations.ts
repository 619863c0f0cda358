// A prompt agent on workerd that gets a large tool result in every turn. Each request carries the whole conversation, so
// the bytes sent grow with the square of the turns. Nothing else may grow faster, and saved state only by the turn.
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import * as z from "zod";
import { writeFiles } from "../../test/support/project.ts";
import { startWorkerd } from "../../test/support/workerd.ts";
import { workerdStatusFile } from "./columns.ts";
import { PROMPT, TOOL, TOOL_AGENT_MODEL } from "./conversation.ts";
import { metered } from "./cost.ts";
import { withCalls } from "./model.ts";
import { allPassed, BenchError, cpuSeconds, measureNode, peakMegabytes } from "./process.ts";
import { holds, markdownTable } from "./tables.ts";

export const CONVERSATIONS = 5;
const TURNS = [10, 20] as const;
const RESULT_CHARACTERS = 100_000;
/** What a turn saves varies a little with its number. */
const TOLERANCE = 1.05;

type Worker = { url: string; token: string };
type Start = (files: Record<string, string>, worker: Worker) => Promise<unknown>;

function projectFor(modelUrl: string, turns: number): Record<string, string> {
  const desk = { type: "openai", model: TOOL_AGENT_MODEL, base_url: modelUrl, prompt: PROMPT, tools: [{ name: TOOL }] };
  const scenario = {
    scenario: "long",
    trials: CONVERSATIONS,
    max_turns: turns,
    script: Array.from({ length: turns }, (_, turn) => `What is booked on day ${turn + 1}?`),
    fixtures: { tools: { [TOOL]: { returns: "Two kayaks at nine. ".repeat(RESULT_CHARACTERS / 20) } } },
    assertions: [{ tool_called: TOOL }],
  };
  return { "tableread.yaml": stringify({ agents: { desk } }), "scenarios/long.yaml": stringify(scenario) };
}

/** With no client there is no relay, so the Worker calls the model itself, as it does a hosted one. */
const startDirectly: Start = async (files, { url, token }) => {
  const headers = { authorization: `Bearer ${token}`, prefer: "wait" };
  const response = await fetch(`${url}/v1/test-runs`, { method: "POST", headers, body: JSON.stringify({ files }) });
  const { verdict } = z.object({ verdict: z.unknown() }).parse(await response.json());
  if (verdict !== "passed") throw new BenchError(`The long conversations did not pass (HTTP ${response.status}).`);
};

async function measure(start: Start, turns: number, folder: string) {
  const calls = { agent: CONVERSATIONS * turns * 2, judge: 0 };
  const play = (worker: Worker) => withCalls(calls, 0, (modelUrl) => start(projectFor(modelUrl, turns), worker));
  // The meter takes CPU time and memory of its own, so it gets a run of its own.
  const { bytesSavedByRunners } = await metered(play);
  const worker = await startWorkerd({ persist: mkdtempSync(join(folder, "storage-")) });
  try {
    const status = workerdStatusFile();
    const idle = cpuSeconds(status);
    const sent = (await play(worker)).bytes / 1e6;
    const cpu = cpuSeconds(status) - idle;
    return { turns, sent, cpu, memory: peakMegabytes(status), saved: bytesSavedByRunners / 1e6 };
  } finally {
    await worker.close();
  }
}

export async function longConversationsTable(cli: string, folder: string): Promise<string> {
  const startRelayed: Start = (files, { url, token }) => {
    writeFiles(folder, files);
    const env = { TABLEREAD_API_URL: url, TABLEREAD_API_TOKEN: token };
    return measureNode({ args: [cli, "run"], cwd: folder, env, success: allPassed(1) });
  };
  const rows: string[][] = [];
  for (const [route, start] of Object.entries({ Directly: startDirectly, Relayed: startRelayed })) {
    const short = await measure(start, TURNS[0], folder);
    const long = await measure(start, TURNS[1], folder);
    for (const { turns, sent, cpu, memory, saved } of [short, long]) {
      const figures = [
        `${sent.toFixed(0)} MB`,
        `${cpu.toFixed(1)} s`,
        `${memory.toFixed(0)} MB`,
        `${saved.toFixed(1)} MB`,
      ];
      rows.push([`${route}, ${turns} turns`, ...figures]);
    }
    const growth = (name: keyof typeof short) => long[name] / short[name];
    const within = (name: keyof typeof short, most: number) =>
      `${growth(name).toFixed(2)}: ${holds(growth(name) <= most)}`;
    const sent = growth("sent");
    const targets = [within("cpu", sent), within("memory", sent), within("saved", growth("turns") * TOLERANCE)];
    rows.push(["Growth, and whether it holds", sent.toFixed(2), ...targets]);
  }
  return markdownTable(
    ["Model calls", "Sent to the model", "workerd's CPU", "workerd's peak memory", "Saved state"],
    rows,
  );
}
