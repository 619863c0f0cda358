import type { StartRequest } from "../core/run/request.ts";
import { HttpError } from "./http-error.ts";

/** A GitHub Actions job, as its OIDC token describes it. */
export interface Workflow {
  kind: "workflow";
  project: string;
  /** The same for the jobs of one branch, or of one pull request. They may change each other's runs. */
  scope: string;
  branch: string;
  base?: string;
  commit: string;
  /** It tests a branch as it is. Under any other event it may have checked out anyone's code. */
  speaksForBranch: boolean;
  setsRetention: boolean;
}

/** Who sent a request. The operator holds the Worker's own token. */
export type Principal = { kind: "operator" } | Workflow;

export interface Ownership {
  project: string;
  /** The scope of the workflow that started the run, if one did. */
  scope?: string;
}

/** The project that a request is about. Only the operator chooses; undefined stands for the default. */
export function projectFor(principal: Principal, named: string | undefined): string | undefined {
  if (principal.kind === "operator") return named;
  if (named !== undefined && named !== principal.project)
    throw new HttpError(404, `There is no such project. This repository's is "${principal.project}".`);
  return principal.project;
}

export function scopeOf(principal: Principal): string | undefined {
  return principal.kind === "operator" ? undefined : principal.scope;
}

/** So that no caller can meet, or take, another's key. */
export function scopedKey(principal: Principal, key: string): string {
  return principal.kind === "operator" ? `\n${key}` : `${principal.project} ${principal.scope}\n${key}`;
}

/** A start request with what the caller has proved in place of what it claims. */
export function confined(request: StartRequest, principal: Principal): StartRequest {
  if (principal.kind === "operator") return request;
  const { branch, base, commit, speaksForBranch } = principal;
  return {
    ...request,
    project: projectFor(principal, request.project),
    branch,
    base,
    // A pull request's token names the merge commit, and people know it by its head.
    commit: speaksForBranch ? commit : request.commit,
    write_baseline: speaksForBranch && request.write_baseline,
  };
}

export function may(principal: Principal, right: "speaksForBranch" | "setsRetention"): boolean {
  return principal.kind === "operator" || principal[right];
}

/** Another repository's run is refused in the words used for one that does not exist. */
export function requireAccess({ project, scope }: Workflow, run: Ownership, access: "read" | "change"): void {
  if (run.project !== project) throw new HttpError(404, "There is no such run.");
  if (access === "change" && run.scope !== scope)
    throw new HttpError(403, "A workflow can change only the runs that its own branch or pull request started.");
}
