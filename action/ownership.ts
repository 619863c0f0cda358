import { createHash } from "node:crypto";
import * as z from "zod";
import type { GitHub } from "./github.ts";

const WORKFLOW_AUTHOR = "github-actions[bot]";

/** The hidden first line by which a later run finds a comment or an issue. */
export function markerOf(key: string): string {
  return `<!-- tableread:${createHash("sha256").update(key).digest("hex").slice(0, 16)} -->`;
}

/** Anyone can copy a marker, so the author counts too. */
export async function onlyOurs<Item extends { user: { login: string } | null }>(
  github: GitHub,
  marked: Item[],
): Promise<Item[]> {
  const allByWorkflow = marked.every(({ user }) => user?.login === WORKFLOW_AUTHOR);
  const author = allByWorkflow ? WORKFLOW_AUTHOR : await tokenOwner(github);
  return marked.filter(({ user }) => user?.login === author);
}

/** GraphQL answers for an app's token as well as a person's, which REST's `/user` does not. */
async function tokenOwner(github: GitHub): Promise<string> {
  const answer = await github.graphql("query { viewer { login } }").catch(() => undefined);
  return z.object({ viewer: z.object({ login: z.string() }) }).safeParse(answer).data?.viewer.login ?? WORKFLOW_AUTHOR;
}
