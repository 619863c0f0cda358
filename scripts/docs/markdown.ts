export function code(text: string): string {
  return `\`${text}\``;
}

/** Turns a line of `--help` into a sentence, with the flags that it names as code. */
export function sentence(text: string): string {
  const withCode = outsideCode(text, (part) => part.replace(/--[a-z][a-z-]*/g, code));
  return withCode.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, ".");
}

/** A Markdown table, without the columns that are empty in every row. It is padded as Biome would format it. */
export function table(headings: string[], rows: string[][]): string {
  const isUsed = (_cell: string, column: number) => rows.some((row) => row[column]);
  const [head = [], ...body] = [headings, ...rows].map((row) => row.filter(isUsed).map(escapeCell));
  const widths = head.map((heading, column) =>
    Math.max(heading.length, ...body.map((row) => row[column]?.length ?? 0)),
  );
  const line = (cells: string[]) => `| ${cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`;
  return [head, widths.map((width) => "-".repeat(width)), ...body].map(line).join("\n");
}

/** A `|` would end the cell even inside code. Outside code, `<` would start HTML and `*` emphasis. */
function escapeCell(text: string): string {
  return outsideCode(text, (part) => part.replace(/[<*]/g, "\\$&")).replaceAll("|", "\\|");
}

function outsideCode(text: string, change: (part: string) => string): string {
  const parts = text.split("`");
  return parts.map((part, index) => (index % 2 === 0 ? change(part) : part)).join("`");
}
