// GitHub shows only the latest check of a name, so one job's pass would hide another's failure. Branch rules require a
// check by its name, so a job cannot simply take another. It keeps the name for as long as it is alone on the commit.
// Once there are several, each gets a longer name, and a check under the shared name passes only if they all do.
import { context } from "@actions/github";
import { codeSpan } from "../../report/markdown/escape.ts";
import { plural } from "../../report/text.ts";
import type { GitHub } from "../github.ts";
import { checkName, type Job, shortDigest, variantOf } from "../job.ts";
import { type CheckResult, completeCheck, openCheck } from "./check.ts";

/** Stands in a check's tag where a job's variant would. */
const ALL_JOBS = "all";
/** Another job may write at the same moment, so each round of writes is followed by another look. */
const MAX_ROUNDS = 10;

type NamedCheck = Awaited<ReturnType<typeof checksOfName>>[number];

/** Opens the job's own check, and returns its id. */
export function openJobCheck(github: GitHub, job: Job): Promise<number> {
  const { key, label } = variantOf(job);
  return openCheck(github, checkName(job), job.trigger.commit, tagOf(job, key, label || "whole suite"));
}

/** Brings the checks of the jobs that share this one's name up to date. Call it after opening or completing a check. */
export async function updateSharedCheck(github: GitHub, job: Job): Promise<void> {
  const name = checkName(job);
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const checks = await checksOfName(github, job);
    const ofJobs = checks.filter(({ variant }) => variant !== ALL_JOBS);
    // A re-run replaces its job's earlier check.
    const latest = [...new Map(ofJobs.map((check) => [check.variant, check])).values()];
    if (latest.length < 2) return;

    const result = combinedResult(latest);
    const shared = checks.filter(({ variant }) => variant === ALL_JOBS);
    // A completed check cannot be opened again.
    const mustOpen = result ? shared.length === 0 : (shared.at(-1)?.status ?? "completed") === "completed";
    const outdated = shared.filter(({ output }) => result && output.summary !== result.summary);
    const misnamed = ofJobs.filter((check) => check.name === name);
    if (!mustOpen && outdated.length + misnamed.length === 0) return;

    if (mustOpen) await openCheck(github, name, job.trigger.commit, tagOf(job, ALL_JOBS, "jobs"));
    for (const { id } of outdated) if (result) await completeCheck(github, id, result);
    for (const { id, label, variant } of misnamed) {
      const isTaken = latest.some((other) => other.label === label && other.variant !== variant);
      const longer = `${name}: ${label}${isTaken ? ` (${variant.slice(0, 6)})` : ""}`;
      await github.rest.checks.update({ ...context.repo, check_run_id: id, name: longer });
    }
  }
}

/** What a check's external id says of it, for other jobs to read. */
function tagOf(job: Job, variant: string, label: string): string {
  return `tableread ${shortDigest(checkName(job))} ${variant} ${label}`;
}

/** The commit's checks that were opened under this job's name, oldest first. */
async function checksOfName(github: GitHub, job: Job) {
  const query = { ...context.repo, ref: job.trigger.commit, filter: "all", per_page: 100 } as const;
  const tagged = new RegExp(`^\\S+ ${tagOf(job, "(\\w+)", "(.*)")}$`);
  return (await github.paginate(github.rest.checks.listForRef, query))
    .flatMap((check) => {
      const [, variant, label = ""] = tagged.exec(check.external_id ?? "") ?? [];
      return variant ? [{ ...check, variant, label }] : [];
    })
    .sort((a, b) => a.id - b.id);
}

/** Undefined while a job is still running and none has failed. */
function combinedResult(checks: NamedCheck[]): CheckResult | undefined {
  const count = (wanted: string | null) => checks.filter(({ conclusion }) => conclusion === wanted).length;
  if (count("failure") === 0 && count(null) > 0) return undefined;
  const passed = count("success");
  return {
    conclusion: passed === checks.length ? "success" : count("failure") > 0 ? "failure" : "cancelled",
    title: `${passed} of ${plural(checks.length, "job")} passed`,
    summary: [
      "Several jobs report under this name. Each has a check of its own, with its results.\n",
      ...checks.map(({ label, conclusion }) => `- ${codeSpan(label)}: ${conclusion ?? "still running"}`),
    ].join("\n"),
    annotations: [],
  };
}
