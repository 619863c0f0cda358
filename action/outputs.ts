import { mkdir, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setFailed, setOutput } from "@actions/core";
import type { Job } from "./job.ts";
import type { Outcome } from "./play.ts";
import type { Report } from "./report.ts";
import { workflowRunUrl } from "./trigger.ts";

const COUNTS = ["passed", "failed", "flaky", "errored", "blocking"] as const;

/** Every output is set even when nothing was run, so that a later step can rely on `verdict`. */
export async function writeOutputs({ inputs, place }: Job, outcome: Outcome, report: Report): Promise<void> {
  const result = outcome.kind === "result" ? outcome.result : undefined;
  const apiUrl = inputs["api-url"];
  setOutput("verdict", result?.verdict ?? "errored");
  setOutput("run-id", result?.run_id ?? "");
  setOutput("run-url", result && apiUrl ? new URL(`/v1/test-runs/${result.run_id}`, apiUrl).href : workflowRunUrl());
  for (const name of COUNTS) setOutput(name, result?.[name] ?? 0);
  if (inputs.junit) await writeReport(resolve(place.cwd, inputs.junit), report.junit());
  if (!result) return setOutput("json-path", "");

  const jsonPath = join(process.env.RUNNER_TEMP ?? tmpdir(), `tableread-${encodeURIComponent(result.run_id)}.json`);
  setOutput("json-path", jsonPath);
  await writeReport(jsonPath, JSON.stringify(result));
}

/** A file that cannot be written fails the step, but the result must still be published. */
async function writeReport(path: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text);
  } catch (error) {
    setFailed(`Could not write ${path}: ${error instanceof Error ? error.message : error}`);
  }
}
