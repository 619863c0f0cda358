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
}

/** A part of a report whose items can be left out one by one. */
export interface Section {
  /** What one item is called in the notice that says it was left out. */
  noun: string;
  items: string[];
  /** The items with what surrounds them. It may add no more than a line's end to each. */
  wrap(items: string[]): string;
  /** The largest share that it may take of the room that is left, so that later sections get some. */
  share?: number;
}

const NOTICE_BYTES = 350;

export function paragraphs(parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** A fold that a click opens. `summary` is HTML, so it must not hold outside text. */
export function folded(summary: string, body: string): string {
  return `<details><summary>${summary}</summary>\n\n${body}\n\n</details>`;
}

export function link(label: string, url: string | undefined): string {
  if (!url) return label;
  const target = url.replace(/[ \n()<>|\\`]/g, (unsafe) => `%${unsafe.charCodeAt(0).toString(16).padStart(2, "0")}`);
  return `[${label}](${target})`;
}

export function lineLink(file: string, line: number, options: MarkdownOptions, label = `${file}:${line}`): string {
  return link(codeSpan(label), options.lineUrl?.(file, line));
}

export function wholeReport(head: string, sections: Section[]): string {
  return `${paragraphs([head, ...sections.map(({ items, wrap }) => items.length > 0 && wrap(items))])}\n`;
}

/** Leaves out whole items until the report fits, so that no fence or fold is left open. */
export function trimmedReport(head: string, sections: Section[], maxBytes: number): string {
  let room = maxBytes - byteLength(head) - NOTICE_BYTES;
  const leftOut: string[] = [];
  const kept = sections.map((section) => {
    const items = itemsWithin(section, room * (section.share ?? 1));
    const missing = section.items.length - items.length;
    if (missing > 0) leftOut.push(plural(missing, section.noun));
    const text = items.length > 0 ? section.wrap(items) : "";
    room -= byteLength(text) + 2;
    return text;
  });
  const notice = `_Shortened to fit.${leftOut.length > 0 ? ` Left out: ${leftOut.join(", ")}.` : ""}_`;
  return clipBytes(`${paragraphs([head, ...kept, notice])}\n`, maxBytes);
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
