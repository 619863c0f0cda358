import { context } from "@actions/github";
import * as z from "zod";

/** What started the workflow, in the same terms for every event. */
export interface Trigger {
  /** The commit that people see checks on. For a pull request that is its head, not the merge commit. */
  commit: string;
  branch?: string;
  /** The branch that the change is to be merged into. */
  base?: string;
  /** For a pull request, the commit of `base`. */
  baseCommit?: string;
  pullRequest?: number;
  defaultBranch?: string;
  /** Whether the job tests a branch as it is. After any other event it may have checked out anyone's code. */
  representsBranch: boolean;
  /** Whether a force-push has just moved the branch here. A re-run of that job may come much later, so it does not count. */
  forcePushed: boolean;
  /** A scheduled run, or one started by hand on the default branch. */
  isNightly: boolean;
  /** Set if GitHub withholds the repository's secrets from the job, and says why. */
  untrusted?: "fork" | "dependabot";
}

// `repo` is null once a fork has been deleted.
const side = z.object({ sha: z.string(), ref: z.string(), repo: z.object({ full_name: z.string() }).nullish() });

const BRANCH_EVENTS = ["push", "schedule", "workflow_dispatch"];

const payload = z.object({
  repository: z.object({ default_branch: z.string().optional() }).nullish(),
  forced: z.boolean().optional(),
  pull_request: z.object({ number: z.number(), head: side, base: side.partial({ sha: true }) }).optional(),
  merge_group: z.object({ head_sha: z.string(), head_ref: z.string(), base_ref: z.string() }).optional(),
});

export function readTrigger(): Trigger {
  const event = payload.parse(context.payload);
  const { eventName, ref } = context;
  // A schedule always runs on the default branch, and its payload need not name the repository.
  const defaultBranch = eventName === "schedule" ? branchOf(ref) : event.repository?.default_branch;
  const representsBranch = BRANCH_EVENTS.includes(eventName) && ref.startsWith("refs/heads/");
  const isNightly = representsBranch && eventName !== "push" && branchOf(ref) === defaultBranch;
  const forcePushed = event.forced === true && !(context.runAttempt > 1);
  return { ...changeOf(event), defaultBranch, representsBranch, forcePushed, isNightly };
}

function changeOf({
  pull_request: pull,
  merge_group: group,
}: z.infer<typeof payload>): Omit<Trigger, "representsBranch" | "forcePushed" | "isNightly"> {
  const dependabot = context.actor === "dependabot[bot]" ? "dependabot" : undefined;
  if (pull) {
    const isFork = pull.head.repo?.full_name !== repositoryName();
    return {
      commit: pull.head.sha,
      branch: pull.head.ref,
      base: pull.base.ref,
      baseCommit: pull.base.sha,
      pullRequest: pull.number,
      untrusted: isFork ? "fork" : dependabot,
    };
  }
  if (group) return { commit: group.head_sha, branch: branchOf(group.head_ref), base: branchOf(group.base_ref) };
  return { commit: context.sha, branch: branchOf(context.ref), untrusted: dependabot };
}

export function workflowRunUrl(): string {
  return `${context.serverUrl}/${repositoryName()}/actions/runs/${context.runId}`;
}

export function commitUrl(commit: string): string {
  return `${context.serverUrl}/${repositoryName()}/commit/${encodeURIComponent(commit)}`;
}

export function lineUrl(commit: string, file: string, line: number): string {
  const path = file.split("/").map(encodeURIComponent).join("/");
  return `${context.serverUrl}/${repositoryName()}/blob/${commit}/${path}#L${line}`;
}

function repositoryName(): string {
  return `${context.repo.owner}/${context.repo.repo}`;
}

/**
 * The branch that a ref names.
 * A tag keeps its whole ref, so that it is never taken for the branch of the same name.
 */
function branchOf(ref: string): string {
  return ref.replace(/^refs\/heads\//, "");
}
