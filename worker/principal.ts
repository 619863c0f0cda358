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
  /** It tests a branch as it is, so it may write that branch's baseline. Other events may check out anyone's code. */
  representsBranch: boolean;
  setsRetention: boolean;
}

/** Who sent a request. The operator holds the Worker's own token. */
export type Principal = { kind: "operator" } | Workflow;

export interface RunOwner {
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

/** An Idempotency-Key that is private to its caller, so that no caller can collide with or guess another's. */
export function scopedKey(principal: Principal, key: string): string {
  return principal.kind === "operator" ? `\n${key}` : `${principal.project} ${principal.scope}\n${key}`;
}

/** A start request with the project, branch and commit of the caller's token in place of those that it states. */
export function withVerifiedClaims(request: StartRequest, principal: Principal): StartRequest {
  if (principal.kind === "operator") return request;
  const { branch, base, commit, representsBranch } = principal;
  return {
    ...request,
    project: projectFor(principal, request.project),
    branch,
    base,
    // A pull request's token names the merge commit, and people know it by its head.
    commit: representsBranch ? commit : request.commit,
    write_baseline: representsBranch && request.write_baseline,
  };
}

export function hasRight(principal: Principal, right: "representsBranch" | "setsRetention"): boolean {
  return principal.kind === "operator" || principal[right];
}

/** Throws unless a workflow may read or change a run. Another repository's run is reported as not existing. */
export function requireAccess({ project, scope }: Workflow, run: RunOwner, access: "read" | "change"): void {
  if (run.project !== project) throw new HttpError(404, "There is no such run.");
  if (access === "change" && run.scope !== scope)
    throw new HttpError(403, "A workflow can change only the runs that its own branch or pull request started.");
}
