// Names a dataset's rows. A name comes from the row's own cells, so adding, removing or moving rows keeps the others'.

import { digest } from "../../util/digest.ts";
import { anyText, toValue } from "../../util/field-schemas.ts";
import { canonicalJson } from "../../util/json.ts";
import { columnKey } from "./columns.ts";

/** The columns that name a row, in order of preference. */
const NAMING_COLUMNS = ["id", "name"];
const MAX_CHARACTERS = 60;

export interface RowName {
  label: string;
  /** For a row that repeats an earlier one in every cell: which copy it is, from 2, and the index of the first. */
  repeats?: { copy: number; of: number };
}

const shortDigest = (value: unknown) => digest(canonicalJson(value)).slice(0, 6);

/** `rows` are the variables of each row. `inputs` are the variables that the caller's messages are made from. */
export function nameRows(rows: Record<string, unknown>[], inputs: string[]): RowName[] {
  const names: RowName[] = rows.map((row) => ({ label: labelOf(row, inputs) }));
  for (const [label, namesakes] of Map.groupBy(names.keys(), (index) => names[index]?.label)) {
    if (namesakes.length === 1) continue;
    const byContent = Map.groupBy(namesakes, (index) => canonicalJson(rows[index]));
    for (const [content, copies] of byContent) {
      const distinct = byContent.size > 1 ? `${label} ~${shortDigest(content)}` : `${label}`;
      for (const [position, index] of copies.entries()) {
        const repeats = { copy: position + 1, of: copies[0] as number };
        names[index] = position === 0 ? { label: distinct } : { label: `${distinct} ~${repeats.copy}`, repeats };
      }
    }
  }
  return names;
}

function labelOf(row: Record<string, unknown>, inputs: string[]): string {
  const variables = Object.keys(row).sort();
  const naming = NAMING_COLUMNS.flatMap((key) => variables.filter((name) => columnKey(name) === key)).slice(0, 1);
  const chosen = [naming, inputs.filter((name) => Object.hasOwn(row, name))].find(({ length }) => length > 0);
  const text = (chosen ?? variables)
    .map((name) => anyText.safeParse(row[name]).data ?? canonicalJson(toValue(row[name])))
    .join(", ")
    .normalize("NFC")
    .replace(/\s+/g, " ")
    .trim();
  const characters = [...text];
  return characters.length > MAX_CHARACTERS
    ? `${characters.slice(0, MAX_CHARACTERS).join("").trimEnd()}… ~${shortDigest(text)}`
    : text;
}
