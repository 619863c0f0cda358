import { mkdir } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setFailed, setOutput } from "@actions/core";
import { audioToEmbed } from "../client/runs/recordings.ts";
import { writeText } from "../client/write-text.ts";
import type { Text } from "../report/formats.ts";
import { connectionOf, type Job } from "./job.ts";
import type { Report } from "./report.ts";
import type { Outcome } from "./run.ts";
import { workflowRunUrl } from "./trigger.ts";

const COUNTS = ["passed", "unchanged", "failed", "flaky", "errored", "blocking"] as const;

/**
 * Sets the outputs and writes the report files.
 * Every output is set even if nothing ran, for later steps to rely on.
 */
export async function writeOutputs(job: Job, outcome: Outcome, report: Report): Promise<void> {
  const { inputs, place } = job;
  const { view } = report;
  setOutput("verdict", view?.verdict ?? "errored");
  setOutput("run-id", view?.runId ?? "");
  setOutput("run-url", view?.url ?? workflowRunUrl());
  for (const name of COUNTS) setOutput(name, view?.totals[name] ?? 0);
  if (inputs.junit) await writeReport(resolve(place.cwd, inputs.junit), report.junit);
  const stem = view && join(process.env.RUNNER_TEMP ?? tmpdir(), `tableread-${encodeURIComponent(view.runId)}`);
  for (const format of ["json", "html"]) setOutput(`${format}-path`, stem ? `${stem}.${format}` : "");
  if (outcome.kind !== "result") return;

  const { result } = outcome;
  await writeReport(`${stem}.json`, () => JSON.stringify(result));
  const { offlineReportPieces } = await import("../report/html/index.tsx");
  const source = { ...place, paths: inputs.scenarios, ...connectionOf(job) };
  await writeReport(`${stem}.html`, async () => offlineReportPieces(result, await audioToEmbed(source, result)));
}

/** A file that cannot be written fails the step, but the result must still be published. */
async function writeReport(path: string, render: () => Text | Promise<Text>): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    writeText(path, await render());
  } catch (error) {
    setFailed(`Could not write ${path}: ${error instanceof Error ? error.message : error}`);
  }
}
