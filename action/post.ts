import { getInput, warning } from "@actions/core";
import { completeCheck } from "./check.ts";
import { connect, explainRefusal } from "./github.ts";
import { workflowRunUrl } from "./trigger.ts";
import { loadUnfinishedCheck } from "./unfinished-check.ts";

// A check that a killed main step left in progress would hold up the pull request with no explanation.
const check = loadUnfinishedCheck();
if (check) {
  const summary = `The step could not finish its report. See [the workflow run](${workflowRunUrl()}).`;
  try {
    await completeCheck(connect(getInput("github-token")), check.id, { ...check, summary, annotations: [] });
  } catch (error) {
    warning(`The check is still open: ${explainRefusal(error, "checks: write", false)}.`);
  }
}
