// Finds the cells that would let a row pass without testing what its author meant.

import { distance } from "fastest-levenshtein";
import type { Diagnostic } from "../../types/diagnostic.ts";
import { toValue } from "../../util/field-schemas.ts";
import type { JsonObject } from "../../util/json.ts";
import { lookUp } from "../../util/templates.ts";
import type { Table } from "./read.ts";
import { holdsOperator } from "./usage.ts";

/** A column, or a field of one, that something reads. */
export interface ReadColumn {
  name: string;
  /** It is matched with a value such as a tool's argument, where the number 40 and the text "40" differ. */
  isMatched: boolean;
  /** It is in `text_columns`, so its cells are meant as they are. */
  isText: boolean;
}

interface CellProblem {
  problem: string;
  hint: string;
  /** It may be meant, so it is only a warning. */
  isPossible?: boolean;
}

const FORMULA_ERROR = /^#(DIV\/0!|N\/A|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|ERROR!)$/;
const NUMBER_AS_SHOWN = /^\(?[-−]?\p{Sc}?\s?\(?[-−]?\d([\d.,'\s]*\d)?(E[+-]\d+)?\s?[\p{Sc}%-]?\)?$/iu;
/** What a spreadsheet's number formats add, and an id, a date or a phone number does not have. */
const FORMAT_SIGN = /[\p{Sc}%,'E(−\u00a0\u202f０-９]|-$/iu;
/** The days from 1900 that a spreadsheet stores for the dates from 1982 to 2064. */
const DATE_SERIAL = /^[345]\d{4}$/;
const AS_TEXT = 'if it is meant as it is, list the column in the dataset\'s "text_columns"';

export const isEmpty = (value: unknown) => value == null || (typeof value === "string" && value.trim() === "");

/** `variables` are those of each row, with the defaults of its empty cells. */
export function checkCells({ path, rows }: Table, variables: object[], columns: ReadColumn[]) {
  const found = { problems: [] as Diagnostic[], warnings: [] as Diagnostic[] };
  for (const column of columns) {
    const cells = variables.map((values) => toValue(lookUp({ values: values as JsonObject }, column.name)));
    const problems = cells.map((cell, index) => {
      // A variable that is set and empty has that as its default.
      const hasDefault = Object.hasOwn(variables[index] ?? {}, column.name);
      return isEmpty(cell) ? (hasDefault ? undefined : EMPTY) : problemOf(cell, column);
    });
    const odd = column.isMatched && !problems.some(Boolean) ? oddCellIn(cells) : -1;
    if (odd >= 0) problems[odd] = mixedTypes(cells[odd]);
    // Converting a sheet to JSON often quotes every cell. Whole numbers in quotes may well be ids.
    const quoted = column.isMatched && !column.isText ? cells.findIndex(isQuotedAmount) : -1;
    if (quoted >= 0) problems[quoted] ??= { ...notANumber(String(cells[quoted])), isPossible: true };
    for (const [index, { line }] of rows.entries()) {
      const { problem, hint, isPossible } = problems[index] ?? {};
      if (problem)
        found[isPossible ? "warnings" : "problems"].push({
          file: path,
          line,
          message: `"${column.name}" ${problem}`,
          hint,
        });
    }
  }
  return found;
}

const EMPTY: CellProblem = {
  problem: "is empty in this row",
  hint: "fill it in, delete a row that is no test, or give it a default in the scenario's fixtures.variables",
};

function problemOf(cell: unknown, { name, isMatched, isText }: ReadColumn): CellProblem | undefined {
  if (holdsOperator(cell))
    return { problem: "holds an operator, and a cell is only data", hint: "write the operator in the scenario" };
  const text = String(cell);
  if (isText) return undefined;
  if (FORMULA_ERROR.test(text)) return { problem: `holds the error ${text}`, hint: `correct its formula; ${AS_TEXT}` };
  if (isMatched && typeof cell === "string" && isFormattedNumber(text)) return notANumber(text);
  if (/(^|[_.])date(_|$)|[a-z]Date/.test(name) && DATE_SERIAL.test(text))
    return {
      problem: `is ${text}, which looks like a date that lost its format`,
      hint: `format it as a date; ${AS_TEXT}`,
      isPossible: true,
    };
  return undefined;
}

const isQuotedAmount = (cell: unknown) => typeof cell === "string" && /^(-\d+|-?\d+\.\d+)$/.test(cell);

function notANumber(text: string): CellProblem {
  return {
    problem: `is "${text}", which is text and matches no number`,
    hint: `write a number as in 1234.5; ${AS_TEXT}`,
  };
}

function isFormattedNumber(cell: string): boolean {
  const text = cell.replace(/\b[A-Z]{3}\b/, (code) => (Intl.supportedValuesOf("currency").includes(code) ? "¤" : code));
  return NUMBER_AS_SHOWN.test(text.normalize("NFKC")) && FORMAT_SIGN.test(text);
}

/**
 * Finds a column that nothing reads, and whose name is close to one that has a default. Its rows would silently get the
 * default. Two columns that are filled in the same row are both meant.
 */
export function misspeltColumns({ path, rows }: Table, filled: object[], unread: string[], optional: string[]) {
  return unread.flatMap((name): Diagnostic[] => {
    const meant = optional.find((one) => distance(name, one) <= Math.min(2, Math.floor(one.length / 4)));
    const first = rows[filled.findIndex((cells) => Object.hasOwn(cells, name))];
    if (!meant || !first || filled.some((cells) => Object.hasOwn(cells, name) && Object.hasOwn(cells, meant)))
      return [];
    const message = `nothing reads "${name}", so this row would get the default of "${meant}"`;
    return [{ file: path, line: first.line, message, hint: `did you mean "${meant}"? If not, give it another name` }];
  });
}

/** In a column of both numbers and text, the position of the first cell of the rarer kind. Otherwise -1. */
function oddCellIn(cells: unknown[]): number {
  const [numbers = 0, texts = 0] = ["number", "string"].map(
    (type) => cells.filter((cell) => typeof cell === type).length,
  );
  if (numbers === 0 || texts === 0) return -1;
  return cells.findIndex((cell) => typeof cell === (numbers < texts ? "number" : "string"));
}

function mixedTypes(cell: unknown): CellProblem {
  return {
    problem: `is ${JSON.stringify(cell)}, in a column of both numbers and text, and a number never matches text`,
    hint: 'correct it or, if the column holds ids, list it in the dataset\'s "text_columns"',
    isPossible: true,
  };
}
