import type { ParsedAnswer } from "../../core/llm/ask-json.ts";
import { placeholdersIn } from "../../core/util/templates.ts";

export interface Edit {
  /** Empty to add `replace` at the end. */
  find: string;
  replace: string;
}

const withPlainBreaks = (text: string) => text.replace(/\r\n?/g, "\n");

/** Returns the prompt with every edit made, or the reason why they cannot be made. */
export function applyEdits(prompt: string, edits: Edit[]): ParsedAnswer<string> {
  const placed = [];
  for (const [index, edit] of edits.entries()) {
    const [find, replace] = [withPlainBreaks(edit.find), withPlainBreaks(edit.replace)];
    const start = find ? prompt.indexOf(find) : prompt.length;
    if (start < 0) return { problem: `The text to find in edit ${index + 1} is not in the prompt.` };
    if (find && prompt.includes(find, start + 1))
      return { problem: `The text to find in edit ${index + 1} is in the prompt more than once.` };
    placed.push({ start, end: start + find.length, replace, appends: !find });
  }
  let [edited, position] = ["", 0];
  for (const { start, end, replace, appends } of placed.sort((a, b) => a.start - b.start)) {
    if (start < position) return { problem: "Two edits overlap." };
    edited += prompt.slice(position, start);
    edited += appends ? `${edited.endsWith("\n") ? "" : "\n"}${replace.trimEnd()}\n` : replace;
    position = end;
  }
  edited += prompt.slice(position);
  if (edited.trim() === prompt.trim()) return { problem: "The edits change nothing." };
  if (edited.trim() === "" || edited.includes("\0")) return { problem: "The edits leave no usable prompt." };
  const known = new Set(placeholdersIn(prompt).map(({ name }) => name));
  const unknown = placeholdersIn(edited).find(({ name }) => !known.has(name));
  return unknown ? { problem: `The edits add {{${unknown.name}}}, which nothing fills in.` } : { value: edited };
}

/** Gives a prompt the byte order mark and the line ends of the file that it was read from. */
export function withFileFormatOf(original: string, prompt: string): string {
  const mark = original.startsWith("\uFEFF") ? "\uFEFF" : "";
  return mark + (original.includes("\r\n") ? prompt.replaceAll("\n", "\r\n") : prompt);
}
