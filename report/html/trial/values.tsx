import type { Child } from "hono/jsx";
import { tryParseJson } from "../../../core/util/json.ts";
import { Text } from "../text.tsx";
import { Link, Markdown } from "./markdown.tsx";
import { parseMarkdown } from "./markdown-tree.ts";

const WEB_ADDRESS = /^https?:\/\/[^\s\p{C}]+$/iu;
const ONE_LINE_CHARACTERS = 100;

interface Props<Of> {
  of: Of;
  /** What the judge quoted, to highlight. */
  quotes?: string[];
}

/** Any JSON value, as text. A web address is a link that shows where it goes, and nothing is loaded from it. */
export function Value({ of, quotes }: Props<unknown>) {
  if (typeof of !== "string") {
    const brief = JSON.stringify(of);
    return <Code of={brief.length > ONE_LINE_CHARACTERS ? JSON.stringify(of, null, 2) : brief} quotes={quotes} />;
  }
  const text = <Text of={of} quotes={quotes} />;
  if (WEB_ADDRESS.test(of)) return <Link to={of}>{text}</Link>;
  if (!holdsJson(of)) return text;
  return (
    <Formatted from="JSON in a string" raw={text}>
      <Code of={indented(of)} quotes={quotes} />
    </Formatted>
  );
}

/** What an agent said, with its Markdown or JSON rendered. */
export function Answer({ of, quotes = [] }: Props<string>) {
  if (holdsJson(of)) return <Value of={of} quotes={quotes} />;
  const text = <Text of={of} quotes={quotes} />;
  const blocks = parseMarkdown(of);
  if (!blocks) return text;
  return (
    <Formatted from="Markdown" raw={text}>
      <Markdown blocks={blocks} quotes={quotes} />
    </Formatted>
  );
}

function Code({ of, quotes }: Props<string>) {
  return (
    <code>
      <Text of={of} quotes={quotes} direction="ltr" />
    </code>
  );
}

/** A rendering, with a switch to the text that it came from. The style sheet works the switch, so it needs no script. */
function Formatted({ from, raw, children }: { from: string; raw: Child; children: Child }) {
  return (
    <div class="formatted">
      <div class="rendered">{children}</div>
      <div class="raw">{raw}</div>
      <div class="raw-switch">
        {from}
        <label>
          <input type="checkbox" /> Raw text
        </label>
      </div>
    </div>
  );
}

function holdsJson(text: string): boolean {
  return /^\s*[[{]/.test(text) && tryParseJson(text) !== undefined;
}

const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\[\s*\]|\{\s*\}|[[\]{},:]|[^\s[\]{},:]+/g;

/** Lays out valid JSON token by token. Parsing it would round long numbers, and turn a price of 70.00 into 70. */
function indented(json: string): string {
  let depth = 0;
  const lineBreak = () => `\n${"  ".repeat(depth)}`;
  const pieces = (json.match(JSON_TOKEN) ?? []).map((token) => {
    if (token === "{" || token === "[") {
      depth++;
      return token + lineBreak();
    }
    if (token === "}" || token === "]") {
      depth--;
      return lineBreak() + token;
    }
    if (token === ",") return token + lineBreak();
    if (token === ":") return ": ";
    // This turns escapes such as \u05d0 into their letters.
    return token.startsWith('"') ? JSON.stringify(JSON.parse(token)) : token;
  });
  return pieces.join("");
}
