import { examineProject } from "../../authoring/doctor/index.ts";
import { makeProject } from "./project.ts";

/** Runs `doctor` on these files or this folder. It returns the first finding of each part, and `all` of them. */
export async function examine(files, { env = {}, ...options } = {}) {
  const cwd = typeof files === "string" ? files : makeProject(files);
  const all = await Array.fromAsync(examineProject({ cwd, env, ...options }, new AbortController().signal));
  return { ...Object.fromEntries(all.toReversed().map((finding) => [finding.part, finding])), all, cwd };
}

export const HELLO = "scenario: hello\nscript: [Hello]\nassertions: none\n";
