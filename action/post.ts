// The Action's post step. It finishes what the main step left undone, as when that was killed.
import { getInput, warning } from "@actions/core";
import { Api } from "../client/api.ts";
import { workerEndpoint } from "../client/endpoint.ts";
import { connect, explainGitHubError } from "./github.ts";
import { JobHistory } from "./history/job-history.ts";
import { readInputs } from "./inputs.ts";
import { connectionOf, describeJob } from "./job.ts";
import { completeCheck } from "./publish/check.ts";
import { updateSharedCheck } from "./publish/shared-check.ts";
import { loadUnfinishedCheck, loadUnfinishedRun } from "./saved-state.ts";
import { readTrigger, workflowRunUrl } from "./trigger.ts";

const job = describeJob(readInputs(), readTrigger());

// A check that a killed main step left in progress would hold up the pull request with no explanation.
const check = loadUnfinishedCheck();
if (check) {
  const summary = `The step could not finish its report. See [the workflow run](${workflowRunUrl()}).`;
  try {
    const github = connect(getInput("github-token"));
    if (!check.isComplete) await completeCheck(github, check.id, { ...check, summary, annotations: [] });
    await updateSharedCheck(github, job);
  } catch (error) {
    warning(`The check is still open: ${explainGitHubError(error, "checks: write", false)}.`);
  }
}

// Nobody will read the result of a killed step's run, and it would go on spending.
const runId = loadUnfinishedRun();
if (runId) {
  try {
    const { apiUrl = "", apiToken } = connectionOf(job);
    await new Api(workerEndpoint(apiUrl, apiToken)).cancel(runId);
  } catch (error) {
    warning(`The run ${runId} could not be cancelled. ${error instanceof Error ? error.message : error}`);
  }
}

// The history has changed if the main step could not save it, or if a later step has run `tableread verify`.
if ((await JobHistory.of(job)?.save()) === false)
  warning(
    "The history could not be saved to the Actions cache. Later jobs will have the earlier history, without this run.",
  );
