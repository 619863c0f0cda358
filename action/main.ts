import { setFailed } from "@actions/core";
import { listenForCancellation } from "./cancellation.ts";
import { readInputs } from "./inputs.ts";
import { describeJob } from "./job.ts";
import { logUntrusted } from "./log.ts";
import { Masks } from "./masks.ts";
import { writeOutputs } from "./outputs.ts";
import { type Outcome, play } from "./play.ts";
import { Publisher } from "./publisher.ts";
import { reportOf } from "./report.ts";
import { readTrigger } from "./trigger.ts";

async function main(): Promise<void> {
  const cancellation = listenForCancellation();
  const { inputs, mistakes } = readInputs();
  const masks = new Masks();
  masks.add([inputs["api-token"], inputs["github-token"]]);
  const job = describeJob(inputs, readTrigger());
  const publisher = new Publisher(job);

  const played: Outcome =
    mistakes.length > 0 ? { kind: "invalid", diagnostics: mistakes } : await play(job, cancellation, masks);
  const outcome = masks.redact(played);
  const report = reportOf(outcome, job);

  logUntrusted(report.log);
  if (report.conclusion !== "success") setFailed(report.title);
  await writeOutputs(job, outcome, report);
  await publisher.publish(report, outcome.kind === "result" ? outcome.result : undefined);
}

await main().catch((error) => setFailed(error));
// A run that outstayed its cancellation would keep the process alive.
process.stdout.write("", () => process.exit());
