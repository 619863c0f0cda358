// Reads an agent's Markdown into a tree. No HTML is made here, so none of the agent's can get through.
import MarkdownIt, { type Token } from "markdown-it";
import { readable } from "../direction.ts";

export interface MarkdownNode {
  /** The type of markdown-it's token without `_open`, such as "table", "strong" or "text". */
  type: string;
  token: Token;
  /** Its own `readable` text, if it has no children. */
  text: string;
  children: MarkdownNode[];
}

/** Past any of these an answer is shown as it was sent, so that none can make a page slow or huge. */
const MOST = { characters: 50_000, tokens: 20_000, depth: 20 };

/** Most answers have none of these, and are not parsed at all. */
const MARKUP = /[*_`~|[<#>@]|:\/\/|^ {0,3}(?:[-+=]|\d+[.)])/m;
const PLAIN_TYPES = new Set(["paragraph_open", "paragraph_close", "inline", "text", "softbreak", "hardbreak"]);

// An indented line is a code block by the standard, but rarely by an agent's intent.
const parser = new MarkdownIt({ html: false, linkify: true }).disable("code");
parser.validateLink = (url) => /^(?:https?:\/\/|mailto:)./i.test(url);

/** The blocks of a text, or undefined if it has no formatting, is past a limit, or would lose some of what it says. */
export function parseMarkdown(text: string): MarkdownNode[] | undefined {
  if (text.length > MOST.characters || !MARKUP.test(text)) return undefined;
  const blocks = parser.parse(text, {});
  const tokens = blocks.flatMap((token) => (token.type === "inline" ? (token.children ?? []) : token));
  const isPlain = tokens.every(({ type }) => PLAIN_TYPES.has(type));
  return isPlain || isTooMuch(tokens) || losesWords(text, tokens) ? undefined : treeOf(tokens);
}

const wordsIn = (text: string) => text.match(/[\p{L}\p{N}]+/gu) ?? [];

/** Markdown drops a row's surplus cells and a link definition that nothing uses, and reads 2*3*4 as 234. */
function losesWords(text: string, tokens: Token[]): boolean {
  const kept = tokens.flatMap(({ content, info, attrs }) => [
    content,
    info,
    ...(attrs ?? []).flatMap(([, value]) => [`${value}`, parser.normalizeLinkText(`${value}`)]),
  ]);
  const keptWords = new Set(wordsIn(kept.join(" ")));
  const isProduct = /\d\*\d/.test(text) && tokens.some(({ type }) => type === "em_open");
  return isProduct || wordsIn(parser.utils.unescapeAll(text)).some((word) => !keptWords.has(word));
}

function isTooMuch(tokens: Token[]): boolean {
  // A short reference can repeat a long address any number of times.
  const linked = tokens.reduce(
    (sum, token) => sum + String(token.attrGet("href") ?? token.attrGet("src") ?? "").length,
    0,
  );
  return tokens.length > MOST.tokens || linked > MOST.characters || tokens.some(({ level }) => level > MOST.depth);
}

function treeOf(tokens: Token[]): MarkdownNode[] {
  const top: MarkdownNode[] = [];
  const open: MarkdownNode[] = [];
  for (const token of tokens) {
    if (token.nesting < 0) {
      open.pop();
      continue;
    }
    const text = token.type.endsWith("break") ? "\n" : readable(token.content.replace(/\n$/, ""));
    const node = { type: token.type.replace(/_open$/, ""), token, text, children: [] };
    (open.at(-1)?.children ?? top).push(node);
    if (token.nesting > 0) open.push(node);
  }
  return top;
}

/** All the text of some nodes in reading order, with `gap` between the pieces. */
export function textOf(nodes: MarkdownNode[], gap = ""): string {
  return nodes.map(({ text, children }) => text + textOf(children, gap)).join(gap);
}
