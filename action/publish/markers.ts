// How a later run finds the comment or the issue that an earlier one wrote: by a hidden first line.
import * as z from "zod";
import type { GitHub } from "../github.ts";
import { shortDigest } from "../job.ts";

const WORKFLOW_AUTHOR = "github-actions[bot]";

interface Post {
  body?: string | null;
  user: { login: string } | null;
}

/** The first line of a post. One that names no variant, as in earlier releases, goes to the first job that needs one. */
export function markerOf(key: string, variant?: string): string {
  return `<!-- tableread:${shortDigest(key)} -->${variant ? `<!-- job:${variant} -->` : ""}`;
}

/** The posts that have this marker or, if there are none, the same marker without its variant. */
export async function ourPosts<Item extends Post>(github: GitHub, posts: Item[], marker: string): Promise<Item[]> {
  const marked = (line: string) => posts.filter(({ body }) => body?.split(/\r?\n/, 1)[0]?.trimEnd() === line);
  const own = await postedByUs(github, marked(marker));
  return own.length > 0 ? own : postedByUs(github, marked(marker.replace(/<!-- job:.*/, "")));
}

/** Keeps the posts of this token's owner, since anyone can copy a marker. */
async function postedByUs<Item extends Post>(github: GitHub, marked: Item[]): Promise<Item[]> {
  const allByWorkflow = marked.every(({ user }) => user?.login === WORKFLOW_AUTHOR);
  const author = allByWorkflow ? WORKFLOW_AUTHOR : await tokenOwner(github);
  return marked.filter(({ user }) => user?.login === author);
}

/** The login that the token posts as. GraphQL gives it for an app's token too, which REST's `/user` does not. */
async function tokenOwner(github: GitHub): Promise<string> {
  const answer = await github.graphql("query { viewer { login } }").catch(() => undefined);
  return z.object({ viewer: z.object({ login: z.string() }) }).safeParse(answer).data?.viewer.login ?? WORKFLOW_AUTHOR;
}
