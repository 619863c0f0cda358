import { onKey } from "./dom.ts";

const MOVES: Record<string, [rows: number, columns: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

export function setUpHistoryPage(): void {
  for (const [key, move] of Object.entries(MOVES)) onKey(key, (event) => moveInGrid(event, move));
}

/** Moves the focus to the grid's next link in a direction, past the runs that did not have a scenario. */
function moveInGrid(event: KeyboardEvent, [down, right]: [number, number]): void {
  const from = document.activeElement?.closest<HTMLTableCellElement>(".grid :is(td, th)");
  const rows = from?.closest("table")?.rows;
  if (!from || !rows) return;
  event.preventDefault();
  const { rowIndex } = from.parentElement as HTMLTableRowElement;
  for (let steps = 1; ; steps++) {
    const cell = rows[rowIndex + down * steps]?.cells[from.cellIndex + right * steps];
    const link = cell?.querySelector("a");
    link?.focus();
    if (link || !cell) return;
  }
}
