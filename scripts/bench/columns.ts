import { execFileSync } from "node:child_process";
import { cpSync, globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { REPOSITORY, writeFiles } from "../../test/support/project.ts";
import { startWorkerd } from "../../test/support/workerd.ts";
import { AGENT_MODEL, callerLines, expectedAnswer, JUDGE_MODEL, PROMPT, RUBRIC } from "./conversation.ts";
import { allPassed, BenchError, type Measure, measureNode, peakMegabytes } from "./process.ts";
import type { Row } from "./rows.ts";

const EVERY_REPORT = ["json", "junit", "markdown", "html"].flatMap((format) => [`--${format}`, `report.${format}`]);

export interface Job {
  row: Row;
  /** Empty, and removed afterwards. */
  folder: string;
  modelUrl: string;
}

export type Column = (job: Job) => Promise<Measure>;

/** Lays the package out as an installation does, with a fresh bundle. Returns its executable. */
export function buildCli(folder: string): string {
  for (const name of ["bin", "package.json"]) cpSync(join(REPOSITORY, name), join(folder, name), { recursive: true });
  execFileSync(process.execPath, [join(REPOSITORY, "scripts/build.ts"), join(folder, "dist")], { stdio: "inherit" });
  return join(folder, "bin/tableread.js");
}

export function writeProject({ row, folder, modelUrl }: Job): void {
  const config = {
    agents: { desk: { type: "openai", model: AGENT_MODEL, base_url: modelUrl, prompt: PROMPT } },
    models: { judge: { model: JUDGE_MODEL, base_url: modelUrl } },
  };
  writeFiles(folder, { "tableread.yaml": stringify(config) });
  (row.isDataset ? writeDataset : writeScenarios)(folder, row.scenarios);
}

function writeScenarios(folder: string, count: number): void {
  for (let n = 0; n < count; n++) {
    const script = callerLines(n).map((caller) => ({ caller }));
    const scenario = { scenario: `booking_${n}`, script, assertions: [{ rubric: RUBRIC }] };
    writeFiles(folder, { [`scenarios/booking-${n}.yaml`]: stringify(scenario) });
  }
}

/** The same conversations as one scenario, whose judge compares the last answer with a column. */
function writeDataset(folder: string, size: number): void {
  const columns = callerLines(0).map((_, turn) => `line_${turn + 1}`);
  const script = columns.map((name) => ({
    caller: `{{${name}}}`,
    reference: name === columns.at(-1) ? "{{expected}}" : undefined,
  }));
  const rows = Array.from({ length: size }, (_, n) => [...callerLines(n), expectedAnswer(n)]);
  const scenario = { scenario: "booking", dataset: "bookings.csv", min_dataset_pass_rate: 0.9, script };
  writeFiles(folder, {
    "scenarios/booking.yaml": stringify(scenario),
    "scenarios/bookings.csv": [[...columns, "expected"], ...rows].map((cells) => `"${cells.join('","')}"\r\n`).join(""),
  });
}

export function runCli(cli: string, job: Job, worker?: { url: string; token: string }): Promise<Measure> {
  const { row, folder } = job;
  writeProject(job);
  return measureNode({
    args: [
      cli,
      "run",
      ...(row.atOnce ? ["--parallelism", String(row.atOnce)] : []),
      ...(row.isDataset ? EVERY_REPORT : []),
    ],
    cwd: folder,
    env: worker && { TABLEREAD_API_URL: worker.url, TABLEREAD_API_TOKEN: worker.token },
    success: allPassed(row.scenarios),
  });
}

/** Miniflare does not tell the id of the process that it starts. */
export function workerdStatusFile(): string {
  const isOurs = new RegExp(`^Name:\\s+workerd$.*^PPid:\\s+${process.pid}$`, "ms");
  const file = globSync("/proc/[0-9]*/status").find((path) => {
    try {
      return isOurs.test(readFileSync(path, "utf8"));
    } catch {
      // The process ended after it was listed.
      return false;
    }
  });
  if (!file) throw new BenchError("workerd is no longer running.");
  return file;
}

export async function runOnWorkerd(cli: string, job: Job): Promise<Measure> {
  const worker = await startWorkerd({ persist: join(job.folder, "storage") });
  try {
    const measure = await runCli(cli, job, worker);
    return { ...measure, serverMegabytes: peakMegabytes(workerdStatusFile()) };
  } finally {
    await worker.close();
  }
}

export function runFloor({ row, folder, modelUrl }: Job): Promise<Measure> {
  const work = {
    url: `${modelUrl}/chat/completions`,
    // With no delay to wait out, more connections only cost time.
    atOnce: row.delayMs > 0 ? row.scenarios : 50,
    conversations: Array.from({ length: row.scenarios }, (_, n) => callerLines(n)),
    prompt: PROMPT,
    rubric: RUBRIC,
    agentModel: AGENT_MODEL,
    judgeModel: JUDGE_MODEL,
  };
  writeFiles(folder, { "work.json": JSON.stringify(work) });
  const args = [join(import.meta.dirname, "floor.js"), "work.json"];
  return measureNode({ args, cwd: folder, success: allPassed(row.scenarios) });
}
