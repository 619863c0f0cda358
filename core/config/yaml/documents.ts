// Parses a file's documents one at a time. Parsing takes kilobytes for each value, so a file is sized up first.
import { Composer, CST, type Document, Lexer, type LineCounter, Parser } from "yaml";
import { LIMITS } from "../../util/limits.ts";

/** The first place at which a file is too large to parse, and the limit that it passes. */
export interface Excess {
  limit: "depth" | "values";
  offset: number;
}

/** The lexer adds these to mark a change of state. They are not in the text. */
const MARKERS = new Set<string>([CST.DOCUMENT, CST.FLOW_END, CST.SCALAR]);

/** Fewer than this cost the parser little, however they are nested. */
const MANY_MARKS = 100_000;

export function parseDocuments(text: string, lines: LineCounter): Iterable<Document.Parsed> {
  return new Composer({ prettyErrors: false, uniqueKeys: false }).compose(new Parser(lines.addNewLine).parse(text));
}

/** A quick test that spares most files the count. Each value takes one of these marks. */
function hasManyMarks(text: string): boolean {
  return text.replace(/[^-,:?[{]+/g, "").length > MANY_MARKS;
}

/** Counts a file's entries and its nesting from the punctuation alone, which takes no memory. */
export function findExcess(text: string): Excess | undefined {
  if (!hasManyMarks(text)) return undefined;
  let [offset, values, brackets, dashesOnLine] = [0, 0, 0, 0];
  // In `{ a: 1 }`, the bracket and the colon mark the same entry.
  let isEntryCounted = false;
  let previous = "";
  for (const token of new Lexer().lex(text)) {
    const type = previous === CST.SCALAR ? "text" : CST.tokenType(token);
    switch (type) {
      case "doc-start":
        brackets = 0;
        break;
      case "newline":
        dashesOnLine = 0;
        break;
      case "flow-map-start":
      case "flow-seq-start":
        brackets++;
        values++;
        isEntryCounted = type === "flow-map-start";
        break;
      case "flow-map-end":
      case "flow-seq-end":
        brackets--;
        if (previous === "{" || previous === "[") values--;
        isEntryCounted = false;
        break;
      case "seq-item-ind":
        dashesOnLine++;
        values++;
        break;
      case "comma":
      case "explicit-key-ind":
        values++;
        isEntryCounted = true;
        break;
      case "map-value-ind":
        if (!isEntryCounted) values++;
        isEntryCounted = false;
    }
    if (brackets + dashesOnLine > LIMITS.yamlDepth + 1) return { limit: "depth", offset };
    if (values > LIMITS.yamlValues) return { limit: "values", offset };
    if (!MARKERS.has(token)) offset += token.length;
    previous = token;
  }
  return undefined;
}
