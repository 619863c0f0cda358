import { summary, warning } from "@actions/core";
import { plainText } from "../../report/markdown/escape.ts";
import { connect, explainGitHubError, type GitHub } from "../github.ts";
import { commentKey, type Job, type Variant, variantOf } from "../job.ts";
import { logAnnotations } from "../log.ts";
import type { Report } from "../report.ts";
import { saveUnfinishedCheck } from "../saved-state.ts";
import { CHECK_SUMMARY_BYTES, completeCheck } from "./check.ts";
import { COMMENT_BYTES, publishComment } from "./comment.ts";
import { markerOf } from "./markers.ts";
import { publishIssue } from "./nightly-issue.ts";
import { openJobCheck, updateSharedCheck } from "./shared-check.ts";

/** GitHub drops the whole summary if it is over 1 MiB. The rest is room for the warnings. */
const JOB_SUMMARY_BYTES = 1_000_000;

const DIRTY_CHECKOUT =
  "This run wrote no baseline, because the checkout has uncommitted changes. Run `git status` before this step to see which.";

/**
 * Publishes a report to the job summary, the check, the pull request's comment and the nightly issue.
 * A write that GitHub rejects becomes a warning, and never changes the verdict.
 */
export class Publisher {
  readonly #job: Job;
  /** Absent if a bad input leaves it unknown. The report is then left for the repaired job to replace. */
  readonly #variant: Variant | undefined;
  readonly #github: GitHub | undefined;
  readonly #checkId: Promise<number | undefined>;
  readonly #warnings: string[] = [];

  /** Opens the check at once, while the suite starts. */
  constructor(job: Job) {
    const token = job.inputs["github-token"];
    const variant = variantOf(job);
    this.#job = job;
    this.#variant = variant.isKnown ? variant : undefined;
    this.#github = token ? connect(token) : undefined;
    this.#checkId = this.#attempt("The check was not created", "checks: write", async (github) => {
      const id = await openJobCheck(github, job);
      saveUnfinishedCheck({ id, conclusion: "cancelled", title: "Stopped before the run finished" });
      // The update that follows the result repeats this one, and reports a failure.
      await updateSharedCheck(github, job).catch(() => {});
      return id;
    });
  }

  async publish(report: Report): Promise<void> {
    const { trigger, inputs } = this.#job;
    if (report.view?.dirty && trigger.representsBranch && !inputs.baseline) this.#warn(DIRTY_CHECKOUT);
    // The summary goes first: it needs no token, and a cancelled job may not outlast the requests.
    await summary.addRaw(report.markdown(JOB_SUMMARY_BYTES), true).write();
    const [isOnCheck] = await Promise.all([
      this.#completeCheck(report),
      this.#comment(report),
      this.#updateIssue(report),
    ]);
    if (!isOnCheck) logAnnotations(report.annotations);
    for (const text of this.#warnings)
      await summary.addRaw(`\n> ⚠️ ${plainText(text.replaceAll("`", ""))}`, true).write();
  }

  async #completeCheck(report: Report): Promise<boolean> {
    const id = await this.#checkId;
    if (id === undefined) return false;
    saveUnfinishedCheck({ id, conclusion: report.conclusion, title: report.title });
    const isComplete = await this.#attempt("The check is incomplete", "checks: write", async (github) => {
      await completeCheck(github, id, { ...report, summary: report.markdown(CHECK_SUMMARY_BYTES) });
      return true;
    });
    if (!isComplete) return false;
    saveUnfinishedCheck({ id, conclusion: report.conclusion, title: report.title, isComplete });
    await this.#attempt("The check was not combined with those of other jobs", "checks: write", async (github) => {
      await updateSharedCheck(github, this.#job);
      saveUnfinishedCheck(null);
    });
    return true;
  }

  async #comment(report: Report): Promise<void> {
    const { pullRequest, commit } = this.#job.trigger;
    const when = this.#job.inputs.comment;
    if (pullRequest === undefined || when === "never") return;
    const comment = {
      pullRequest,
      commit,
      marker: markerOf(commentKey(this.#job), this.#variant?.key),
      markdown: report.markdown(COMMENT_BYTES, this.#variant?.label),
      onlyUpdate: when === "failure" && report.conclusion === "success",
    };
    await this.#attempt("The comment was not posted", "pull-requests: write", (github) =>
      publishComment(github, comment),
    );
  }

  async #updateIssue(report: Report): Promise<void> {
    const { inputs, trigger } = this.#job;
    if (!inputs["nightly-issue"] || !trigger.isNightly || report.conclusion === "cancelled") return;
    await this.#attempt("The nightly issue was not written", "issues: write", (github) =>
      publishIssue(github, this.#job, report, this.#variant?.key),
    );
  }

  /** Makes a write. If it fails, warns of `problem` and its cause, such as the missing `permission`. */
  async #attempt<T>(
    problem: string,
    permission: string,
    write: (github: GitHub) => Promise<T>,
  ): Promise<T | undefined> {
    let cause = "the input `github-token` is empty";
    try {
      if (this.#github) return await write(this.#github);
    } catch (error) {
      cause = explainGitHubError(error, permission, this.#job.trigger.untrusted === "fork");
    }
    this.#warn(`${problem}: ${cause}.`);
    return undefined;
  }

  #warn(text: string): void {
    warning(text);
    this.#warnings.push(text);
  }
}
