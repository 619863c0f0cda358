// The Action's main step: runs the suite, and publishes what came of it.
import { setFailed } from "@actions/core";
import { JobHistory } from "./history/job-history.ts";
import { readInputs } from "./inputs.ts";
import { describeJob } from "./job.ts";
import { logUntrusted, SecretRedactor } from "./log.ts";
import { writeOutputs } from "./outputs.ts";
import { Publisher } from "./publish/publisher.ts";
import { reportOf } from "./report.ts";
import { listenForCancellation, type Outcome, runJob } from "./run.ts";
import { readTrigger } from "./trigger.ts";

async function main(): Promise<void> {
  const cancellation = listenForCancellation();
  const read = readInputs();
  const { inputs, diagnostics } = read;
  const redactor = new SecretRedactor();
  redactor.add([inputs["api-token"], inputs["github-token"]]);
  const job = describeJob(read, readTrigger());
  const publisher = new Publisher(job);
  const history = diagnostics.length === 0 ? JobHistory.of(job) : undefined;
  await history?.restore(cancellation.signal);

  const unredacted: Outcome =
    diagnostics.length > 0 ? { kind: "invalid", diagnostics } : await runJob(job, cancellation, redactor);
  const outcome = redactor.redact(unredacted);
  const report = reportOf(outcome, job);

  logUntrusted(report.log);
  if (report.conclusion !== "success") setFailed(report.title);
  await writeOutputs(job, outcome, report);
  await publisher.publish(report);
  // A cancelled step has seconds left, so it leaves this to the post step, which also tries again after a failure.
  if (!cancellation.signal.aborted) await history?.save(cancellation.signal);
}

await main().catch((error) => setFailed(error));
// A cancelled run that has not stopped would keep the process alive.
process.stdout.write("", () => process.exit());
