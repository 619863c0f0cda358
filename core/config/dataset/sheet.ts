// Reads a spreadsheet that was saved as text, for a dataset and for `import`.
// The package's browser build is the one that needs nothing of Node's, so it also runs in workerd.
import { CsvError, type Options, parse } from "csv-parse/browser/esm/sync";
import { InvalidInput } from "../../types/diagnostic.ts";

export interface SheetRow {
  line: number;
  cells: string[];
}

/** A sheet's rows that are not empty, with their cells trimmed. */
export interface Sheet {
  /** The rows above the header. */
  titles: SheetRow[];
  header: SheetRow;
  /** Without the copies of the header that joining several files leaves. */
  rows: SheetRow[];
}

const DELIMITERS = [",", ";", "\t", "|"];
export const ROWS_BEFORE_HEADER = 30;
/** The header is sought once for each delimiter, so only in the start of a file. */
const SEARCHED_CHARACTERS = 100_000;

/**
 * Reads a sheet whose header is the early row that `score` rates highest. Returns undefined if no row is rated above
 * zero, and throws `InvalidInput` for a misplaced quote. `text` has "\n" for every line end.
 */
export function readSheet(file: { path: string; text: string }, score: (cells: string[]) => number): Sheet | undefined {
  const declared = /^"?sep=(.)"?[,;\t]*\n/i.exec(file.text);
  const text = declared ? file.text.slice(declared[0].length - 1) : file.text;
  const start = text.slice(0, SEARCHED_CHARACTERS);
  const candidates = (declared?.[1] ? [declared[1]] : DELIMITERS).flatMap((delimiter) => {
    const rows = rowsOf(start, {
      delimiter,
      relax_quotes: true,
      skip_records_with_error: true,
      to: ROWS_BEFORE_HEADER,
    });
    return rows.map(({ line, cells }, index) => {
      const overlong = rows.filter((row) => row.cells.length > cells.length).length;
      return { delimiter, line, overlong, score: score(cells), titles: rows.slice(0, index) };
    });
  });
  const [best] = candidates.sort((a, b) => b.score - a.score || a.overlong - b.overlong || a.line - b.line);
  if (!best?.score) return undefined;
  const above = "\n".repeat(best.line - 1);
  const fromHeader = above + text.slice(text.split("\n", best.line - 1).join("").length + above.length);
  const [header, ...below] = strictRowsOf(file.path, fromHeader, best.delimiter);
  if (!header) return undefined;
  const rows = below.filter(({ cells }) => cells.join("\n") !== header.cells.join("\n"));
  return { titles: best.titles, header, rows };
}

function strictRowsOf(path: string, text: string, delimiter: string): SheetRow[] {
  const read: SheetRow[] = [];
  try {
    // With tabs, most programs quote nothing, so a quote inside a cell is only a character.
    return rowsOf(text, { delimiter, relax_quotes: delimiter === "\t" }, read);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const isOpen = error.code === "CSV_QUOTE_NOT_CLOSED";
    const lastRead = read.at(-1);
    const line = isOpen && lastRead ? lastRead.line + lineBreaksIn(lastRead.cells) + 1 : Number(error.lines);
    const message = isOpen ? "a quote opens in this row and is never closed" : "a quote is out of place in this row";
    const hint = 'put the whole cell in quotes, and write a quote inside it as ""';
    throw new InvalidInput([{ file: path, line, message, hint }]);
  }
}

const lineBreaksIn = (cells: string[]) => cells.join("").split("\n").length - 1;

/** Parses the rows that are not empty. `rows` collects them as it goes, so a caller can tell where an error arose. */
function rowsOf(text: string, options: Options, rows: SheetRow[] = []): SheetRow[] {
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
