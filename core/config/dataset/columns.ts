// Matches the names that a scenario reads with a dataset's columns, however either is spelled.
import { solePlaceholder } from "../../util/templates.ts";
import type { Located } from "../yaml/located.ts";

/**
 * A `{{name}}` that could be a column. Unlike a variable's name, it may hold spaces and a header's punctuation.
 * A tool call's arguments and a session's values are never columns.
 */
const COLUMN_PLACEHOLDER = /\{\{\s*(?!(?:args|session)\.)([^\s"{}][^{}\n]*?)\s*\}\}/gu;
const NOT_A_WORD = /[^\p{L}\p{M}\p{N}]+/gu;

/** What all the spellings of one column share: `Order ID`, `order_id` and `orderId` have the same key. */
export function columnKey(name: string): string {
  return name.normalize("NFKC").toLowerCase().replace(NOT_A_WORD, "");
}

/** One use of a `{{name}}` in a scenario. */
export interface Read {
  name: string;
  where: Located;
}

export function readsIn(data: Located): Read[] {
  const reads: Read[] = [];
  data.mapStrings((text, where) => {
    for (const name of namesIn(text)) reads.push({ name, where });
  });
  return reads;
}

export function namesIn(text: string): string[] {
  return [...text.matchAll(COLUMN_PLACEHOLDER)].map(([, name = ""]) => name);
}

/** Returns a text with each `{{name}}` replaced by what `change` gives, unless that is undefined. */
export function replaceReads(text: string, change: (name: string) => string | undefined): string {
  return text.replace(COLUMN_PLACEHOLDER, (written, name: string) => change(name) ?? written);
}

/** A name itself, and the variable that it reads a field of: `customer.plan` may be a column, or a part of one. */
export const withHead = (name: string) => [name, name.split(".")[0] ?? ""];

/** A dataset's columns as variables. */
export class Columns {
  readonly #variables = new Map<string, string>();

  /** `spellings` are the names that are in use. The first that matches a header is that column's variable. */
  constructor(headers: string[], spellings: string[]) {
    const inUse = Map.groupBy(spellings.filter(isVariableName), columnKey);
    for (const header of headers)
      this.#variables.set(columnKey(header), inUse.get(columnKey(header))?.[0] ?? variableFor(header));
  }

  get variables(): string[] {
    return [...this.#variables.values()];
  }

  /** The variable of the column that a name reads, or reads a field of. */
  variableOf(name: string): string | undefined {
    return withHead(name).flatMap((part) => this.#variables.get(columnKey(part)) ?? [])[0];
  }

  /** The name with its column spelled as that column's variable is. Undefined if it reads no column. */
  respell(name: string): string | undefined {
    const [head = "", ...fields] = name.split(".");
    const owner = this.#variables.get(columnKey(head));
    return this.#variables.get(columnKey(name)) ?? (owner && [owner, ...fields].join("."));
  }
}

const isVariableName = (name: string) => solePlaceholder(`{{${name}}}`) === name;

/** A header such as `orderId` is a variable's name already. Any other is written as `expected_answer` is. */
function variableFor(header: string): string {
  if (/^[\p{Ll}_][\p{L}\p{N}_]*$/u.test(header)) return header;
  const words = header.normalize("NFKC").toLowerCase().split(NOT_A_WORD).filter(Boolean).join("_");
  return isVariableName(words) ? words : `_${words}`;
}
