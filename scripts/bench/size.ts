// How much runs store, and what it takes to write a large run's HTML report.
import { mkdtempSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { listRuns, loadRun } from "../../client/runs/history.ts";
import { type ModelRequest, startModel } from "../../test/fakes/model.ts";
import { commit } from "../../test/support/git.ts";
import { reword } from "../../test/support/reword.ts";
import {
  ASKS_FOR_CATALOGUE,
  CATALOGUE,
  catalogueAgent,
  sharingProject,
  WAYS_TO_SHARE,
} from "../../test/support/shared-mock.ts";
import { bytesIn, bytesOfObjects } from "../../test/support/stored-bytes.ts";
import { startWorkerd } from "../../test/support/workerd.ts";
import { runCli, writeProject } from "./columns.ts";
import { REPLY } from "./conversation.ts";
import { withModel } from "./model.ts";
import { allPassed, BenchError, measureNode } from "./process.ts";
import { markdownTable } from "./tables.ts";

interface Bench {
  cli: string;
  /** Empty, and removed afterwards. */
  folder: string;
  hosts: string[];
  shrink: number;
}

/** Each gives a title and a table. */
export const SIZE_ROWS: Record<string, (bench: Bench) => Promise<string>> = {
  "shared-mock": sharedMock,
  history,
  report,
};

const MOCK = { scenarios: 1000, underBytes: 5e6 };
const HISTORY = { runs: 300, scenarios: 10, underBytes: 8e6 };
const REPORT = { scenarios: 10_000, underSeconds: 6, underMegabytes: 300 };

const size = (bytes: number) => `${(bytes / 1e6).toFixed(1)} MB`;
const holds = (isMet: boolean) => (isMet ? "yes" : "**no**");

/** The last column says whether the target holds, which means nothing at a smaller scale. */
function tableOf(shrink: number, head: string[], rows: string[][]): string {
  const shown = (cells: string[]) => (shrink === 1 ? cells : cells.slice(0, -1));
  return markdownTable(shown(head), rows.map(shown));
}

/** Commits a project to `main`, so that its runs write baselines too. */
function commitProject(cwd: string, files = {}): void {
  commit(cwd, { ...files, ".gitignore": ".tableread/\nstatus.txt\nstorage/\n" });
}

function playInCi(cli: string, cwd: string, scenarios: number, flags: string[], env = {}) {
  return measureNode({ args: [cli, "run", ...flags], cwd, env: { CI: "true", ...env }, success: allPassed(scenarios) });
}

async function storedByOneRun(
  cli: string,
  cwd: string,
  scenarios: number,
  flags: string[],
  host: string,
): Promise<number> {
  if (host === "embedded") {
    await playInCi(cli, cwd, scenarios, flags);
    return bytesIn(join(cwd, ".tableread"));
  }
  const persist = join(cwd, "storage");
  const { url, token, close } = await startWorkerd({ persist });
  await playInCi(cli, cwd, scenarios, flags, { TABLEREAD_API_URL: url, TABLEREAD_API_TOKEN: token }).finally(close);
  return bytesOfObjects(persist);
}

/** Gives `work` a model that keeps no requests, since they would fill the memory. */
async function withFakeModel<T>(respond: Parameters<typeof startModel>[0], work: (url: string) => Promise<T>) {
  const model = await startModel((request: ModelRequest) => {
    model.requests.length = 0;
    return respond(request);
  });
  return work(model.url).finally(model.close);
}

function sharedMock({ cli, folder, hosts, shrink }: Bench): Promise<string> {
  const count = Math.ceil(MOCK.scenarios / shrink);
  const usual = { way: "the config's defaults", line: "Hello.", returns: CATALOGUE, flags: [] as string[] };
  const cases = [
    ...Object.keys(WAYS_TO_SHARE).map((way) => ({ ...usual, title: `Through ${way}`, way })),
    { ...usual, title: "Defaults, called in every trial", line: ASKS_FOR_CATALOGUE },
    { ...usual, title: "Defaults, with `--reuse`", flags: ["--reuse"] },
    { ...usual, title: "Defaults, called and with `--reuse`", line: ASKS_FOR_CATALOGUE, flags: ["--reuse"] },
    { ...usual, title: "For comparison, a mock of one word", returns: "kayaks" },
  ];
  return withFakeModel(catalogueAgent, async (url) => {
    const rows = [];
    for (const { title, way, flags, ...suite } of cases) {
      const stored = [];
      for (const host of hosts) {
        const cwd = mkdtempSync(join(folder, "project-"));
        commitProject(cwd, sharingProject(way, { count, ...suite }, url));
        stored.push(await storedByOneRun(cli, cwd, count, flags, host));
      }
      rows.push([title, ...stored.map(size), holds(Math.max(...stored) < MOCK.underBytes)]);
    }
    const table = tableOf(shrink, ["How the mock is shared", ...hosts, `Under ${size(MOCK.underBytes)}`], rows);
    return `What one run of ${count} scenarios with the same 100 KB mock stores.\n\n${table}`;
  });
}

function history({ cli, folder, shrink }: Bench): Promise<string> {
  const { scenarios, underBytes } = HISTORY;
  const runs = Math.ceil(HISTORY.runs / shrink);
  const ruling = { id: "c1", evidence: [{ turn: 4, quote: "at the jetty" }], score: 1, verdict: "pass" };
  const respond = ({ role }: ModelRequest) =>
    role === "judge"
      ? JSON.stringify({ criteria: [{ ...ruling, reason: reword("It names the jetty.") }] })
      : reword(REPLY);
  return withFakeModel(respond, async (modelUrl) => {
    writeProject({ row: { name: "history", scenarios, delayMs: 0 }, folder, modelUrl });
    commitProject(folder);
    for (let run = 0; run < runs; run++) {
      commit(folder);
      await playInCi(cli, folder, scenarios, ["--reuse"]);
    }
    await requireRuns(folder, runs);
    const bytes = bytesIn(join(folder, ".tableread"));
    const table = tableOf(
      shrink,
      ["`.tableread/`", `Under ${size(underBytes)}`],
      [[size(bytes), holds(bytes < underBytes)]],
    );
    return `What ${runs} runs of ${scenarios} scenarios leave behind.\n\n${table}`;
  });
}

/** The size counts only if every run can still be read, with its conversations. */
async function requireRuns(cwd: string, count: number): Promise<void> {
  let whole = 0;
  for (const { run_id } of await listRuns({ cwd, env: {} }, { limit: count })) {
    const { scenarios } = await loadRun({ cwd, env: {} }, run_id);
    if (scenarios.filter(({ trials }) => trials[0]?.transcript.length).length === HISTORY.scenarios) whole++;
  }
  if (whole !== count) throw new BenchError(`Only ${whole} of the ${count} runs can be read whole.`);
}

async function report({ cli, folder, shrink }: Bench): Promise<string> {
  const { underSeconds, underMegabytes } = REPORT;
  const row = { name: "report", scenarios: Math.ceil(REPORT.scenarios / shrink), delayMs: 0 };
  await withModel(row, (modelUrl) => runCli(cli, { row, folder, modelUrl }));
  const args = ["--require", join(import.meta.dirname, "report-cpu.cjs"), cli, "show", "--html", "report.html"];
  const { megabytes } = await measureNode({ args, cwd: folder, success: allPassed(row.scenarios) });
  const cpuSeconds = Number(readFileSync(join(folder, "cpu.txt"), "utf8"));
  const file = join(folder, "report.html");
  const pages = readFileSync(file, "latin1").split("<article ").length - 1;
  if (pages !== row.scenarios) throw new BenchError(`The report has ${pages} trials, not ${row.scenarios}.`);
  const isMet = cpuSeconds < underSeconds && megabytes < underMegabytes;
  const table = tableOf(
    shrink,
    ["CPU time", "Peak memory", "The file", `Under ${underSeconds} s and ${underMegabytes} MB`],
    [[`${cpuSeconds.toFixed(1)} s`, `${Math.round(megabytes)} MB`, size(statSync(file).size), holds(isMet)]],
  );
  return `\`show --html\` of ${row.scenarios} scenarios.\n\n${table}`;
}
