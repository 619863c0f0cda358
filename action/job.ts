import { posix, relative, resolve, sep } from "node:path";
import { locateProject } from "../client/locate.ts";
import type { Connection, Place } from "../client/options.ts";
import type { Inputs } from "./inputs.ts";
import { oidcTokens } from "./oidc.ts";
import type { Trigger } from "./trigger.ts";

/** What this step was asked to do. Known before any file is parsed, so an invalid suite has a place to report to. */
export interface Job {
  inputs: Inputs;
  trigger: Trigger;
  place: Place;
  /** From the repository's root. */
  configPath: string;
}

export function describeJob(inputs: Inputs, trigger: Trigger): Job {
  const root = process.env.GITHUB_WORKSPACE ?? process.cwd();
  // The agent that `start` launches inherits this environment, and has no business with the step's tokens.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("INPUT_")));
  const place = { root, env, cwd: resolve(root, inputs["working-directory"]), config: inputs.config };
  try {
    return { inputs, trigger, place, configPath: locateProject({ ...place, paths: inputs.scenarios }).configPath };
  } catch {
    // The run will say why there is no config. Its report belongs where a later, working run will put its own.
    const expected = relative(root, resolve(place.cwd, inputs.config ?? "tableread.yaml"));
    return { inputs, trigger, place, configPath: expected.replaceAll(sep, "/") };
  }
}

/** GitHub shows only the latest check of a name, so jobs that test different things need different names. */
export function checkName(job: Job): string {
  const subject = subjectOf(job);
  return job.inputs["check-name"] ?? (subject ? `Tableread (${subject})` : "Tableread");
}

/** What tells this job from the repository's others. Empty when it is all defaults. */
export function subjectOf({ inputs, configPath }: Job): string {
  const project = posix.basename(configPath) === "tableread.yaml" ? posix.dirname(configPath) : configPath;
  return [project === "." ? "" : project, inputs.suite, inputs.agent, inputs["agent-version"]]
    .filter(Boolean)
    .join(", ");
}

/** `scenarios` counts too, so that a part of a suite cannot close the issue of the whole. */
export function issueKey({ inputs, configPath }: Job): string {
  return JSON.stringify(["nightly", configPath, inputs.suite, inputs.agent, inputs["agent-version"], inputs.scenarios]);
}

export function connectionOf({ inputs }: Job): Connection {
  const { "api-url": apiUrl, "api-token": token } = inputs;
  return { apiUrl, apiToken: apiUrl && !token ? oidcTokens(apiUrl) : async () => token };
}

/** `check-name` counts too: nothing else tells apart the jobs that share out one suite by `scenarios`. */
export function commentKey({ inputs, configPath }: Job): string {
  return JSON.stringify([configPath, inputs.suite, inputs.agent, inputs["agent-version"], inputs["check-name"]]);
}
