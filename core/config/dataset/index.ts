// Turns a scenario's `dataset` into rows of variables. The scenario loader builds a scenario from each.
//   read.ts, sheet.ts   the file's formats
//   columns.ts          from headers to variables
//   usage.ts            which columns are read, and by what
//   cells.ts            cells that would test nothing
//   names.ts            the rows' names
//   judged-text.ts      cells in the judge's criteria
//   row-problems.ts     which row a mistake belongs to
import * as z from "zod";
import type { DatasetRow } from "../../play/plan.ts";
import type { Diagnostic } from "../../types/diagnostic.ts";
import { anyText } from "../../util/field-schemas.ts";
import { LIMITS } from "../../util/limits.ts";
import type { Compilation } from "../compilation.ts";
import { type Problems, suggest } from "../problems.ts";
import { scenarioKeys } from "../schema/scenario.ts";
import { Located, type Position } from "../yaml/located.ts";
import { parseAt } from "../yaml/parse.ts";
import { checkCells, isEmpty, misspeltColumns, type ReadColumn } from "./cells.ts";
import { Columns, columnKey, replaceReads } from "./columns.ts";
import { nameRows } from "./names.ts";
import { type Row, readTable, type Table } from "./read.ts";
import { checkUsage, spellingsOf, type Usage, usageOf, withheldColumns } from "./usage.ts";

/** A row that is ready to be played. */
export interface LoadedRow extends Pick<DatasetRow, "file" | "line" | "label" | "copy" | "withheld" | "size"> {
  index: number;
  /** Its cells that are not empty, by variable. */
  cells: Located;
}

export interface Dataset {
  /** The scenario, with each column in it spelled as its variable is. */
  source: Located;
  rows: LoadedRow[];
}

const datasetKey = z.object({ dataset: scenarioKeys.dataset });
const datasetFileIn = (source: Located) => source.at("dataset", ...(source.at("dataset").isMap ? ["file"] : []));

/** The path of a scenario's dataset from the repository's root, if it has one. */
export function datasetPathOf(source: Located, { files }: Compilation): string | undefined {
  const namedAt = datasetFileIn(source);
  return namedAt.text ? files.resolve(namedAt.text, namedAt) : undefined;
}

/** Reads the dataset of a scenario that has one. `agent` is its agent's settings. Undefined if it reported a problem. */
export function loadDataset(source: Located, agent: Located, compilation: Compilation): Dataset | undefined {
  const { problems } = compilation;
  if (source.at("dataset").isList)
    return void problems.at(
      source.at("dataset"),
      '"dataset" must name one file',
      'save the rows in a file, or use "matrix"',
    );
  const keys = parseAt(datasetKey, source, problems);
  const namedAt = datasetFileIn(source);
  const path = keys && datasetPathOf(source, compilation);
  if (!path) return undefined;
  const usage = usageOf(source, agent, compilation);
  const spellings = spellingsOf(usage);
  const table = readTable(
    path,
    namedAt,
    { wanted: new Set(spellings.map(columnKey)), optional: new Set(usage.defaults.map(columnKey)) },
    compilation,
  );
  if (!table) return undefined;
  if (table.rows.length > LIMITS.rowsPerRun) {
    const message = `${path} has ${table.rows.length} rows, and a run may hold at most ${LIMITS.rowsPerRun}`;
    return void problems.at(namedAt, message, "split it, and play each part in a suite of its own");
  }

  const columns = new Columns(table.headers, spellings);
  const misused = problems.collect(() => checkUsage(source, usage, { columns, path }, compilation));
  const asText = textColumnsOf(source.at("dataset", "text_columns"), columns, path, problems);
  const variableOf = new Map(table.headers.map((header) => [columnKey(header), columns.respell(header) as string]));
  const rows = table.rows.map((row) => variablesOf(row, variableOf, asText));
  const defaults = source.at("fixtures", "variables");
  const whole = rows.map((row) => ({ ...(defaults.isMap && (defaults.value as object)), ...row }));
  const found = checkCells(table, whole, readColumnsOf(usage, columns, asText));
  const unread = columns.variables.filter((name) => !spellings.some((used) => columns.variableOf(used) === name));
  const misspelt = misspeltColumns(table, rows, unread, usage.defaults);
  const mistakes = misused.length > 0 ? misused : [...misspelt, ...found.problems];
  problems.addFirstOf(mistakes);
  if (mistakes.length > 0) return undefined;
  compilation.warnings.addFirstOf(found.warnings);
  const respell = (name: string) => columns.respell(name)?.replace(/.+/, "{{$&}}");
  return {
    source: source.mapStrings((text) => replaceReads(text, respell)),
    rows: namedRows({ table, rows, whole, columns, usage }, namedAt.position, compilation),
  };
}

type Variables = Record<string, unknown>;

function textColumnsOf(listed: Located, columns: Columns, path: string, problems: Problems): string[] {
  return listed.items().flatMap((item) => {
    const name = item.text ?? "";
    const variable = columns.variableOf(name);
    if (!variable) problems.at(item, `${path} has no column "${name}"`, suggest(name, columns.variables));
    return variable ?? [];
  });
}

/** An empty cell sets no variable, so that `fixtures.variables` can give it a default. */
function variablesOf({ cells }: Row, variableOf: Map<string, string>, asText: string[]): Variables {
  const entries = cells.flatMap(([header, value]) => {
    const variable = variableOf.get(columnKey(header)) as string;
    const text = asText.includes(variable) ? anyText.safeParse(value).data : undefined;
    return isEmpty(value) ? [] : [[variable, text ?? value]];
  });
  return Object.fromEntries(entries);
}

function readColumnsOf({ reads, agentReads, matched }: Usage, columns: Columns, asText: string[]): ReadColumn[] {
  const respelled = (names: string[]) => new Set(names.flatMap((name) => columns.respell(name) ?? []));
  const matchedNames = respelled(matched);
  return [...respelled([...reads.map(({ name }) => name), ...agentReads])].map((name) => ({
    name,
    isMatched: matchedNames.has(name),
    isText: asText.includes(name),
  }));
}

interface ReadRows {
  table: Table;
  /** Each row's own variables. */
  rows: Variables[];
  /** The same, with the defaults of empty cells. */
  whole: Variables[];
  columns: Columns;
  usage: Usage;
}

function namedRows({ table, rows, whole, columns, usage }: ReadRows, position: Position, { warnings }: Compilation) {
  const inputs = [...new Set(usage.inputs.flatMap(({ name }) => columns.variableOf(name) ?? []))];
  const isColumn = new Set(columns.variables);
  const cellsOf = (variables: Variables) =>
    Object.fromEntries(Object.entries(variables).filter(([name]) => isColumn.has(name)));
  const withheld = withheldColumns(usage, columns);
  const lineOf = (index: number) => (table.rows[index] as Row).line;
  const repeated: Diagnostic[] = [];
  const named = nameRows(whole.map(cellsOf), inputs).map(({ label, repeats }, index): LoadedRow => {
    const place = { file: table.path, line: lineOf(index) };
    if (repeats) {
      const message = `this row repeats line ${lineOf(repeats.of)}, so it is played and counted twice`;
      repeated.push({ ...place, message, hint: 'delete it; to play every row more often, set "trials"' });
    }
    return {
      ...place,
      index,
      size: rows.length,
      label,
      copy: repeats?.copy,
      withheld,
      cells: Located.from(rows[index], () => position),
    };
  });
  warnings.addFirstOf(repeated);
  return named;
}
