import { info } from "@actions/core";
import { context } from "@actions/github";
import { type GitHub, statusOf, writeOnce } from "../github.ts";
import { ourPosts } from "./markers.ts";

/** GitHub takes 65,536 characters. The rest is room for the marker. */
export const COMMENT_BYTES = 65_000;

export interface Comment {
  pullRequest: number;
  commit: string;
  /** Jobs with the same marker share a comment. */
  marker: string;
  markdown: string;
  /** Whether to edit an earlier comment only, and post no new one. */
  onlyUpdate: boolean;
}

/** Posts the pull request's comment, or edits the one that an earlier run with the same marker posted. */
export async function publishComment(github: GitHub, comment: Comment): Promise<void> {
  const { marker } = comment;
  const body = `${marker}\n${comment.markdown}`;
  const findOurs = () => findComments(github, comment.pullRequest, marker);

  let ours = await findOurs();
  if (ours.length === 0 && comment.onlyUpdate) return;
  if (await isSuperseded(github, comment)) return info("The pull request has a newer commit: its run will comment.");

  if (ours.length === 0) {
    const request = { ...context.repo, issue_number: comment.pullRequest, body };
    await writeOnce(
      async (once) => (await github.rest.issues.createComment({ ...request, ...once })).data.id,
      async () => (await findOurs())[0],
    );
    // GitHub has no upsert, so a job with the same marker may have created one at the same moment.
    ours = await findOurs();
    if (ours.length < 2) return;
  }
  const [oldest, ...duplicates] = ours;
  if (oldest) await github.rest.issues.updateComment({ ...context.repo, comment_id: oldest, body });
  for (const id of duplicates) await deleteComment(github, id);
}

/** The ids of our own comments that start with a marker, oldest first. */
export async function findComments(github: GitHub, issue: number, marker: string): Promise<number[]> {
  const query = { ...context.repo, issue_number: issue, per_page: 100 };
  const comments = await github.paginate(github.rest.issues.listComments, query);
  return (await ourPosts(github, comments, marker)).map((comment) => comment.id);
}

/** Whether the pull request has a newer commit. If GitHub does not answer, it is better to comment than not to. */
async function isSuperseded(github: GitHub, { pullRequest, commit }: Comment): Promise<boolean> {
  const pull = await github.rest.pulls.get({ ...context.repo, pull_number: pullRequest }).catch(() => undefined);
  return pull !== undefined && pull.data.head.sha !== commit;
}

async function deleteComment(github: GitHub, id: number): Promise<void> {
  try {
    await github.rest.issues.deleteComment({ ...context.repo, comment_id: id });
  } catch (error) {
    // The other job got there first.
    if (statusOf(error) !== 404) throw error;
  }
}
