// What a person reads or hears once a message's Markdown, HTML or SSML has been rendered.
// A Markdown parser can take quadratic time on an agent's text, so this makes one pass over its inline markup.

import { characterEntities } from "character-entities";
import { own } from "./json.ts";

const ATTRIBUTE = /\s+[a-z_:][\w:.-]*(?:\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))?/.source;

/** Each pattern gives up at the character that would start it again, which keeps the whole search linear. */
const MARKUP = new RegExp(
  [
    /\\(?<escaped>[!-/:-@[-`{-~\n])/.source,
    /(?<!`)(?:```[\w-]*\n(?<block>[^`]*)```|(?<ticks>`{1,3})(?<code>[^`]+)\k<ticks>)/.source,
    /&(?<entity>#\d{1,7}|#x[\da-f]{1,6}|[a-z][a-z\d]{1,31});/.source,
    /(?<comment><!--[\s\S]*?(?:-->|(?![\s\S]))|<\?xml[^<>]*>)/.source,
    /<(?<address>[a-z]+:\/\/[^\s<>]*|[\w.+-]+@[\w.-]+)>/.source,
    `</?(?<tag>[a-z][\\w:-]*)(?:${ATTRIBUTE})*\\s*/?>`,
    /(?<linePrefix>^[ \t]*(?:(?:>|#{1,6}[ \t]|[-*+][ \t])[ \t]*)+)/.source,
    /(?<linkStart>!?\[)/.source,
    /\](?<linkTarget>\((?:[^()\n]|\([^()\n]*\))*\)|\[[^[\]\n]*\](?!\())?/.source,
    /(?<emphasis>\*+|_+|~+)/.source,
    /(?<paragraphEnd>\n(?=[ \t\r]*\n))/.source,
  ].join("|"),
  "gim",
);

/** The tags that part the words around them. Any other, such as `<b>` or `<say-as>`, may stand inside a word. */
const PARTING_TAG = /^(br|hr|p|div|li|[uod]l|d[dt]|t[dhr]|table|h[1-6]|blockquote|pre|section|summary|sup|break|s)$/i;
/** Keeps two words apart. A space would not do for digits, since `1 250` is one number. */
const GAP = "\t";
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;
const MAX_CODE_POINT = 0x10ffff;

export interface DisplayedText {
  text: string;
  /** The markup that holds text of its own which is not shown: link targets, tags and comments. */
  hidden: string[];
}

/** Renders a message as plain text. Anything that is not valid markup, such as the `*` of `2*3`, stays as it is. */
export function displayedText(sent: string): DisplayedText {
  const renderer = new Renderer(sent);
  let position = 0;
  for (const match of sent.matchAll(MARKUP)) {
    renderer.parts.push(sent.slice(position, match.index));
    renderer.addMarkup(match);
    position = match.index + match[0].length;
  }
  return { text: withoutInvisible(renderer.parts.join("") + sent.slice(position)), hidden: renderer.hidden };
}

/** Removes zero-width spaces, soft hyphens, direction marks and the like. */
export function withoutInvisible(text: string): string {
  return text.replace(INVISIBLE, "");
}

class Renderer {
  readonly parts: string[] = [];
  readonly hidden: string[] = [];
  readonly #sent: string;
  /** For each opening mark, the parts that hold one and still wait for its closing mark. */
  readonly #open = new Map<string, { part: number; remainder: string }[]>();

  constructor(sent: string) {
    this.#sent = sent;
  }

  addMarkup({ 0: written, index, groups = {} }: RegExpExecArray): void {
    const { escaped, block, code, address, entity, comment, tag, linkTarget } = groups;
    const before = this.#sent.slice(Math.max(0, index - 2), index);
    const after = this.#sent.charAt(index + written.length);
    const literal = escaped ?? block ?? code ?? address;
    if (literal !== undefined) this.parts.push(literal);
    else if (entity) this.parts.push(decodeEntity(entity) ?? written);
    else if (comment || tag) this.#hide(written, tag && PARTING_TAG.test(tag) ? GAP : "");
    else if (groups.emphasis) this.#addEmphasis(written, before.slice(-1), after);
    // A citation must not join the number before it, as it would in `250[1](…)`.
    else if (groups.linkStart) this.#addOpening("[", written, /\d[.,]?$/.test(before) && /\d/.test(after) ? GAP : "");
    else if (groups.paragraphEnd) {
      this.#open.clear();
      this.parts.push(written);
    } else if (!groups.linePrefix) {
      const opening = this.#open.get("[")?.pop();
      if (opening && linkTarget) {
        this.parts[opening.part] = opening.remainder;
        this.#hide(linkTarget);
      } else this.parts.push(written);
    }
  }

  #hide(markup: string, shown = ""): void {
    this.hidden.push(markup);
    this.parts.push(shown);
  }

  /** Adds a mark as text. If it is closed later, `remainder` takes its place. */
  #addOpening(mark: string, written: string, remainder = ""): void {
    const waiting = this.#open.get(mark) ?? [];
    waiting.push({ part: this.parts.push(written) - 1, remainder });
    this.#open.set(mark, waiting);
  }

  #addEmphasis(run: string, before: string, after: string): void {
    const mark = run.charAt(0);
    // `order_id`, `3~5`, `2*3` and `4111****1111` are not emphasis.
    const joins = (neighbour: RegExp) => neighbour.test(before) && neighbour.test(after);
    const isText = mark === "*" ? run !== "**" && joins(/\d/) : run !== "~~" && joins(WORD_CHARACTER);
    let left = run.length;
    const waiting = !isText && /\S/.test(before) ? (this.#open.get(mark) ?? []) : [];
    for (const { part } of waiting.splice(-left)) {
      this.parts[part] = "";
      left--;
    }
    if (isText || !/\S/.test(after)) this.parts.push(mark.repeat(left));
    else for (; left > 0; left--) this.#addOpening(mark, mark);
  }
}

/** The text for what stands between `&` and `;`, or undefined if it names no character. */
function decodeEntity(name: string): string | undefined {
  if (!name.startsWith("#")) return own(characterEntities, name);
  const codePoint = Number(`0${name.slice(1)}`);
  return codePoint <= MAX_CODE_POINT ? String.fromCodePoint(codePoint) : undefined;
}
