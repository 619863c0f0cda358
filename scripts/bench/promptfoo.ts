import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import * as z from "zod";
import { writeFiles } from "../../test/support/project.ts";
import type { Job } from "./columns.ts";
import { AGENT_MODEL, callerLines, PROMPT, PROMPTFOO_JUDGE_MODEL, RUBRIC } from "./conversation.ts";
import { requireIsolation } from "./isolation.ts";
import { allPassed, BenchError, type Measure, measureNode } from "./process.ts";

export const PROMPTFOO_VERSION = "0.126";

const manifest = z.object({ version: z.string(), bin: z.object({ promptfoo: z.string() }) });
const packageIn = (directory: string) => join(directory, "node_modules/promptfoo");

/** Install scripts are off, so none of its code runs while there is a network. */
export function installPromptfoo(directory: string): void {
  if (existsSync(join(packageIn(directory), "package.json"))) return;
  console.error(`Installing promptfoo ${PROMPTFOO_VERSION} into ${directory}.`);
  const flags = ["--prefix", directory, "--ignore-scripts", "--no-audit", "--no-fund"];
  const { status } = spawnSync("npm", ["install", ...flags, `promptfoo@${PROMPTFOO_VERSION}`], {
    stdio: ["ignore", process.stderr, process.stderr],
  });
  if (status !== 0) throw new BenchError("npm could not install promptfoo.");
}

function executableIn(directory: string): string {
  const { version, bin } = manifest.parse(JSON.parse(readFileSync(join(packageIn(directory), "package.json"), "utf8")));
  if (version.startsWith(`${PROMPTFOO_VERSION}.`)) return join(packageIn(directory), bin.promptfoo);
  throw new BenchError(`${directory} holds promptfoo ${version}, not ${PROMPTFOO_VERSION}.`);
}

function writeProject({ row, folder, modelUrl }: Job): void {
  const agent = { id: "file://provider.mjs", config: { url: `${modelUrl}/chat/completions`, model: AGENT_MODEL } };
  const judge = { id: `openai:chat:${PROMPTFOO_JUDGE_MODEL}`, config: { apiBaseUrl: modelUrl, apiKey: "unused" } };
  const config = {
    prompts: [PROMPT],
    providers: [agent],
    defaultTest: { options: { provider: judge } },
    tests: ["file://scenarios/*.yaml"],
  };
  writeFiles(folder, {
    "promptfooconfig.yaml": stringify(config),
    "provider.mjs": readFileSync(join(import.meta.dirname, "promptfoo-provider.js")),
  });
  for (let n = 0; n < row.scenarios; n++) {
    // A variable that is itself a list would become one test for each line.
    const vars = { script: { lines: callerLines(n) } };
    const test = { description: `booking_${n}`, vars, assert: [{ type: "llm-rubric", value: RUBRIC }] };
    writeFiles(folder, { [`scenarios/booking-${n}.yaml`]: stringify([test]) });
  }
}

export function runPromptfoo(directory: string, job: Job): Promise<Measure> {
  requireIsolation();
  const { row, folder } = job;
  writeProject(job);
  const concurrency = row.atOnce ? ["--max-concurrency", String(row.atOnce)] : [];
  return measureNode({
    args: [executableIn(directory), "eval", "--no-cache", "--no-table", "--no-progress-bar", ...concurrency],
    cwd: folder,
    env: {
      PROMPTFOO_CONFIG_DIR: join(folder, ".promptfoo"),
      PROMPTFOO_DISABLE_TELEMETRY: "1",
      PROMPTFOO_DISABLE_UPDATE: "1",
      PROMPTFOO_DISABLE_SHARING: "1",
      PROMPTFOO_DISABLE_REMOTE_GENERATION: "1",
    },
    success: allPassed(row.scenarios),
  });
}
