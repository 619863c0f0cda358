import { randomUUID } from "node:crypto";
import { context } from "@actions/github";
import { clipBytes, plural } from "../../report/text.ts";
import { type GitHub, writeOnce } from "../github.ts";
import { workflowRunUrl } from "../trigger.ts";
import type { Annotation } from "./annotations.ts";

export const CHECK_SUMMARY_BYTES = 65_535;
const ANNOTATIONS_PER_REQUEST = 50;
/** Twenty requests, well inside GitHub's 80 writes a minute. */
const MAX_ANNOTATIONS = 1000;
const TITLE_BYTES = 255;

export const conclusions = ["success", "failure", "cancelled"] as const;
export type Conclusion = (typeof conclusions)[number];

export interface CheckResult {
  conclusion: Conclusion;
  title: string;
  summary: string;
  annotations: Annotation[];
}

/** Shows the check as in progress, and returns its id. Its external id is a unique word, and then `tag`. */
export function openCheck(github: GitHub, name: string, commit: string, tag: string): Promise<number> {
  const externalId = `${randomUUID()} ${tag}`;
  const check = { name, head_sha: commit, external_id: externalId, details_url: workflowRunUrl() };
  return writeOnce(
    async (once) =>
      (await github.rest.checks.create({ ...context.repo, ...check, status: "in_progress", ...once })).data.id,
    async () => {
      const query = { ...context.repo, ref: commit, filter: "all", per_page: 100 } as const;
      const checks = await github.paginate(github.rest.checks.listForRef, query);
      return checks.find((found) => found.external_id === externalId)?.id;
    },
  );
}

/**
 * Gives a check its result, with the annotations in batches. The conclusion goes with the first batch, so that an error
 * in a later one cannot leave the check open.
 */
export async function completeCheck(github: GitHub, id: number, result: CheckResult): Promise<void> {
  const check = { ...context.repo, check_run_id: id };
  const { conclusion, summary } = result;
  const annotations = result.annotations.slice(0, MAX_ANNOTATIONS);
  const leftOut = result.annotations.length - annotations.length;
  const title = leftOut > 0 ? `${result.title} (${plural(leftOut, "annotation")} left out)` : result.title;
  let sent = 0;
  do {
    const batch = annotations.slice(sent, sent + ANNOTATIONS_PER_REQUEST).map(toCheckAnnotation);
    const update = {
      ...check,
      status: "completed",
      conclusion,
      output: { title, summary, annotations: batch },
    } as const;
    sent += batch.length;
    // GitHub appends annotations, so a blind retry would double them.
    await writeOnce(
      async (once) => (await github.rest.checks.update({ ...update, ...once })).data,
      async () => {
        const { data } = await github.rest.checks.get(check);
        return data.status === "completed" && data.output.annotations_count >= sent ? data : undefined;
      },
    );
  } while (sent < annotations.length);
}

function toCheckAnnotation({ file, line, level, title, message }: Annotation) {
  return {
    path: file,
    start_line: line,
    end_line: line,
    annotation_level: level,
    title: clipBytes(title, TITLE_BYTES),
    message,
  };
}
