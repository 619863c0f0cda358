// What the environment says about the CI job that the client runs in, if any.
import type { Connection, Environment } from "./types.ts";

/** Most services set `CI`. These are GitHub Actions, Jenkins, Azure Pipelines, TeamCity and AWS CodeBuild. */
const CI_VARIABLES = ["GITHUB_ACTIONS", "JENKINS_URL", "TF_BUILD", "TEAMCITY_VERSION", "CODEBUILD_BUILD_ID"];

/** Whether this is a CI job. `CI=false` says that it is not. */
export function isCi(env: Environment): boolean {
  return env.CI ? !/^(false|0)$/i.test(env.CI) : CI_VARIABLES.some((name) => env[name]);
}

/**
 * The project that runs are stored under. On a Worker, a GitHub Actions job that names none gets its repository's,
 * which is also the one that its OIDC token would give it.
 */
export function projectOf(
  named: string | undefined,
  apiUrl: string | undefined,
  env: Environment,
): Pick<Connection, "project" | "projectIsImplied"> {
  const repository = env.GITHUB_REPOSITORY_ID || env.GITHUB_REPOSITORY;
  if (named !== undefined || !apiUrl || !repository) return { project: named };
  return { project: `github:${repository}`, projectIsImplied: true };
}
