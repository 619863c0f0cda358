import { byteLength, clipBytes, plural } from "../text.ts";
import { codeSpan } from "./escape.ts";

export interface MarkdownOptions {
  /** The most UTF-8 bytes that the text may take. */
  maxBytes?: number;
  lineUrl?(file: string, line: number): string | undefined;
  /** Where the whole result can be read. */
  runUrl?: string;
  /** The config file from the repository's root, to say which project this is about. */
  configPath?: string;
  /** What tells this job from the others of its workflow. */
  jobLabel?: string;
}

/** A part of a report whose items can be left out one by one. */
export interface Section {
  /** What one item is called in the notice that says it was left out. */
  noun: string;
  items: string[];
  /**
   * The items with what surrounds them. It may add no more than two line ends to each.
   * It starts on the line after the section before it, so it begins with a blank line if it needs one.
   */
  wrap(items: string[]): string;
  /** The largest share that it may take of the room that is left, so that later sections get some. */
  share?: number;
  /** Puts it in the one fold at the report's end. The fold's own line gives `news`, which must hold no outside text. */
  details?: { news?: string };
}

/** Room for the last fold's own lines, with the notice of what was left out. */
const NOTICE_BYTES = 450;

export function paragraphs(parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** A fold that a click opens. `summary` is HTML, so it must not hold outside text. */
export function folded(summary: string, body: string): string {
  return `<details><summary>${summary}</summary>\n\n${body}\n\n</details>`;
}

/** Wraps a section whose items are paragraphs. */
export function afterBlankLine(items: string[]): string {
  return `\n${paragraphs(items)}`;
}

export function link(label: string, url: string | undefined): string {
  if (!url) return label;
  const target = url.replace(/[ \n()<>|\\`]/g, (unsafe) => `%${unsafe.charCodeAt(0).toString(16).padStart(2, "0")}`);
  return `[${label}](${target})`;
}

export function lineLink(file: string, line: number, options: MarkdownOptions, label = `${file}:${line}`): string {
  return link(codeSpan(label), options.lineUrl?.(file, line));
}

/** The head, the open sections and then one fold with the others. `notice` says what was left out. */
export function assemble(head: string, sections: Section[], notice?: string): string {
  const filled = sections.filter(({ items }) => items.length > 0);
  const textsOf = (some: Section[]) => some.map(({ items, wrap }) => wrap(items));
  const open = textsOf(filled.filter(({ details }) => !details));
  const inFold = textsOf(filled.filter(({ details }) => details)).map((text) => text.trim());
  const news = filled.flatMap(({ details }) => details?.news ?? []).join(" · ");
  const summary = `Details${news && `: ${news}`}${notice ? ` · <i>${notice}</i>` : ""}`;
  const last = inFold.length > 0 ? folded(summary, paragraphs(inFold)) : notice && `<p><i>${notice}</i></p>`;
  return `${[head, ...open, last].filter(Boolean).join("\n")}\n`;
}

/** Leaves out whole items until the report fits, so that no fence or fold is left open. */
export function trimmedReport(head: string, sections: Section[], maxBytes: number): string {
  let room = maxBytes - byteLength(head) - NOTICE_BYTES;
  const leftOut: string[] = [];
  const kept = sections.map((section) => {
    const items = itemsWithin(section, room * (section.share ?? 1));
    const missing = section.items.length - items.length;
    if (missing > 0) leftOut.push(plural(missing, section.noun));
    if (items.length > 0) room -= byteLength(section.wrap(items) + (section.details?.news ?? "")) + " · \n\n\n".length;
    return { ...section, items };
  });
  const notice = `Shortened to fit.${leftOut.length > 0 ? ` Left out: ${leftOut.join(", ")}.` : ""}`;
  return clipBytes(assemble(head, kept, notice), maxBytes);
}

function itemsWithin({ items, wrap }: Section, room: number): string[] {
  let left = room - byteLength(wrap([]));
  const whole = left;
  // Items come in order of importance, so a small one may only overtake one that could never have fitted.
  return items.filter((item) => {
    const size = byteLength(item) + 2;
    if (size > whole) return false;
    left -= size;
    return left >= 0;
  });
}
