// Reads the repository's GitHub workflows for the mistakes that show only once a job has started.
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { Checkout } from "../../client/project/checkout.ts";
import { locateProject, type ProjectPaths } from "../../client/project/locate.ts";
import { ProjectFiles } from "../../core/config/files.ts";
import { Problems } from "../../core/config/problems.ts";
import type { Located } from "../../core/config/yaml/located.ts";
import { InvalidInput } from "../../core/types/diagnostic.ts";
import { failed, failuresOf, type Outcome, ok, placed, skipped, warning } from "./finding.ts";

const FOLDER = ".github/workflows";
const PLACEHOLDER_OWNER = "OWNER/";
const OWN_TOKEN = /github\.token|secrets\.GITHUB_TOKEN/i;

/** A step that uses the Action. */
interface ActionStep {
  workflow: Located;
  job: Located;
  step: Located;
}

/** Checks each step that runs this project with the Action. */
export function checkWorkflows(project: ProjectPaths): Outcome[] {
  const checkout = new Checkout(project.root);
  const outcomes = checkout
    .find(FOLDER, "*.{yml,yaml}")
    .sort()
    .flatMap((path) => checkWorkflow(path, checkout, project));
  if (outcomes.length > 0) return outcomes;
  return [skipped(`No workflow in ${FOLDER} runs this project with the Action.`, "`tableread init` writes two.")];
}

function checkWorkflow(path: string, checkout: Checkout, project: ProjectPaths): Outcome[] {
  const problems = new Problems();
  const files = new ProjectFiles(checkout, problems);
  const text = files.text(path);
  const workflow = text === undefined ? undefined : files.single(path);
  if (!workflow) {
    // A workflow that is commented out, or that is broken and is not ours, is none of our business.
    const isOurs = text === undefined || /^[^#\n]*tableread/im.test(text);
    return isOurs ? failuresOf(problems.toError(), "Correct the file: GitHub cannot read it either.") : [];
  }
  return workflow
    .at("jobs")
    .entries()
    .flatMap(([, job]) =>
      job
        .at("steps")
        .items()
        .filter((step) => usesAction(step, checkout))
        .flatMap((step) => checkStep({ workflow, job, step }, project)),
    );
}

/** A copy of the Action may have any name, so it is also known by the step's id and, if it is local, by its own name. */
function usesAction(step: Located, checkout: Checkout): boolean {
  const uses = step.at("uses").text;
  if (uses === undefined) return false;
  if (step.at("id").text === "tableread") return true;
  if (!uses.startsWith("./")) return /^[^/]+\/[^@]*tableread/i.test(uses);
  const action = new ProjectFiles(checkout, new Problems()).single(posix.join(uses, "action.yml"));
  return action?.at("name").text === "Tableread";
}

/** The config that a step would run. It is unknown if an expression chooses it, and null if there is none. */
function configOf(step: Located, { root }: ProjectPaths): string | null | undefined {
  const [folder = ".", config] = ["working-directory", "config"].map((name) => step.at("with", name).text);
  if ([folder, config].join().includes("${{")) return undefined;
  const cwd = join(root, folder);
  try {
    return existsSync(cwd) ? locateProject({ cwd, env: {}, config }).configFile : null;
  } catch (error) {
    if (error instanceof InvalidInput) return null;
    throw error;
  }
}

function checkStep(found: ActionStep, project: ProjectPaths): Outcome[] {
  const config = configOf(found.step, project);
  if (config && config !== project.configFile) return [];
  const uses = found.step.at("uses");
  const problems = [...placeholderProblem(uses), ...permissionProblem(found)];
  if (config === null) {
    const remedy = `Set its \`working-directory\` to ${posix.dirname(project.configPath)}.`;
    problems.push(placed(failed("The step finds no config.", remedy), found.step.at("with").span));
  }
  return problems.length > 0 ? problems : [placed(ok("Has its permissions, and no placeholder."), uses.span)];
}

function placeholderProblem(uses: Located): Outcome[] {
  if (!uses.text?.startsWith(PLACEHOLDER_OWNER)) return [];
  const remedy = "Replace it with the repository and ref of your copy of Tableread.";
  return [placed(failed(`${uses.text} is a placeholder.`, remedy), uses.span)];
}

function permissionProblem(found: ActionStep): Outcome[] {
  const { workflow, job } = found;
  // A job's own permissions replace the workflow's, and any that is not listed is `none`.
  const granted = [job, workflow].map((owner) => owner.at("permissions")).find(({ isSet }) => isSet);
  const levelOf = (scope: string) => granted?.text?.replace(/-all$/, "") ?? granted?.at(scope).text;
  const missing = neededPermissions(found).filter(
    ({ scope, level }) => ![level, "write"].includes(levelOf(scope) ?? ""),
  );
  if (missing.length === 0) return [];
  const list = new Intl.ListFormat("en-GB");
  const lines = list.format(missing.map(({ scope, level }) => `\`${scope}: ${level}\``));
  if (granted) {
    const message = `The job cannot ${new Intl.ListFormat("en-GB", { type: "disjunction" }).format(missing.map(({ use }) => use))}.`;
    return [placed(failed(message, `Add ${lines} to \`permissions\`.`), granted.span)];
  }
  const outcome = eventsOf(workflow).every((event) => event === "workflow_call")
    ? warning("The job has only the permissions that its caller gives it.", `Give it ${lines} there.`)
    : failed(
        "The job lists no permissions, and by default its token is read-only.",
        `Add \`permissions\` with ${lines}.`,
      );
  return [placed(outcome, job.span)];
}

function neededPermissions({ workflow, step }: ActionStep) {
  const input = (name: string) => step.at("with", name).text ?? "";
  const usesOwnToken = input("github-token") === "" || OWN_TOKEN.test(input("github-token"));
  const comments = eventsOf(workflow).some((event) => event.startsWith("pull_request")) && input("comment") !== "never";
  const keepsIssue = !["", "false"].includes(input("nightly-issue").toLowerCase());
  const usesOidc = input("api-url") !== "" && input("api-token") === "";
  return [
    { scope: "contents", level: "read", use: "check out a private repository", isNeeded: true },
    { scope: "checks", level: "write", use: "write the check", isNeeded: usesOwnToken },
    { scope: "pull-requests", level: "write", use: "comment", isNeeded: usesOwnToken && comments },
    { scope: "issues", level: "write", use: "keep the nightly issue", isNeeded: usesOwnToken && keepsIssue },
    { scope: "id-token", level: "write", use: "sign in to the Worker", isNeeded: usesOidc },
  ].filter(({ isNeeded }) => isNeeded);
}

/** `on` is one event, a list or a map. */
function eventsOf(workflow: Located): string[] {
  const on = workflow.at("on");
  return [...on.entries().map(([name]) => name), ...[on, ...on.items()].flatMap(({ text }) => text ?? [])];
}
