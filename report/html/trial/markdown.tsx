import type { Child } from "hono/jsx";
import { type Direction, directionOf, directionWithin, type Range } from "../direction.ts";
import { quotedRanges } from "../quotes.ts";
import { laidOut, within } from "../text.tsx";
import { type MarkdownNode, parseMarkdown, textOf } from "./markdown-tree.ts";

/** The judge's quotes in the whole text, and how much of that text has been laid out so far. */
interface Reading {
  marks: Range[];
  offset: number;
}

/** What opens a list item, a heading or a quotation. */
const BLOCK_SIGN = / ((?:[-+>]|#+|\d+[.)]) )/g;

/** An agent's formatted answer. A quote is highlighted even where it runs across cells or emphasis. */
export function Markdown({ blocks, quotes }: { blocks: MarkdownNode[]; quotes: string[] }) {
  // The judge quotes the raw text, perhaps on one line, so a quote is also looked for as it would be rendered.
  const wanted = quotes.flatMap((quote) => [quote, textOf(parseMarkdown(quote.replace(BLOCK_SIGN, "\n$1")) ?? [])]);
  const reading = { marks: quotedRanges(textOf(blocks), wanted), offset: 0 };
  const dir = directionOf(textOf(blocks, " "));
  return (
    <div class="markdown" dir={dir}>
      {blocks.map((block) => element(block, dir, reading))}
    </div>
  );
}

/** The address of a link or an image, with nothing sent to it but the reader's click. */
export function Link({ to, children }: { to: string; children: Child }) {
  return (
    <a href={to} rel="noopener noreferrer nofollow">
      {children}
    </a>
  );
}

/** In an answer that has both directions, each of these runs its own way. */
const HAS_DIRECTION = new Set(["paragraph", "heading", "blockquote", "bullet_list", "ordered_list"]);

function element(node: MarkdownNode, outer: Direction | undefined, reading: Reading): Child {
  const { type, token, text } = node;
  const dir =
    outer && HAS_DIRECTION.has(type) && !token.hidden ? directionWithin(textOf(node.children, " "), outer) : undefined;
  const isCode = type === "fence" || type === "code_inline";
  const marks = within(reading.marks, { start: reading.offset, end: reading.offset + text.length });
  reading.offset += text.length;
  const words = laidOut(text, outer && (isCode ? "ltr" : outer), marks);
  const children = node.children.map((child) => element(child, dir ?? outer, reading));
  switch (type) {
    case "paragraph":
      return token.hidden ? children : <p dir={dir}>{children}</p>;
    case "heading":
      // Not a heading element, since the page's outline is not the agent's to change.
      return (
        <p class="title" dir={dir}>
          {children}
        </p>
      );
    case "ordered_list":
      return (
        <ol start={Number(token.attrGet("start") ?? 1)} dir={dir}>
          {children}
        </ol>
      );
    case "table":
      return (
        // A wide table scrolls, and the keyboard must reach it
        <div class="scrolls" tabindex={0}>
          <table>{children}</table>
        </div>
      );
    case "th":
    case "td": {
      const alignment = String(token.attrGet("style") ?? "").replace("text-align:", "align-");
      const Cell = type === "th" && textOf(node.children) !== "" ? "th" : "td";
      const own = outer && directionWithin(textOf(node.children, " "), "ltr");
      return <Cell class={alignment || undefined}>{own ? <bdi dir={own}>{children}</bdi> : children}</Cell>;
    }
    case "fence":
      return <pre dir={outer && "ltr"}>{words}</pre>;
    case "code_inline":
      return <code dir={outer && "ltr"}>{words}</code>;
    case "link":
      return linkTo(String(token.attrGet("href")), children, token.info === "auto");
    case "image":
      return linkTo(String(token.attrGet("src")), [<i>Image: </i>, words], false);
    case "hr":
      return <hr />;
    default: {
      if (token.nesting === 0) return words;
      // Lists, quotes, rows and emphasis. The tag is the parser's choice, and never the agent's.
      const Tag = token.tag as "span";
      return <Tag dir={dir}>{children}</Tag>;
    }
  }
}

/** A link's words are the agent's, so unless they are its address, it also says where it goes. */
function linkTo(address: string, words: Child, showsAddress: boolean): Child {
  const url = URL.parse(address);
  if (!url) return words;
  return (
    <Link to={address}>
      {words}
      {!showsAddress && <bdi class="host">{`(${url.host || url.pathname})`}</bdi>}
    </Link>
  );
}
