// The edits that are not saved yet. They outlast the editor, so that looking at another scenario loses none.
import { merge } from "node-diff3";
import type { ScenarioFile } from "../../protocol.ts";

export interface Draft {
  /** The file as it was on disk when the edits began. */
  base: ScenarioFile;
  text: string;
}

export const drafts = new Map<string, Draft>();

export const isEdited = ({ base, text }: Draft) => text !== base.text;

export function unsavedPaths(): string[] {
  return [...drafts].flatMap(([path, draft]) => (isEdited(draft) ? path : []));
}

addEventListener("beforeunload", (event) => {
  if (unsavedPaths().length > 0) event.preventDefault();
});

/** The same edits made to the file as it is now, unless the same lines have changed there. */
export function rebased({ base, text }: Draft, onDisk: ScenarioFile): Draft | undefined {
  const { conflict, result } = merge(text.split("\n"), base.text.split("\n"), onDisk.text.split("\n"));
  return conflict ? undefined : { base: onDisk, text: result.join("\n") };
}
