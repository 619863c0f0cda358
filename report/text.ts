// Text from users, agents and models passes through here, so that a report shows it and nothing acts on it.

const UNPRINTABLE = /(?!\n)[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029\ufffe\uffff]/gu;

/** What GitHub turns into a mention, link, emoji or formula even when it is escaped, and what splits code or cells. */
const ACTIVE_WORD = /[@#$`|]|:\/\/|:[\w+-]+:|www\.|[a-z]-\d|[\da-f]{7}/i;

/** The text with control and bidi characters spelled out, as in `\u001b`. Line breaks stay. */
export function printable(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replaceAll("\t", " ")
    .replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function oneLine(text: string): string {
  return printable(text).replace(/\n+/g, " ").trim();
}

export function byteLength(text: string): number {
  return new TextEncoder().encode(text).length;
}

/** At most `maxBytes` of UTF-8, cut between characters and ending in `mark` if anything was cut. */
export function clipBytes(text: string, maxBytes: number, mark = "…"): string {
  if (byteLength(text) <= maxBytes) return text;
  const room = maxBytes - byteLength(mark);
  if (room < 0) return "";
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(room)).read) + mark;
}

function backticksAround(text: string, least: number): string {
  const runs: string[] = text.match(/`+/g) ?? [];
  return "`".repeat(runs.reduce((length, run) => Math.max(length, run.length + 1), least));
}

/** Markdown code on one line. */
export function codeSpan(text: string): string {
  const content = oneLine(text) || " ";
  const ticks = backticksAround(content, 1);
  const padding = ticks.length > 1 ? " " : "";
  return ticks + padding + content + padding + ticks;
}

/** A Markdown code block that its content cannot close. */
export function fence(text: string, language = "text"): string {
  const content = printable(text);
  const ticks = backticksAround(content, 3);
  return `${ticks}${language}\n${content}\n${ticks}`;
}

/** Markdown prose on one line that reads as `text` does. Words that GitHub would act on are set as code. */
export function plainText(text: string): string {
  return oneLine(text)
    .replace(/\S+/g, (word) => (ACTIVE_WORD.test(word) ? codeSpan(word) : word.replace(/[\\*_~[\]<>&]/g, "\\$&")))
    .replace(/^[-+=]/, "\\$&")
    .replace(/^(\d+)([.)])/, "$1\\$2");
}

/** Markdown made safe for a table, where a pipe ends the cell even inside code. */
export function tableCell(markdown: string): string {
  return markdown.replace(/\\+\|?|\|/g, (run) => (run.endsWith("|") ? `${run.slice(0, -1)}\\${run}` : run));
}

/**
 * Breaks up what a CI runner would read as a command: `::` at the start of a line, and `##[` anywhere.
 * The runner's string comparison skips invisible characters, so they cannot serve as the break.
 */
export function withoutLogCommands(text: string): string {
  return text.replace(/^((?:[^\S\n]|\p{DI})*):\p{DI}*:/gmu, "$1\\::").replace(/#\p{DI}*#\p{DI}*(vso)?\[/gu, "##$1\\[");
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
