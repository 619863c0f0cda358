// The Action's post step. It finishes what the main step left undone, if that was killed.
import { getInput, warning } from "@actions/core";
import { Api } from "../client/api.ts";
import { workerEndpoint } from "../client/endpoint.ts";
import { connect, explainGitHubError } from "./github.ts";
import { readInputs } from "./inputs.ts";
import { connectionOf, describeJob } from "./job.ts";
import { completeCheck } from "./publish/check.ts";
import { loadUnfinishedCheck, loadUnfinishedRun } from "./saved-state.ts";
import { readTrigger, workflowRunUrl } from "./trigger.ts";

// A check that a killed main step left in progress would hold up the pull request with no explanation.
const check = loadUnfinishedCheck();
if (check) {
  const summary = `The step could not finish its report. See [the workflow run](${workflowRunUrl()}).`;
  try {
    await completeCheck(connect(getInput("github-token")), check.id, { ...check, summary, annotations: [] });
  } catch (error) {
    warning(`The check is still open: ${explainGitHubError(error, "checks: write", false)}.`);
  }
}

// Nobody will read the result of a killed step's run, and it would go on spending.
const runId = loadUnfinishedRun();
if (runId) {
  try {
    const { apiUrl = "", apiToken } = connectionOf(describeJob(readInputs().inputs, readTrigger()));
    await new Api(workerEndpoint(apiUrl, apiToken)).cancel(runId);
  } catch (error) {
    warning(`The run ${runId} could not be cancelled. ${error instanceof Error ? error.message : error}`);
  }
}
