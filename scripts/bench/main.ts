import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import setUpScratch from "../../test/support/global-setup.ts";
import { CALLS, callsTable } from "./calls.ts";
import { buildCli, type Column, type Job, runCli, runFloor, runOnWorkerd } from "./columns.ts";
import { costTable, metered, SLOW_CALL_MS } from "./cost.ts";
import { gatewayTable } from "./gateway.ts";
import { requireNamespaces, runIsolated } from "./isolation.ts";
import { LOGS, logsTable } from "./logs.ts";
import { CONVERSATIONS, longConversationsTable } from "./long-conversations.ts";
import { withModel } from "./model.ts";
import { BenchError, type Measure } from "./process.ts";
import { installPromptfoo, PROMPTFOO_VERSION, runPromptfoo } from "./promptfoo.ts";
import { ROWS, type Row, titleOf } from "./rows.ts";
import { SIZE_ROWS } from "./size.ts";
import { describeMeasure, figuresTable, type Result, targetsTable } from "./tables.ts";

const GATEWAY_ROW = "gateway";
const CALLS_ROW = "calls";
const LOGS_ROW = "logs";
const LONG_ROW = "long";
const GATEWAY_CALLS = 150;
const ROW_NAMES = [
  ...ROWS.map(({ name }) => name),
  LONG_ROW,
  GATEWAY_ROW,
  CALLS_ROW,
  LOGS_ROW,
  ...Object.keys(SIZE_ROWS),
];
const HOSTS = ["embedded", "workerd"];
const COLUMN_NAMES = [...HOSTS, "floor"];
const SHORT_SECONDS = 8;
const WARM_UP: Row = { name: "warm-up", scenarios: 1, delayMs: 0 };

interface Options {
  rows: string[];
  columns: string[];
  repeats: number;
  shrink: number;
  largeWorkerd?: boolean;
  cost: boolean;
  promptfoo?: boolean;
  promptfooDir?: string;
  isolated?: boolean;
}

async function inTemporaryFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "tableread-bench-"));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function runOnce<T>(row: Row, work: (job: Job) => Promise<T>): Promise<T> {
  return inTemporaryFolder((folder) => withModel(row, (modelUrl) => work({ row, folder, modelUrl })));
}

/** The run with the median time. The columns take turns, so that a busy moment does not fall on one alone. */
async function measureRow(row: Row, columns: [string, Column][], repeats: number): Promise<Result> {
  const runs = new Map<string, Measure[]>();
  for (let round = 0; round < repeats; round++) {
    for (const [name, column] of columns) {
      const earlier = runs.get(name) ?? [];
      if (earlier[0] && earlier[0].seconds >= SHORT_SECONDS) continue;
      const measure = await runOnce(row, column);
      console.error(`${titleOf(row)}; ${name}: ${describeMeasure(measure)}`);
      runs.set(name, [...earlier, measure]);
    }
  }
  const median = (all: Measure[]) => all.toSorted((a, b) => a.seconds - b.seconds)[Math.floor(all.length / 2)];
  return { row, measures: Object.fromEntries([...runs].map(([name, all]) => [name, median(all)])) };
}

function chosenColumns(cli: string, { columns, promptfooDir }: Options): [string, Column][] {
  const ours: [string, Column][] = [
    ["embedded", (job) => runCli(cli, job)],
    ["workerd", (job) => runOnWorkerd(cli, job)],
    ["floor", runFloor],
  ];
  const chosen = ours.filter(([name]) => columns.includes(name));
  if (promptfooDir) chosen.push(["promptfoo", (job) => runPromptfoo(promptfooDir, job)]);
  return chosen;
}

function conditions({ repeats, promptfooDir }: Options): string {
  const machine = `${availableParallelism()} cores (${cpus()[0]?.model}), Node ${process.versions.node}`;
  const peer = promptfooDir ? `, promptfoo ${PROMPTFOO_VERSION}` : "";
  const median = repeats > 1 ? ` A run under ${SHORT_SECONDS} s is the median of ${repeats}.` : "";
  return `Wall time and peak memory on ${machine}${peer}.${median}`;
}

async function benchmark(cli: string, options: Options): Promise<void> {
  // The bundled Worker is kept there from one start of workerd to the next.
  process.on("exit", setUpScratch());
  if (ROWS.some(({ name }) => options.rows.includes(name))) await timeRuns(cli, options);
  if (options.rows.includes(LONG_ROW)) {
    const table = await inTemporaryFolder((folder) => longConversationsTable(cli, folder));
    console.log(`\n${CONVERSATIONS} long conversations of a prompt agent on workerd.\n\n${table}`);
  }
  if (options.rows.includes(CALLS_ROW)) {
    const hosts = HOSTS.filter((name) => options.columns.includes(name));
    const table = await inTemporaryFolder((folder) => callsTable(cli, folder, hosts));
    console.log(`\nThe pacing of ${CALLS} SIP calls at once.\n\n${table}`);
  }
  if (options.rows.includes(LOGS_ROW)) {
    const count = Math.ceil(LOGS / options.shrink);
    const table = await inTemporaryFolder((folder) => logsTable(cli, folder, count));
    console.log(`\nGrading ${count} logs without a judge.\n\n${table}`);
  }
  for (const [name, measure] of Object.entries(SIZE_ROWS)) {
    if (!options.rows.includes(name)) continue;
    const hosts = HOSTS.filter((host) => options.columns.includes(host));
    console.log(`\n${await inTemporaryFolder((folder) => measure({ cli, folder, hosts, shrink: options.shrink }))}`);
  }
  if (!options.rows.includes(GATEWAY_ROW)) return;
  const calls = Math.ceil(GATEWAY_CALLS / options.shrink);
  const table = await inTemporaryFolder((folder) => gatewayTable(cli, folder, calls));
  console.log(`\nThe time that the gateway adds to a model call, over ${calls} calls each.\n\n${table}`);
}

async function timeRuns(cli: string, options: Options): Promise<void> {
  const columns = chosenColumns(cli, options);
  const rows = ROWS.filter(({ name }) => options.rows.includes(name)).map((row) => ({
    ...row,
    scenarios: Math.ceil(row.scenarios / options.shrink),
  }));
  // Fills the file cache and Node's compile cache.
  for (const [, column] of columns) await runOnce(WARM_UP, column);

  const takesLarge = (name: string) => (name === "workerd" ? options.largeWorkerd : name !== "promptfoo");
  const results: Result[] = [];
  for (const row of rows) {
    const able = columns.filter(
      ([name]) => (!row.isLarge || takesLarge(name)) && (!row.isDataset || HOSTS.includes(name)),
    );
    results.push(await measureRow(row, able, options.repeats));
  }
  const names = columns.map(([name]) => name);
  console.log(`${conditions(options)}\n\n${figuresTable(results, names)}`);
  if (names.includes("embedded") && options.shrink === 1) console.log(`\n${targetsTable(results)}`);

  const priced = rows.find(({ name }) => name === "default");
  if (!options.cost || !priced || !names.includes("workerd")) return;
  const slow = { ...priced, delayMs: SLOW_CALL_MS };
  console.log(`\n${costTable(slow, await runOnce(slow, (job) => metered((worker) => runCli(cli, job, worker))))}`);
}

/** Installs while there is still a network, then starts again without one. */
async function restartIsolated(directory: string): Promise<void> {
  requireNamespaces();
  installPromptfoo(directory);
  const again = [process.execPath, ...process.argv.slice(1), "--promptfoo-dir", directory, "--isolated"];
  process.exitCode = await runIsolated(again);
}

function positive(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It takes a whole number from 1.");
}

const options = new Command("npm run bench --")
  .description("Times whole runs against a loopback model, and prints Markdown tables.")
  .addOption(new Option("--rows <names...>", "the rows to measure").choices(ROW_NAMES).default(ROW_NAMES, "all"))
  .addOption(new Option("--columns <names...>", "what to run").choices(COLUMN_NAMES).default(COLUMN_NAMES, "all"))
  .option("--repeats <n>", `how often to measure a run of under ${SHORT_SECONDS} s`, positive, 3)
  .option("--shrink <n>", "divide the scenarios by this, for a quick try with no targets", positive, 1)
  .option("--large-workerd", "also play the rows of 10,000 on workerd")
  .option("--no-cost", "leave out the cost on Cloudflare")
  .option("--promptfoo", `add promptfoo ${PROMPTFOO_VERSION}, installed into a temporary folder`)
  .option("--promptfoo-dir <folder>", "add promptfoo, installed into this folder unless it is there already")
  .addOption(new Option("--isolated").hideHelp())
  .parse()
  .opts<Options>();

try {
  if (process.platform !== "linux") throw new BenchError("The benchmark reads memory from /proc, so it needs Linux.");
  await inTemporaryFolder((folder) =>
    (options.promptfoo || options.promptfooDir) && !options.isolated
      ? restartIsolated(resolve(options.promptfooDir ?? folder))
      : benchmark(buildCli(folder), options),
  );
} catch (error) {
  if (!(error instanceof BenchError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
