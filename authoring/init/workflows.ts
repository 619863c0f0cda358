import { isMap, parseDocument, YAMLSeq } from "yaml";
import nightly from "../../examples/workflows/nightly.yml" with { type: "text" };
import pullRequest from "../../examples/workflows/pull-request.yml" with { type: "text" };

export const PLACEHOLDER_ACTION = "OWNER/tableread@v0";

const PLACEHOLDER_COMMENT = `# ${PLACEHOLDER_ACTION} is a placeholder: name the repository and ref that you use.\n`;

export interface WorkflowSettings {
  /** The config's folder relative to the repository's root. It is empty for the root itself. */
  directory: string;
  branch: string;
  action: string;
  /** The variables that a run reads. The model's key is passed in any case. */
  secrets: string[];
}

/** Adapts the example workflows to a project, and returns them by their path from the repository's root. */
export function workflows(settings: WorkflowSettings): Record<string, string> {
  const name = ["tableread", ...(settings.directory.match(/[\p{L}\p{N}_]+/gu) ?? [])].join("-");
  return {
    [`.github/workflows/${name}.yml`]: adapt(pullRequest, settings),
    [`.github/workflows/${name}-nightly.yml`]: adapt(nightly, settings),
  };
}

function adapt(example: string, { directory, branch, action, secrets }: WorkflowSettings): string {
  // An example's first line says where to copy it, which `init` has done.
  const body = example.slice(example.indexOf("\n") + 1);
  const workflow = parseDocument(action === PLACEHOLDER_ACTION ? PLACEHOLDER_COMMENT + body : body);
  if (workflow.hasIn(["on", "push"])) workflow.setIn(["on", "push", "branches", 0], branch);
  // Workflows of one name would share a concurrency group, and cancel each other.
  if (directory) workflow.set("name", `${workflow.get("name")} (${directory})`);
  const steps = workflow.getIn(["jobs", "scenarios", "steps"]);
  for (const step of steps instanceof YAMLSeq ? steps.items.filter(isMap) : []) {
    const reports = step.getIn(["with", "path"]);
    if (step.get("uses") === PLACEHOLDER_ACTION) {
      step.set("uses", action);
      if (directory) step.setIn(["with", "working-directory"], directory);
      for (const secret of secrets) step.setIn(["env", secret], `\${{ secrets.${secret} }}`);
    } else if (directory && typeof reports === "string") {
      step.setIn(["with", "path"], reports.split("reports/").join(`${directory}/reports/`));
    }
  }
  return workflow.toString({ lineWidth: 0, flowCollectionPadding: false });
}
