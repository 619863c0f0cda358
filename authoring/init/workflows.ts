import { isMap, parseDocument, YAMLSeq } from "yaml";
import nightly from "../../examples/workflows/nightly.yml" with { type: "text" };
import pullRequest from "../../examples/workflows/pull-request.yml" with { type: "text" };

export const PLACEHOLDER_ACTION = "OWNER/tableread@v0";

export interface WorkflowSettings {
  /** The config's folder from the repository's root, which is empty at the root. */
  directory: string;
  branch: string;
  action: string;
  /** The variables that a run reads. The model's key is passed in any case. */
  secrets: string[];
}

/** The example workflows, fitted to a project, by path from the repository's root. */
export function workflows(settings: WorkflowSettings): Record<string, string> {
  const name = ["tableread", ...(settings.directory.match(/[\p{L}\p{N}_]+/gu) ?? [])].join("-");
  return {
    [`.github/workflows/${name}.yml`]: fitted(pullRequest, name, settings),
    [`.github/workflows/${name}-nightly.yml`]: fitted(nightly, name, settings),
  };
}

function fitted(example: string, name: string, { directory, branch, action, secrets }: WorkflowSettings): string {
  const advice = action === PLACEHOLDER_ACTION ? "#" : "";
  const workflow = parseDocument(
    example.replace(/^# Copy to \S+(.*\n)/, (_, rest: string) => (advice ? advice + rest : "")),
  );
  if (workflow.hasIn(["on", "push"])) workflow.setIn(["on", "push", "branches", 0], branch);
  // Workflows of one name would share a concurrency group, and cancel each other.
  if (directory) workflow.set("name", `${workflow.get("name")} (${directory})`);
  const steps = workflow.getIn(["jobs", "scenarios", "steps"]);
  for (const step of steps instanceof YAMLSeq ? steps.items.filter(isMap) : []) {
    const change = (input: string, from: string, to: string) => {
      const value = step.getIn(["with", input]);
      if (typeof value !== "string" || !directory) return;
      step.setIn(["with", input], value.split(from).join(to));
    };
    const uses = String(step.get("uses"));
    if (uses === PLACEHOLDER_ACTION) {
      step.set("uses", action);
      if (directory) step.setIn(["with", "working-directory"], directory);
      for (const secret of secrets) step.setIn(["env", secret], `\${{ secrets.${secret} }}`);
    } else if (uses.startsWith("actions/cache/")) {
      change("path", ".tableread", `${directory}/.tableread`);
      for (const input of ["key", "restore-keys"]) change(input, "tableread-", `${name}-`);
    } else change("path", "reports/", `${directory}/reports/`);
  }
  return workflow.toString({ lineWidth: 0, flowCollectionPadding: false });
}
