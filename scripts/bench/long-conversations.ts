// A prompt agent on workerd that gets a large tool result in every turn. Each request carries the whole conversation, so
// the bytes sent grow with the square of the turns. Nothing else may grow faster, and saved state only by the turn.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { writeFiles } from "../../test/support/project.ts";
import { startWorkerd } from "../../test/support/workerd.ts";
import { workerdStatusFile } from "./columns.ts";
import { PROMPT, TOOL, TOOL_AGENT_MODEL } from "./conversation.ts";
import { metered } from "./cost.ts";
import { withCalls } from "./model.ts";
import { allPassed, cpuSeconds, measureNode, peakMegabytes } from "./process.ts";
import { holds, markdownTable } from "./tables.ts";

export const CONVERSATIONS = 5;
const TURNS = [10, 20] as const;
const RESULT_CHARACTERS = 100_000;
/** What a turn saves varies a little with its number. */
const TOLERANCE = 1.05;

type Worker = { url: string; token: string };

/** Plays the conversations, and returns the bytes that the model was sent. */
async function play(cli: string, folder: string, turns: number, worker: Worker): Promise<number> {
  const calls = { agent: CONVERSATIONS * turns * 2, judge: 0 };
  const { bytes } = await withCalls(calls, 0, (modelUrl) => {
    const desk = { type: "openai", model: TOOL_AGENT_MODEL, base_url: modelUrl, prompt: PROMPT };
    const scenario = {
      scenario: "long",
      trials: CONVERSATIONS,
      max_turns: turns,
      script: Array.from({ length: turns }, (_, turn) => `What is booked on day ${turn + 1}?`),
      fixtures: { tools: { [TOOL]: { returns: "Two kayaks at nine. ".repeat(RESULT_CHARACTERS / 20) } } },
      assertions: [{ tool_called: TOOL }],
    };
    writeFiles(folder, {
      "tableread.yaml": stringify({ agents: { desk: { ...desk, tools: [{ name: TOOL }] } } }),
      "scenarios/long.yaml": stringify(scenario),
    });
    const env = { TABLEREAD_API_URL: worker.url, TABLEREAD_API_TOKEN: worker.token };
    return measureNode({ args: [cli, "run"], cwd: folder, env, success: allPassed(1) });
  });
  return bytes;
}

async function measure(cli: string, folder: string, turns: number) {
  mkdirSync(folder);
  // The meter takes CPU time and memory of its own, so it gets a run of its own.
  const { bytesSavedByRunners } = await metered((worker) => play(cli, folder, turns, worker));
  const worker = await startWorkerd({ persist: join(folder, "storage") });
  try {
    const status = workerdStatusFile();
    const idle = cpuSeconds(status);
    const sent = (await play(cli, folder, turns, worker)) / 1e6;
    return { sent, cpu: cpuSeconds(status) - idle, memory: peakMegabytes(status), saved: bytesSavedByRunners / 1e6 };
  } finally {
    await worker.close();
  }
}

export async function longConversationsTable(cli: string, folder: string): Promise<string> {
  const short = await measure(cli, join(folder, "short"), TURNS[0]);
  const long = await measure(cli, join(folder, "long"), TURNS[1]);
  const growth = (name: keyof typeof short) => long[name] / short[name];
  const line = (title: string, name: keyof typeof short, unit: string, target?: [string, number]) => [
    title,
    ...[short, long].map((figures) => `${figures[name].toFixed(name === "memory" ? 0 : 1)} ${unit}`),
    growth(name).toFixed(2),
    ...(target ? [`grows no more than ${target[0]}`, holds(growth(name) <= target[1])] : ["", ""]),
  ];
  return markdownTable(
    ["Measure", ...TURNS.map((turns) => `${turns} turns`), "Times as much", "Target", "Holds"],
    [
      line("Sent to the model", "sent", "MB"),
      line("workerd's CPU time", "cpu", "s", ["the bytes sent", growth("sent")]),
      line("workerd's peak memory", "memory", "MB", ["the bytes sent", growth("sent")]),
      line("Saved by the Runners", "saved", "MB", ["the turns", (TURNS[1] / TURNS[0]) * TOLERANCE]),
    ],
  );
}
