// Text from users, agents and models passes through here, so that GitHub shows it and does not act on it.
import { oneLine, printable } from "../text.ts";

/** What GitHub turns into a mention, link, emoji or formula even when it is escaped, and what splits code or cells. */
const ACTIVE_WORD = /[@#$`|]|:\/\/|:[\w+-]+:|www\.|[a-z]-\d|[\da-f]{7}/i;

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

/** Code on one line, for a place that takes HTML and no Markdown. */
export function htmlCode(text: string): string {
  return `<code>${oneLine(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")}</code>`;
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
    .replace(/\S+/g, (word) => (ACTIVE_WORD.test(word) ? wordAsCode(word) : word.replace(/[\\*_~[\]<>&]/g, "\\$&")))
    .replace(/^[-+=]/, "\\$&")
    .replace(/^(\d+)([.)])/, "$1\\$2");
}

/** Leaves a closing full stop or comma outside the code, where it does not look like part of a name. */
function wordAsCode(word: string): string {
  return /[.,]$/.test(word) ? codeSpan(word.slice(0, -1)) + word.slice(-1) : codeSpan(word);
}

/** Markdown made safe for a table, where a pipe ends the cell even inside code. */
export function tableCell(markdown: string): string {
  return markdown.replace(/\\+\|?|\|/g, (run) => (run.endsWith("|") ? `${run.slice(0, -1)}\\${run}` : run));
}
