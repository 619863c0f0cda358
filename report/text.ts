// Makes text from users, agents and models safe to print, and words numbers and lists the same way in every report.

const UNPRINTABLE = /(?![\n\u061c\u200e\u200f])[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029\ufffe\uffff]/gu;

/**
 * The text with control and bidi characters spelled out, as in `\u001b`. Line breaks stay. So do direction marks, which
 * `Intl` puts in prices, and which reorder no more than a letter does.
 */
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

/** The first few of a long list, and how many more there are. */
export function someOf(names: string[], most = 10): string {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}

/** Such as "1,500". */
export function withCommas(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** A share as a percentage. It is never rounded to 0% or 100%, which mean never and always. */
export function percent(share: number): string {
  const whole = Math.round(share * 100);
  return `${share > 0 && share < 1 ? Math.min(99, Math.max(1, whole)) : whole}%`;
}

/** Such as "1.5 s" or "2 min 5 s". */
export function duration(seconds: number): string {
  const whole = Math.round(seconds);
  return whole < 60 ? `${seconds.toFixed(1)} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

/** Such as "310 ms" or "1.24 s". */
export function milliseconds(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(2)} s`;
}

/** A time in ISO 8601 to the minute, such as "2027-01-04 10:00". */
export function dateAndTime(iso: string): string {
  return iso.slice(0, 16).replace("T", " ");
}
