import { oneLine, withoutLogCommands } from "../text.ts";

/** Rows of text in aligned columns, for a terminal. */
export function columns(rows: string[][]): string {
  const cells = rows.map((row) => row.map(oneLine));
  const widths = cells[0]?.map((_, at) => cells.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0)) ?? [];
  const lines = cells.map((row) => row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join("  "));
  return withoutLogCommands(lines.map((line) => `${line.trimEnd()}\n`).join(""));
}

/** Each text on a line of its own. */
export function lines(...texts: string[]): string {
  return withoutLogCommands(texts.map((text) => `${oneLine(text)}\n`).join(""));
}
