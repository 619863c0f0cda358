import { CsvError, type Options, parse } from "csv-parse/sync";
import { InvalidInput } from "../../../core/types/diagnostic.ts";
import { problemAt, type TextFile } from "../../shared/text-file.ts";

export interface Row {
  line: number;
  cells: string[];
}

const DELIMITERS = [",", ";", "\t", "|"];
export const ROWS_BEFORE_HEADER = 30;

/** Reads a spreadsheet's rows from its header on. The header is the early row that `score` rates highest, above zero. */
export function readSheet(file: TextFile, score: (cells: string[]) => number): Row[] {
  const declared = /^"?sep=(.)"?[,;\t]*\n/i.exec(file.text);
  const text = declared ? file.text.slice(declared[0].length - 1) : file.text;
  const headers = (declared?.[1] ? [declared[1]] : DELIMITERS).flatMap((delimiter) => {
    const rows = rowsOf(text, { delimiter, relax_quotes: true, skip_records_with_error: true, to: ROWS_BEFORE_HEADER });
    return rows.map(({ line, cells }, index) => {
      const overlong = rows.slice(index).filter((row) => row.cells.length > cells.length).length;
      return { delimiter, line, overlong, score: score(cells) };
    });
  });
  const [header] = headers.sort((a, b) => b.score - a.score || a.overlong - b.overlong);
  if (!header?.score) return [];
  const fromHeader =
    "\n".repeat(header.line - 1) +
    text
      .split("\n")
      .slice(header.line - 1)
      .join("\n");
  const read: Row[] = [];
  try {
    return rowsOf(fromHeader, { delimiter: header.delimiter }, read);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const isOpen = error.code === "CSV_QUOTE_NOT_CLOSED";
    const lastRead = read.at(-1);
    const line = isOpen && lastRead ? lastRead.line + lineBreaksIn(lastRead.cells) + 1 : Number(error.lines);
    const message = isOpen ? "a quote opens in this row and is never closed" : "a quote is out of place in this row";
    throw new InvalidInput([
      problemAt(file, line, message, 'put the whole cell in quotes, and write a quote inside it as ""'),
    ]);
  }
}

const lineBreaksIn = (cells: string[]) => cells.join("").split("\n").length - 1;

/** Parses the rows that are not empty. `rows` collects them as it goes, so a caller can tell where an error arose. */
function rowsOf(text: string, options: Options, rows: Row[] = []): Row[] {
  parse(text, {
    ...options,
    record_delimiter: "\n",
    relax_column_count: true,
    trim: true,
    on_record(cells, { lines }) {
      rows.push({ line: lines - lineBreaksIn(cells), cells });
      return cells;
    },
  });
  const trimmed = rows.map(({ line, cells }) => ({ line, cells: cells.map((cell) => cell.trim()) }));
  return trimmed.flatMap(({ line, cells }) => (cells.some(Boolean) ? { line, cells } : []));
}
